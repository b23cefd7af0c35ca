package io.holdfast.client;

import io.holdfast.protocol.Slots;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.protocol.resp.RespParser;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A command built word by word, for what the typed methods do not cover. Do not change it once it
 * has been run. Connections are shared, so running a command that alters one, such as {@code
 * SELECT}, {@code MULTI} or {@code SUBSCRIBE}, throws {@link IllegalArgumentException}.
 *
 * <pre>{@code
 * long idle = client.run(Command.read("OBJECT").arg("IDLETIME").key("user:1"), Resp::asLong);
 * }</pre>
 */
public final class Command {
  /** The {@link #footprint} of a command that is not known to keep to one key. */
  static final int ANY_KEY = 0;

  private static final int FIRST_BYTES = 96;
  private static final int FRAMING_BYTES = 15;
  private static final Duration LONGEST_WAIT = Duration.ofDays(365);

  private final String name;
  private final boolean write;

  // The words are kept as they go on the wire, so the I/O thread has only to copy them.
  private byte[] wire = new byte[FIRST_BYTES];
  private int size;
  private int words;
  private int keyAt = -1;
  private int keyLength;
  private boolean mayHaveOtherKeys;
  private int slot = -1;
  private int keyHash;
  private int stride;
  private @Nullable Wait wait;
  private @Nullable Script script;
  private @Nullable List<Command> body;

  /** A blocking command's timeout and its place among the words. A resend shortens it. */
  private record Wait(int at, long nanos, boolean inSeconds) {}

  private Command(String name, boolean write) {
    this.name = name;
    this.write = write;
  }

  /** Starts a command that changes nothing, and so may be repeated or sent to a replica. */
  public static Command read(String name) {
    return new Command(name, false).arg(name);
  }

  /** Starts a command that may change something, and so is never applied twice. */
  public static Command write(String name) {
    return new Command(name, true).arg(name);
  }

  /** Starts a script's words from its key count on; {@link Wire} chooses how to name it. */
  static Command script(Script script) {
    Command command = new Command("EVAL", !script.isReadOnly());
    command.script = script;
    return command;
  }

  /** Returns the EXEC of a transaction, which carries the commands to queue before it. */
  static Command transaction(List<Command> body, int slot) {
    Command command = write("EXEC").routedTo(slot);
    command.body = body;
    return command;
  }

  /** Adds a key. The first one decides which shard gets the command. */
  public Command key(String key) {
    int start = size;
    return arg(key).markKey(start);
  }

  /** Adds a binary key. The first one decides which shard gets the command. */
  public Command key(byte[] key) {
    int start = size;
    return arg(key).markKey(start);
  }

  /** Notes that the last word, whose header begins at {@code start}, is a key. */
  private Command markKey(int start) {
    if (keyAt >= 0) {
      return reachingOtherKeys();
    }
    keyAt = start;
    while (wire[keyAt] != '\n') {
      keyAt++;
    }
    keyLength = size - 2 - ++keyAt;
    return this;
  }

  /** Adds each of these keys. */
  public Command keys(List<String> keys) {
    keys.forEach(this::key);
    return this;
  }

  /** Adds text, as UTF-8. */
  public Command arg(String text) {
    int start = size;
    int length = text.length();
    int at = beginWord(length);
    int bits = 0;
    for (int i = 0; i < length; i++) {
      char c = text.charAt(i);
      bits |= c;
      wire[at + i] = (byte) c;
    }
    if (bits < 0x80) {
      return endWord(length);
    }
    size = start; // It is not ASCII, after all.
    return arg(Keys.bytes(text));
  }

  /** Adds an integer. */
  public Command arg(long number) {
    return arg(Long.toString(number));
  }

  /** Adds a floating-point number. */
  public Command arg(double number) {
    return arg(new Resp.Real(number).asText());
  }

  /** Adds a copy of these bytes. */
  public Command arg(byte[] bytes) {
    int at = beginWord(bytes.length);
    System.arraycopy(bytes, 0, wire, at, bytes.length);
    return endWord(bytes.length);
  }

  /** Makes room for a word and writes its header. Returns where its bytes go. */
  private int beginWord(int length) {
    int needed = Math.addExact(size + FRAMING_BYTES, length);
    if (needed > wire.length) {
      wire = Arrays.copyOf(wire, Math.max(needed + FIRST_BYTES / 2, 2 * size));
    }
    wire[size++] = '$';
    appendLength(length);
    endLine();
    return size;
  }

  private Command endWord(int length) {
    size += length;
    endLine();
    words++;
    return this;
  }

  /** Adds each of these texts. */
  public Command args(List<String> texts) {
    texts.forEach(this::arg);
    return this;
  }

  /** Adds a blocking command's timeout in seconds, and gives it a connection of its own. */
  public Command waitSeconds(Duration timeout) {
    return waiting(timeout, true);
  }

  /** Adds a blocking command's timeout in milliseconds, and gives it a connection of its own. */
  public Command waitMillis(Duration timeout) {
    return waiting(timeout, false);
  }

  private Command waiting(Duration timeout, boolean inSeconds) {
    if (timeout.isNegative() || timeout.isZero() || timeout.compareTo(LONGEST_WAIT) > 0) {
      throw new IllegalArgumentException(name + " must wait for over 0 s and at most a year");
    }
    wait = new Wait(size, timeout.toNanos(), inSeconds);
    return this;
  }

  Command millis(Duration span) {
    return arg(toMillis(span));
  }

  /** Rounds up, so that a short span does not become "none". */
  static long toMillis(Duration span) {
    return span.plusNanos(999_999).toMillis();
  }

