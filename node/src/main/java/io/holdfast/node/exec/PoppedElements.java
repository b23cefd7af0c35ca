package io.holdfast.node.exec;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Reply;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Hash;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.session.Session;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.MovingKeys;
import io.holdfast.node.store.Store;
import io.holdfast.node.store.Type;
import io.holdfast.node.text.Doubles;
import io.holdfast.node.text.RespWriter;
import java.util.List;
import java.util.Objects;
import java.util.function.IntFunction;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * What one blocking pop took, kept off the heap as the words of the command that would put it back.
 * The buffer holds the key, and then each word's length and bytes.
 *
 * <p>It travels as {@code HF.POPPED id db key origin expiry word...}, in several such commands if
 * there are many words.
 */
public final class PoppedElements {
  static final String RECORD = "HF.POPPED";
  static final int FIRST_WORD = 6;

  private static final Logger LOG = LoggerFactory.getLogger(PoppedElements.class);

  /** Even, so that a score stays with its member. */
  private static final int WORDS_PER_COMMAND = 1024;

  /** About what a pop in doubt costs besides its bytes. */
  private static final int OVERHEAD = 768;

  /** Where the elements came from. The names are stored. */
  public enum Origin {
    HEAD(Type.LIST, "lpush"),
    TAIL(Type.LIST, "rpush"),
    /** A member that has been added again since keeps its new score. */
    SORTED(Type.ZSET, "zadd", "NX");

    private final Type type;
    private final String command;

    @SuppressWarnings("ImmutableEnumChecker") // Made by List.of.
    private final List<String> options;

    Origin(Type type, String command, String... options) {
      this.type = type;
      this.command = command;
      this.options = List.of(options);
    }
  }

  final long id;
  final long hash;

  /** Changes only with every partition held. */
  int db;

  private final Origin origin;
  private final long expiry;
  private final int keyLength;
  private final Buffer bytes = new Buffer();
  private long words;

  PoppedElements(long id, int db, long key, int keyLength, Origin origin, long expiry) {
    this.id = id;
    this.db = db;
    this.hash = Hash.of(key, keyLength);
    this.origin = origin;
    this.expiry = expiry;
    this.keyLength = keyLength;
    bytes.ensure(keyLength + Integer.BYTES);
    bytes.append(key, keyLength);
  }

  /** Reads all of a record but its words. */
  static PoppedElements named(Args record) {
    return new PoppedElements(
        record.integer(1),
        (int) Objects.checkIndex(record.integer(2), Store.DATABASES),
        record.address(3),
        record.length(3),
        Origin.valueOf(record.excerpt(4)),
        record.integer(5));
  }

  /** Adds a list's element. The one that was at the very end comes last. */
  public void add(long element, int length) {
    bytes.appendInt(length);
    bytes.append(element, length);
    words++;
  }

  /** Adds a sorted set's member. */
  public void add(double score, long member, int length) {
    long digits = bytes.ensure(Integer.BYTES + Doubles.LONGEST) + Integer.BYTES;
    long end = Doubles.write(digits, score);
    Mem.putInt(digits - Integer.BYTES, (int) (end - digits));
    bytes.endAt(end);
    words++;
    add(member, length);
  }

  long weight() {
    return OVERHEAD + bytes.size();
  }

  boolean isAmong(MovingKeys.Test keys) {
    return keys.matches(bytes.address(), keyLength);
  }

  /** {@code begin} starts a command of so many words. */
  void writeTo(IntFunction<RespWriter> begin) {
    long at = bytes.address() + keyLength;
    for (long left = words; left > 0; left -= WORDS_PER_COMMAND) {
      int count = (int) Math.min(left, WORDS_PER_COMMAND);
      RespWriter out = begin.apply(FIRST_WORD + count);
      out.bulk(RECORD);
      out.bulkLong(id);
      out.bulkLong(db);
      out.bulk(bytes.address(), keyLength);
      out.bulk(origin.name());
      out.bulkLong(expiry);
      for (int i = 0; i < count; i++, at += Integer.BYTES + Mem.getInt(at)) {
        out.bulk(at + Integer.BYTES, Mem.getInt(at));
      }
    }
  }

  /**
   * Runs the commands that undo the pop, so that they are logged and wake waiters as a client's
   * would. The caller holds the key's partition.
   */
  void putBack(Call call) {
    Keyspace keyspace = call.keyspace();
    int begun = keyspace.begin(false);
    Entry entry = keyspace.peek(db, bytes.address(), keyLength, hash);
    boolean existed = entry.exists();
    boolean fits = !existed || entry.type() == origin.type;
    keyspace.end(begun);
    if (!fits) {
      LOG.warn("Cannot put back what a blocking pop took: its key holds another type");
      return;
    }
    long at = bytes.address() + keyLength;
    for (long left = words; left > 0; left -= WORDS_PER_COMMAND) {
      at = run(call, origin.command, origin.options, at, Math.min(left, WORDS_PER_COMMAND));
    }
    if (!existed && expiry != Entry.NEVER) {
      run(call, "pexpireat", List.of(Long.toString(expiry)), at, 0);
    }
  }

  void free() {
    bytes.close();
  }

  /** Runs {@code name key option... word...}, and returns the address after those words. */
  private long run(Call call, String name, List<String> options, long firstWord, long count) {
    try (Buffer text = new Buffer();
        Buffer reply = new Buffer()) {
      text.append((name + String.join("", options)).getBytes(US_ASCII));
      Args args = call.nestedArgs();
      args.clear();
      args.add(text.address(), name.length());
      args.add(bytes.address(), keyLength);
      long at = text.address() + name.length();
      for (String option : options) {
        args.add(at, option.length());
        at += option.length();
      }
      at = firstWord;
      for (int i = 0; i < count; i++, at += Integer.BYTES + Mem.getInt(at)) {
        args.add(at + Integer.BYTES, Mem.getInt(at));
      }
      Session session = new Session(0, Session.Link.NOBODY, call.now());
      session.db = db;
      call.invoke(session, call.engine().table().named(name).orElseThrow(), args, new Reply(reply));
      if (Mem.getByte(reply.address()) == '-') {
        LOG.warn(
            "Cannot put back what a blocking pop took: {}",
            new String(reply.toBytes(), US_ASCII).strip());
      }
      return at;
    }
  }
}
