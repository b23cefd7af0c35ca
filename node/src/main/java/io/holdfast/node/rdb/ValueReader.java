package io.holdfast.node.rdb;

import static io.holdfast.node.rdb.ValueVisitor.NONE;

/** Turns a value in any encoding into calls on a visitor. */
final class ValueReader implements AutoCloseable {
  private static final int PLAIN_NODE = 1;
  private static final int PACKED_NODE = 2;

  /** A module type's id is nine of these letters, six bits each, and a version of ten bits. */
  private static final String MODULE_LETTERS =
      "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-_";

  private final RdbInput in;
  private final RdbVersion version;
  private final ValueVisitor visitor;
  private final Scratch node = new Scratch();
  private final Scratch first = new Scratch();
  private final Scratch second = new Scratch();
  private final Listpack listpack;
  private final Ziplist ziplist;
  private final Zipmap zipmap;
  private final Intset intset;
  private final StreamReader streams;

  ValueReader(RdbInput in, RdbVersion version, ValueVisitor visitor) {
    this.in = in;
    this.version = version;
    this.visitor = visitor;
    listpack = new Listpack(in);
    ziplist = new Ziplist(in);
    zipmap = new Zipmap(in);
    intset = new Intset(in);
    streams = new StreamReader(in, visitor, node, first, second);
  }

  static String moduleName(long id) {
    StringBuilder name = new StringBuilder();
    for (int shift = 58; shift >= 10; shift -= 6) {
      name.append(MODULE_LETTERS.charAt((int) (id >>> shift) & 63));
    }
    return name.toString();
  }

  void read(int code) {
    switch (code) {
      case Codes.STRING -> elements(RdbType.STRING, 1);
      case Codes.LIST -> elements(RdbType.LIST, in.count());
      case Codes.LIST_ZIPLIST -> elements(RdbType.LIST, ziplist);
      case Codes.LIST_QUICKLIST_1 -> quicklist(ziplist, false);
      case Codes.LIST_QUICKLIST_2 -> quicklist(listpack, true);
      case Codes.SET -> elements(RdbType.SET, in.count());
      case Codes.SET_INTSET -> elements(RdbType.SET, intset);
      case Codes.SET_LISTPACK -> elements(RdbType.SET, listpack);
      case Codes.ZSET_TEXT, Codes.ZSET_BINARY -> members(code == Codes.ZSET_BINARY);
      case Codes.ZSET_ZIPLIST -> members(ziplist);
      case Codes.ZSET_LISTPACK -> members(listpack);
      case Codes.HASH -> fields(RdbType.HASH);
      case Codes.HASH_ZIPMAP -> fields(RdbType.HASH, zipmap);
      case Codes.HASH_ZIPLIST -> fields(RdbType.HASH, ziplist);
      case Codes.HASH_LISTPACK -> fields(RdbType.HASH, listpack);
      case Codes.STREAM_1, Codes.STREAM_2, Codes.STREAM_3 -> streams.read(code);
      case Codes.MODULE_1, Codes.MODULE_2 ->
          throw in.unsupported("the module type " + moduleName(in.number()));
      default -> readDialect(code);
    }
    visitor.end();
  }

  private void readDialect(int code) {
    if (version.isValkey() && code == Codes.VALKEY_HASH_TTLS) {
      fields(RdbType.HASH_WITH_TTLS);
    } else if (version.suits(Dialect.VALKEY)) {
      throw unknown(code);
    } else {
      readRedis(code);
    }
  }

