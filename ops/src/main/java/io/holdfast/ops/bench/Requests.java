package io.holdfast.ops.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.protocol.resp.InlineCommand;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntUnaryOperator;

/**
 * Requests rendered before the clock starts, so that sending one costs no more than its bytes. All
 * have one length: each {@code {n}} in the command becomes twelve digits, and each {@code {value}}
 * a value of the given size.
 */
public final class Requests {
  private static final String NUMBER = "{n}";
  private static final String DIGITS = "000000000000";
  private static final int MOST_BYTES = 256 << 20;
  private static final int MOST_REQUESTS = 4 << 20;

  private final ByteBuffer bytes;
  private final int length;
  private final int count;
  private final int replyBytes;

  private Requests(String template, int replyBytes, int wanted, IntUnaryOperator numbers) {
    this.replyBytes = replyBytes;
    StringBuilder text = new StringBuilder(template);
    List<Integer> places = new ArrayList<>();
    for (int at = text.indexOf(NUMBER); at >= 0; at = text.indexOf(NUMBER, at)) {
      places.add(text.substring(0, at).getBytes(UTF_8).length);
      text.replace(at, at + NUMBER.length(), DIGITS);
    }
    byte[] request = text.toString().getBytes(UTF_8);
    length = request.length;
    count = Math.clamp(MOST_BYTES / length, 1, wanted);
    bytes = ByteBuffer.allocateDirect(count * length);
    for (int i = 0; i < count; i++) {
      for (int place : places) {
        int rest = numbers.applyAsInt(i);
        for (int digit = DIGITS.length() - 1; digit >= 0; digit--, rest /= 10) {
          request[place + digit] = (byte) ('0' + rest % 10);
        }
      }
      bytes.put(request);
    }
  }

  /** With numbers drawn evenly from below {@code range}. */
  public static Requests random(String command, int valueBytes, int range) {
    return randomVerbatim(asResp(command, valueBytes), 0, range);
  }

  /** The same for another protocol's text, sent as it is. Every reply must be this long. */
  public static Requests randomVerbatim(String text, int replyBytes, int range) {
    SplittableRandom random = new SplittableRandom(1);
    int wanted = Math.clamp(4L * range, 1 << 12, MOST_REQUESTS);
    return new Requests(text, replyBytes, wanted, _ -> random.nextInt(range));
  }

  /** With numbers that count up from {@code first}: as many of those below {@code end} as fit. */
  public static Requests counting(String command, int valueBytes, int first, int end) {
    return new Requests(asResp(command, valueBytes), 0, end - first, i -> first + i);
  }

  /** The same for another protocol's text, sent as it is. Every reply must be this long. */
  public static Requests countingVerbatim(String text, int replyBytes, int end) {
    return new Requests(text, replyBytes, end, i -> i);
  }

  private static String asResp(String command, int valueBytes) {
    byte[] line = command.getBytes(UTF_8);
    List<byte[]> words = InlineCommand.split(line, 0, line.length);
    StringBuilder text = new StringBuilder("*" + words.size() + "\r\n");
    for (byte[] word : words) {
      String filled = new String(word, UTF_8).replace("{value}", "v".repeat(valueBytes));
      int size = filled.replace(NUMBER, DIGITS).getBytes(UTF_8).length;
      text.append('$').append(size).append("\r\n").append(filled).append("\r\n");
    }
    return text.toString();
  }

  /** The length of each reply, or 0 if replies are RESP. */
  int replyBytes() {
    return replyBytes;
  }

  public int count() {
    return count;
  }

  /** Up to {@code most} requests from the one at {@code first}, which is below {@link #count}. */
  int select(int first, int most, ByteBuffer view) {
    int taken = Math.min(most, count - first);
    view.limit((first + taken) * length).position(first * length);
    return taken;
  }

  ByteBuffer newView() {
    return bytes.duplicate().limit(0);
  }
}
