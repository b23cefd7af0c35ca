package io.holdfast.node.rdb;

/**
 * Writes the values that it is given, in the plainest encodings, which every server loads and then
 * packs as its own settings say.
 */
public abstract sealed class ValueWriter implements ValueVisitor, AutoCloseable
    permits DumpWriter, RdbWriter {
  /** The latest time at which Redis lets a field expire, in the year 4199. */
  private static final long REDIS_LAST_EXPIRY = (1L << 46) - 1;

  final RdbOutput out;
  private final Dialect dialect;
  private final StreamWriter stream;
  private final Scratch digits = new Scratch();
  private RdbType type = RdbType.STRING;
  private long countAt;
  private long count;

  ValueWriter(RdbOutput out, Dialect dialect) {
    this.out = out;
    this.dialect = dialect;
    stream = new StreamWriter(out);
  }

  /** Writes what comes between a value's type and its contents. */
  abstract void afterType();

  @Override
  public final void begin(RdbType type) {
    this.type = type;
    out.unsignedByte(code());
    afterType();
    count = 0;
    if (type == RdbType.HASH_WITH_TTLS) {
      beginTtls();
    }
    if (type == RdbType.STREAM) {
      stream.begin();
    } else if (type != RdbType.STRING) {
      countAt = out.blankCount();
    }
  }

  private int code() {
    return switch (type) {
      case STRING -> Codes.STRING;
      case LIST -> Codes.LIST;
      case SET -> Codes.SET;
      case SORTED_SET -> Codes.ZSET_TEXT;
      case HASH -> Codes.HASH;
      case HASH_WITH_TTLS ->
          dialect == Dialect.REDIS ? Codes.REDIS_HASH_TTLS : Codes.VALKEY_HASH_TTLS;
      case STREAM -> Codes.STREAM_3;
    };
  }

  private void beginTtls() {
    if (dialect == Dialect.REDIS) {
      out.require(RdbVersion.REDIS_FIELD_TTLS);
      // Redis counts expiries from a millisecond before this time, so they are written as they are.
      out.time(1);
    } else {
      out.require(RdbVersion.VALKEY_FIELD_TTLS);
    }
  }

  @Override
  public final void element(Slice element) {
    out.string(element);
    count++;
  }

  @Override
  public final void member(Slice member, double score) {
    element(member);
    if (Double.isInfinite(score)) {
      out.unsignedByte(score > 0 ? Codes.SCORE_INFINITY : Codes.SCORE_MINUS_INFINITY);
    } else {
      Slice text = digits.decimal(score);
      out.unsignedByte(text.length());
      out.bytes(text);
    }
  }

  @Override
  public final void field(Slice name, Slice value, long expiresAt) {
    boolean ttls = type == RdbType.HASH_WITH_TTLS;
    if (expiresAt != NONE && !ttls) {
      throw new IllegalArgumentException("a field of a " + type + " cannot expire");
    }
    if (type == RdbType.STREAM) {
      streamField(name, value);
      return;
    }
    if (ttls && dialect == Dialect.REDIS) {
      out.number(expiresAt == NONE ? 0 : Math.clamp(expiresAt, 1, REDIS_LAST_EXPIRY));
    }
    element(name);
    out.string(value);
    if (ttls && dialect == Dialect.VALKEY) {
      out.time(expiresAt);
    }
  }

  /** A server that would misread a node must refuse it by its version instead. */
  private void streamField(Slice name, Slice value) {
    if (Listpack.isDisputed(name) || Listpack.isDisputed(value)) {
      out.require(
          dialect == Dialect.REDIS ? RdbVersion.REDIS_SHORT_SIZES : RdbVersion.VALKEY_SHORT_SIZES);
    }
    stream.field(name, value);
  }

  @Override
  public final void entry(long millis, long sequence, int fields) {
    stream.entry(millis, sequence, fields);
  }

  @Override
  public final void streamInfo(
      long lastMillis, long lastSequence, long deletedMillis, long deletedSequence, long added) {
    stream.info(lastMillis, lastSequence, deletedMillis, deletedSequence, added);
  }

  @Override
  public final void group(Slice name, long lastMillis, long lastSequence, long entriesRead) {
    stream.group(name, lastMillis, lastSequence, entriesRead);
  }

  @Override
  public final void consumer(Slice name, long seenAt, long activeAt) {
    stream.consumer(name, seenAt, activeAt);
  }

  @Override
  public final void pending(
      long millis, long sequence, int consumer, long deliveredAt, long deliveries) {
    stream.pending(millis, sequence, consumer, deliveredAt, deliveries);
  }

  @Override
  public final void end() {
    if (type == RdbType.STREAM) {
      stream.end();
    } else if (type != RdbType.STRING) {
      out.fillCount(countAt, count);
    } else if (count != 1) {
      throw new IllegalStateException("a string was given " + count + " elements");
    }
  }

  /** Writes a library's source, between values. */
  public final void function(Slice source) {
    out.function(source);
  }

  /** Frees the buffers. It neither finishes the output nor closes a file. */
  @Override
  public final void close() {
    out.close();
    stream.close();
    digits.close();
  }
}