  private void readRedis(int code) {
    switch (code) {
      case Codes.REDIS_HASH_TTLS_DRAFT -> redisFields(0);
      case Codes.REDIS_HASH_TTLS -> redisFields(in.time() - 1);
      case Codes.REDIS_HASH_LISTPACK_TTLS_DRAFT -> fields(RdbType.HASH_WITH_TTLS, listpack);
      case Codes.REDIS_HASH_LISTPACK_TTLS -> {
        in.time(); // The earliest of the expiries that follow.
        fields(RdbType.HASH_WITH_TTLS, listpack);
      }
      case Codes.REDIS_STREAM_4, Codes.REDIS_STREAM_5 -> streams.read(code);
      case Codes.REDIS_ARRAY -> throw in.unsupported("Redis's array type");
      case Codes.REDIS_KEY_METADATA -> throw in.unsupported("a module's metadata on a key");
      default -> throw unknown(code);
    }
  }

  private RdbException unknown(int code) {
    return in.damaged("RDB version " + version.number() + " has no type " + code);
  }

  private void elements(RdbType type, long count) {
    visitor.begin(type);
    for (long left = count; left > 0; left--) {
      visitor.element(in.string(first));
    }
  }

  private void elements(RdbType type, Packed packed) {
    visitor.begin(type);
    unpack(packed);
  }

  private void unpack(Packed packed) {
    packed.open(in.string(node));
    while (packed.hasNext()) {
      visitor.element(packed.string(first));
    }
  }

  private void quicklist(Packed packed, boolean nodesHaveKinds) {
    visitor.begin(RdbType.LIST);
    for (long left = in.count(); left > 0; left--) {
      long kind = nodesHaveKinds ? in.number() : PACKED_NODE;
      if (kind == PACKED_NODE) {
        unpack(packed);
      } else if (kind == PLAIN_NODE) {
        visitor.element(in.string(node));
      } else {
        throw in.damaged("a list has a node of the unknown kind " + kind);
      }
    }
  }

  private void members(boolean binary) {
    visitor.begin(RdbType.SORTED_SET);
    for (long left = in.count(); left > 0; left--) {
      Slice member = in.string(first);
      double score = binary ? Double.longBitsToDouble(in.littleEndian(Long.BYTES)) : textScore();
      visitor.member(member, in.score(score));
    }
  }

  private double textScore() {
    int length = in.unsignedByte();
    return switch (length) {
      case Codes.SCORE_NAN -> Double.NaN;
      case Codes.SCORE_INFINITY -> Double.POSITIVE_INFINITY;
      case Codes.SCORE_MINUS_INFINITY -> Double.NEGATIVE_INFINITY;
      default -> in.score(in.bytes(length, second));
    };
  }

  private void members(Packed packed) {
    visitor.begin(RdbType.SORTED_SET);
    packed.open(in.string(node));
    while (packed.hasNext()) {
      visitor.member(packed.string(first), packed.score(second));
    }
  }

  /** With TTLs this is Valkey's form, in which each value is followed by a time or by -1. */
  private void fields(RdbType type) {
    visitor.begin(type);
    for (long left = in.count(); left > 0; left--) {
      Slice name = in.string(first);
      Slice value = in.string(second);
      long time = type == RdbType.HASH ? NONE : in.time();
      visitor.field(name, value, time == NONE ? NONE : expiry(time));
    }
  }

  /** With TTLs, each value is followed by a time or by 0. */
  private void fields(RdbType type, Packed packed) {
    visitor.begin(type);
    packed.open(in.string(node));
    while (packed.hasNext()) {
      Slice name = packed.string(first);
      Slice value = packed.string(second);
      long time = type == RdbType.HASH ? 0 : packed.integer();
      visitor.field(name, value, time == 0 ? NONE : expiry(time));
    }
  }

  /** Each name is preceded by a time counted from the base, or by 0. */
  private void redisFields(long base) {
    visitor.begin(RdbType.HASH_WITH_TTLS);
    for (long left = in.count(); left > 0; left--) {
      long time = in.count();
      visitor.field(in.string(first), in.string(second), time == 0 ? NONE : expiry(base + time));
    }
  }

  private long expiry(long time) {
    if (time < 0) {
      throw in.damaged("a field expires at the impossible time " + time);
    }
    return time;
  }

  @Override
  public void close() {
    node.close();
    first.close();
    second.close();
    streams.close();
  }
}
