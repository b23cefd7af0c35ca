package io.holdfast.node.rdb;

/** The byte that begins each record: a value's type and encoding, or an opcode. */
final class Codes {
  static final int STRING = 0;
  static final int LIST = 1;
  static final int SET = 2;
  static final int ZSET_TEXT = 3;
  static final int HASH = 4;
  static final int ZSET_BINARY = 5;
  static final int MODULE_1 = 6;
  static final int MODULE_2 = 7;
  static final int HASH_ZIPMAP = 9;
  static final int LIST_ZIPLIST = 10;
  static final int SET_INTSET = 11;
  static final int ZSET_ZIPLIST = 12;
  static final int HASH_ZIPLIST = 13;
  static final int LIST_QUICKLIST_1 = 14;
  static final int STREAM_1 = 15;
  static final int HASH_LISTPACK = 16;
  static final int ZSET_LISTPACK = 17;
  static final int LIST_QUICKLIST_2 = 18;
  static final int STREAM_2 = 19;
  static final int SET_LISTPACK = 20;
  static final int STREAM_3 = 21;

  // From here the dialects differ. The drafts were written by Redis 7.4's release candidates.
  static final int VALKEY_HASH_TTLS = 22;
  static final int REDIS_HASH_TTLS_DRAFT = 22;
  static final int REDIS_HASH_LISTPACK_TTLS_DRAFT = 23;
  static final int REDIS_HASH_TTLS = 24;
  static final int REDIS_HASH_LISTPACK_TTLS = 25;
  static final int REDIS_STREAM_4 = 26;
  static final int REDIS_STREAM_5 = 27;
  static final int REDIS_ARRAY = 28;
  static final int REDIS_KEY_METADATA = 243;
  static final int VALKEY_SLOT_IMPORT = 243;

  static final int SLOT_SIZES = 244;
  static final int FUNCTION = 245;
  static final int FUNCTION_DRAFT = 246;
  static final int MODULE_AUX = 247;
  static final int IDLE = 248;
  static final int FREQUENCY = 249;
  static final int AUX = 250;
  static final int DATABASE_SIZES = 251;
  static final int EXPIRY_MILLIS = 252;
  static final int EXPIRY_SECONDS = 253;
  static final int SELECT = 254;
  static final int END = 255;

  // The first byte of a length that needs more than 14 bits.
  static final int LENGTH_32 = 0x80;
  static final int LENGTH_64 = 0x81;

  // In place of the length of a score's text.
  static final int SCORE_NAN = 253;
  static final int SCORE_INFINITY = 254;
  static final int SCORE_MINUS_INFINITY = 255;

  // The flags of a stream entry.
  static final int ENTRY_DELETED = 1;
  static final int ENTRY_SAME_FIELDS = 2;

  private Codes() {}
}
