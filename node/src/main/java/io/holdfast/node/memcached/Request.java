package io.holdfast.node.memcached;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.exec.Batch;
import io.holdfast.node.memory.Mem;

/**
 * What a client asked for, in whichever protocol: a reusable view of a command's words.
 *
 * <p>The words are the operation's name, a key, a header, a value and the meta flags as they were
 * sent; any but the header may be empty. They are all it takes to run the operation and word its
 * reply, so they can be forwarded to another node. The header, little-endian:
 *
 * <pre>
 * | 0 version | 1 dialect | 2 mode | 3 binary opcode | 4 options: 4 | 8 binary opaque: 4 |
 * | 12 client's flags: 4 | 16 ttl: 4 | 20 ttl if created: 4 | 24 recache ttl: 4 |
 * | 28 token: 8 | 36 delta: 8 | 44 initial value: 8 |
 * </pre>
 */
final class Request {
  /** How a value is stored or counted. */
  enum Mode {
    SET,
    ADD,
    REPLACE,
    APPEND,
    PREPEND,
    INCREMENT,
    DECREMENT
  }

  static final int LONGEST_KEY = 250;
  static final int WORDS = 5;
  static final int KEY_WORD = 1;
  static final int HEADER_BYTES = 52;

  /** The usual outcome gets no reply. */
  static final int QUIET = 1;

  static final int WITH_VALUE = 1 << 1;
  static final int WITH_TOKEN = 1 << 2;
  static final int WITH_KEY = 1 << 3;

  /** The reply tells when the key was last used. */
  static final int WITH_HISTORY = 1 << 4;

  static final int TOUCH = 1 << 5;
  static final int COMPARE = 1 << 6;
  static final int CREATE = 1 << 7;
  static final int RECACHE = 1 << 8;

  /** The recache test goes by the new ttl. */
  static final int TOUCH_FIRST = 1 << 9;

  static final int INVALIDATE = 1 << 10;
  static final int NO_BUMP = 1 << 11;
  static final int BASE64 = 1 << 12;

  /** More keys follow on the same line of text. */
  static final int MORE = 1 << 13;

  /** The value was too large to take, and is not among the words. */
  static final int OVERSIZED = 1 << 14;

  /** The same, because there was no memory to receive it in. */
  static final int NO_ROOM = 1 << 15;

  /** An item that is created is then touched too. */
  static final int TOUCH_CREATED = 1 << 16;

  private static final int VERSION = 1;
  private static final int HEADER_WORD = 2;
  private static final int VALUE_WORD = 3;
  private static final int META_WORD = 4;
  private static final int DIALECT = 1;
  private static final int MODE = 2;
  private static final int OPCODE = 3;
  private static final int OPTIONS = 4;
  private static final int OPAQUE = 8;
  private static final int FLAGS = 12;
  private static final int TTL = 16;
  private static final int CREATED_TTL = 20;
  private static final int RECACHE_TTL = 24;
  private static final int TOKEN = 28;
  private static final int DELTA = 36;
  private static final int INITIAL = 44;
  private static final Mode[] MODES = Mode.values();
  private static final Dialect[] DIALECTS = Dialect.values();

  long key;
  int keyLength;
  long value;
  int valueLength;
  long meta;
  int metaLength;
  private long header;

  /** Shows a command's words. */
  Request at(Args args) {
    header = args.address(HEADER_WORD);
    if (args.length(HEADER_WORD) != HEADER_BYTES || Mem.getByte(header) != VERSION) {
      throw CommandException.error("the request was forwarded by a node of another release");
    }
    key = args.address(KEY_WORD);
    keyLength = args.length(KEY_WORD);
    value = args.address(VALUE_WORD);
    valueLength = args.length(VALUE_WORD);
    meta = args.address(META_WORD);
    metaLength = args.length(META_WORD);
    return this;
  }

  /** Starts a blank request, for a parser to fill and then {@link #submit}. */
  Request begin(Batch batch, Dialect dialect, int options) {
    header = batch.reserve(HEADER_BYTES);
    Mem.putInt(header, VERSION | dialect.ordinal() << Byte.SIZE);
    for (int at = OPTIONS; at < HEADER_BYTES; at += Long.BYTES) {
      Mem.putLong(header + at, 0);
    }
    Mem.putInt(header + OPTIONS, options);
    key = value = meta = header;
    keyLength = valueLength = metaLength = 0;
    return this;
  }

  /** Adds the request to the batch. {@code end} is the address after it, arrived or not. */
  long submit(Batch batch, Operation operation, long end) {
    Args args = batch.begin();
    args.add(operation.name(), operation.nameLength());
    args.add(key, keyLength);
    args.add(header, HEADER_BYTES);
    args.add(value, valueLength);
    args.add(meta, metaLength);
    batch.add(operation.command(), end, 0);
    return end;
  }

  void setKey(long address, int length) {
    key = address;
    keyLength = length;
  }

  void setValue(long address, int length) {
    value = address;
    valueLength = length;
  }

  Dialect dialect() {
    return DIALECTS[Mem.getByte(header + DIALECT)];
  }

  Mode mode() {
    return MODES[Mem.getByte(header + MODE)];
  }

  void setMode(Mode mode) {
    Mem.putByte(header + MODE, mode.ordinal());
  }

  int opcode() {
    return Mem.getUnsignedByte(header + OPCODE);
  }

  int opaque() {
    return Mem.getInt(header + OPAQUE);
  }

  void setEcho(int opcode, int opaque) {
    Mem.putByte(header + OPCODE, opcode);
    Mem.putInt(header + OPAQUE, opaque);
  }

  int options() {
    return Mem.getInt(header + OPTIONS);
  }

  /** Whether it has any of these options. */
  boolean has(int options) {
    return (options() & options) != 0;
  }

  void add(int options) {
    Mem.putInt(header + OPTIONS, options() | options);
  }

  void remove(int options) {
    Mem.putInt(header + OPTIONS, options() & ~options);
  }

  int flags() {
    return Mem.getInt(header + FLAGS);
  }

  void setFlags(int flags) {
    Mem.putInt(header + FLAGS, flags);
  }

  /** As the client gave it: see {@link Items#expiry}. */
  int ttl() {
    return Mem.getInt(header + TTL);
  }

  void setTtl(int ttl) {
    Mem.putInt(header + TTL, ttl);
  }

  int createdTtl() {
    return Mem.getInt(header + CREATED_TTL);
  }

  /** The ttl that a created item is left with. */
  int firstTtl() {
    return has(TOUCH_CREATED) ? ttl() : createdTtl();
  }

  void setCreatedTtl(int ttl) {
    Mem.putInt(header + CREATED_TTL, ttl);
  }

  int recacheTtl() {
    return Mem.getInt(header + RECACHE_TTL);
  }

  void setRecacheTtl(int ttl) {
    Mem.putInt(header + RECACHE_TTL, ttl);
  }

  long token() {
    return Mem.getLong(header + TOKEN);
  }

  void compareWith(long token) {
    Mem.putLong(header + TOKEN, token);
    add(COMPARE);
  }

  long delta() {
    return Mem.getLong(header + DELTA);
  }

  void setDelta(long delta) {
    Mem.putLong(header + DELTA, delta);
  }

  long initial() {
    return Mem.getLong(header + INITIAL);
  }

  void setInitial(long initial) {
    Mem.putLong(header + INITIAL, initial);
  }
}