  Command argIf(boolean wanted, String word) {
    return wanted ? arg(word) : this;
  }

  Command with(Consumer<Command> options) {
    options.accept(this);
    return this;
  }

  Command when(Condition... conditions) {
    return each(List.of(conditions), (command, condition) -> arg(condition.word));
  }

  Command countedKeys(List<String> keys) {
    return arg(keys.size()).keys(keys);
  }

  Command fields(String... fields) {
    return arg("FIELDS").arg(fields.length).args(List.of(fields));
  }

  Command streams(Map<String, String> idsByKey) {
    return arg("STREAMS").keys(List.copyOf(idsByKey.keySet())).args(List.copyOf(idsByKey.values()));
  }

  <V> Command scored(Codec<V> codec, List<Scored<V>> members) {
    return each(members, (command, m) -> arg(m.score()).arg(codec.encode(m.member())));
  }

  /** Notes that it may touch keys that it does not name. */
  Command reachingOtherKeys() {
    mayHaveOtherKeys = true;
    return this;
  }

  <V> Command values(Codec<V> codec, List<V> values) {
    values.forEach(value -> arg(codec.encode(value)));
    return this;
  }

  <E> Command each(List<E> elements, BiConsumer<Command, E> add) {
    elements.forEach(element -> add.accept(this, element));
    return this;
  }

  Command words(List<Object> words) {
    return each(words, (command, word) -> arg(bytesOf(word)));
  }

  Command keyThenWords(List<Object> words) {
    mayHaveOtherKeys = true;
    return words.isEmpty()
        ? this
        : key(bytesOf(words.get(0))).words(words.subList(1, words.size()));
  }

  private static byte[] bytesOf(Object word) {
    return word instanceof byte[] bytes ? bytes : Keys.bytes(word.toString());
  }

  /** Adds each name, as a key or not, followed by its value. */
  <V> Command entries(Codec<V> codec, Map<String, V> entries, boolean areKeys) {
    entries.forEach((text, value) -> (areKeys ? key(text) : arg(text)).arg(codec.encode(value)));
    return this;
  }

  /** Allows a split by shard: the arguments are groups of {@code stride} words, key first. */
  Command splitEvery(int stride) {
    this.stride = stride;
    return this;
  }

  Command routedTo(int slot) {
    this.slot = slot;
    return this;
  }

  private void appendLength(int length) {
    if (length >= 10) {
      appendLength(length / 10);
    }
    wire[size++] = (byte) ('0' + length % 10);
  }

  private void endLine() {
    wire[size++] = '\r';
    wire[size++] = '\n';
  }

  String name() {
    return name;
  }

  boolean isWrite() {
    return write;
  }

  boolean hasKey() {
    return keyAt >= 0;
  }

  /** The first key, in the one spelling that {@link Keys#of} gives it. There must be one. */
  String firstKey() {
    return Keys.of(Arrays.copyOfRange(wire, keyAt, keyAt + keyLength));
  }

  /** All of its words, as a string that equals only that of the same command. */
  String words() {
    return new String(wire, 0, size, StandardCharsets.ISO_8859_1);
  }

  /** Appends this read of one key to a command that runs it, and returns that. */
  Command inside(Command outer) {
    outer.wire = Arrays.copyOf(outer.wire, outer.size + size);
    System.arraycopy(wire, 0, outer.wire, outer.size, size);
    outer.keyAt = outer.size + keyAt;
    outer.keyLength = keyLength;
    outer.size += size;
    outer.words += words;
    return outer;
  }

  /** Returns a negative hash of the only key that it touches, or else {@link #ANY_KEY}. */
  int footprint() {
    if (!hasKey() || mayHaveOtherKeys || script != null) {
      return ANY_KEY;
    }
    if (keyHash == 0) {
      int hash = 0;
      for (int i = keyAt; i < keyAt + keyLength; i++) {
        hash = (hash + wire[i]) * 0x01000193;
      }
      keyHash = hash | Integer.MIN_VALUE;
    }
    return keyHash;
  }

  /** Commands without a key go where slot 0 is. */
  int slot() {
    if (slot < 0) {
      slot = hasKey() ? Slots.of(wire, keyAt, keyLength) : 0;
    }
    return slot;
  }

  /** Returns the words in each splittable group, or 0 if there are not several. */
  int stride() {
    return words > stride + 1 ? stride : 0;
  }

  long waitNanos() {
    return wait == null ? 0 : wait.nanos();
  }

  @Nullable Script script() {
    return script;
  }

  @Nullable List<Command> body() {
    return body;
  }

  int wordCount() {
    return wait == null ? words : words + 1;
  }

  int byteCount() {
    return size;
  }

  /** Returns the words after the name. */
  List<byte[]> arguments() {
    RespParser parser = RespParser.forReplies(size);
    ByteBuf in = Unpooled.wrappedBuffer(wire, 0, size);
    List<byte[]> all = new ArrayList<>(words);
    for (Resp word = parser.parse(in); word != null; word = parser.parse(in)) {
      all.add(word.asBytes());
    }
    return all.subList(1, all.size());
  }

  /** Writes the words; a blocking command asks to wait for what is left of its time. */
  void writeWords(ByteBuf out, long createdAt) {
    if (wait == null) {
      out.writeBytes(wire, 0, size);
      return;
    }
    long left = Math.max(1, (wait.nanos() - (System.nanoTime() - createdAt)) / 1_000_000 + 1);
    out.writeBytes(wire, 0, wait.at());
    Wire.writeWord(wait.inSeconds() ? Double.toString(left / 1000.0) : Long.toString(left), out);
    out.writeBytes(wire, wait.at(), size - wait.at());
  }
}
