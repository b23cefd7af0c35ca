package io.holdfast.ops.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.protocol.resp.InlineCommand;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntSupplier;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/**
 * An endless stream of requests that differ only in their numbers. Each {@code {n}} becomes the
 * next number, in twelve digits, each {@code {same}} the number before it, and each {@code {value}}
 * a value of the given size.
 *
 * <p>All have one length, so a batch is rendered once and only its digits are rewritten: a few
 * nanoseconds a request, whatever the number of keys or the size of the values.
 */
public final class Requests {
  private static final Pattern NUMBER = Pattern.compile("\\{n}|\\{same}");
  private static final String DIGITS = "000000000000";

  /** The text of each number below 10,000. */
  private static final int[] FOUR_DIGITS =
      IntStream.range(10_000, 20_000)
          .map(n -> ByteBuffer.wrap(Integer.toString(n).getBytes(UTF_8)).getInt(1))
          .toArray();

  private record Place(int offset, boolean isNew) {}

  private final byte[] request;
  private final Place[] places;
  private final IntSupplier numbers;
  private final int repliesEach;
  private final Supplier<Replies> replies;

  private Requests(String text, IntSupplier numbers, int repliesEach, Supplier<Replies> replies) {
    List<Place> found = new ArrayList<>();
    StringBuilder rendered = new StringBuilder();
    Matcher matcher = NUMBER.matcher(text);
    while (matcher.find()) {
      matcher.appendReplacement(rendered, DIGITS);
      int offset = rendered.toString().getBytes(UTF_8).length - DIGITS.length();
      found.add(new Place(offset, matcher.group().equals("{n}")));
    }
    this.request = matcher.appendTail(rendered).toString().getBytes(UTF_8);
    this.places = found.toArray(Place[]::new);
    this.numbers = numbers;
    this.repliesEach = repliesEach;
    this.replies = replies;
  }

  /** One request is all these commands, each written as for redis-cli. */
  public static Requests of(IntSupplier numbers, int valueBytes, String... commands) {
    String value = value(valueBytes);
    StringBuilder text = new StringBuilder();
    for (String command : commands) {
      byte[] line = command.getBytes(UTF_8);
      List<byte[]> words = InlineCommand.split(line, 0, line.length);
      if (words.isEmpty()) {
        throw new IllegalArgumentException("a command is empty");
      }
      text.append('*').append(words.size()).append("\r\n");
      for (byte[] word : words) {
        String filled = new String(word, UTF_8).replace("{value}", value);
        int size = NUMBER.matcher(filled).replaceAll(DIGITS).getBytes(UTF_8).length;
        text.append('$').append(size).append("\r\n").append(filled).append("\r\n");
      }
    }
    return new Requests(text.toString(), numbers, commands.length, RespReplies::new);
  }

  /** Another protocol's text, whose every reply must start as {@code reply} does and be as long. */
  public static Requests verbatim(IntSupplier numbers, String text, String reply) {
    String example = NUMBER.matcher(reply).replaceAll(DIGITS);
    return new Requests(text, numbers, 1, () -> new UniformReplies(example));
  }

  /** Numbers drawn evenly from below {@code range}. */
  public static IntSupplier below(int range) {
    SplittableRandom random = new SplittableRandom();
    return () -> (int) (((random.nextLong() >>> 32) * range) >>> 32);
  }

  /** Numbers that count up. */
  public static IntSupplier from(int first) {
    int[] next = {first};
    return () -> next[0]++;
  }

  /** What {@code {value}} becomes: always the same letters, which a server cannot compress. */
  public static String value(int bytes) {
    StringBuilder letters = new StringBuilder(bytes);
    new SplittableRandom(1).ints(bytes, 'a', 'z' + 1).forEach(letters::appendCodePoint);
    return letters.toString();
  }

  /** The bytes of one request. */
  public int length() {
    return request.length;
  }

  /** A native buffer for {@link #next}, with room for this many requests. */
  public ByteBuffer newBatch(int count) {
    ByteBuffer batch = ByteBuffer.allocateDirect(Math.multiplyExact(count, request.length));
    for (int i = 0; i < count; i++) {
      batch.put(request);
    }
    return batch;
  }

  /** Makes the batch hold the next {@code count} requests. */
  public void next(ByteBuffer batch, int count) {
    batch.clear().limit(count * request.length);
    int number = 0;
    for (int start = 0; start < batch.limit(); start += request.length) {
      for (Place place : places) {
        number = place.isNew() ? numbers.getAsInt() : number;
        int at = start + place.offset();
        batch.putInt(at, FOUR_DIGITS[number / 100_000_000]);
        batch.putInt(at + 4, FOUR_DIGITS[number / 10_000 % 10_000]);
        batch.putInt(at + 8, FOUR_DIGITS[number % 10_000]);
      }
    }
  }

  int repliesEach() {
    return repliesEach;
  }

  Replies newReplies() {
    return replies.get();
  }
}
