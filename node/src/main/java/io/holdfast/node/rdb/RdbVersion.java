package io.holdfast.node.rdb;

import java.util.Locale;

/** A version of the format. Valkey numbers its own from 80, which leaves 12 to 79 to Redis. */
public record RdbVersion(int number) {
  static final int HEADER_BYTES = 9;

  static final int CLASSIC = 6;
  static final int USAGE = 9;
  static final int FUNCTIONS = 10;
  static final int LAST_SHARED = 11;
  static final int REDIS_FIELD_TTLS = 12;
  static final int VALKEY_FIELD_TTLS = 80;

  // The versions of the first servers that pack the sizes in dispute as Listpack does.
  static final int REDIS_SHORT_SIZES = 14;
  static final int VALKEY_SHORT_SIZES = 80;

  private static final int FIRST_WITH_CHECKSUM = 5;
  private static final int NEWEST_REDIS = 14;
  private static final int FIRST_VALKEY = 80;
  private static final int NEWEST_VALKEY = 80;

  /** Whether servers of that dialect, if recent enough, load this version. */
  public boolean suits(Dialect dialect) {
    return number <= LAST_SHARED || isValkey() == (dialect == Dialect.VALKEY);
  }

  boolean isValkey() {
    return number >= FIRST_VALKEY;
  }

  boolean hasChecksum() {
    return number >= FIRST_WITH_CHECKSUM;
  }

  /** The first bytes of a file. */
  String header() {
    String magic = isValkey() ? "VALKEY" : "REDIS";
    return magic + String.format(Locale.ROOT, isValkey() ? "%03d" : "%04d", number);
  }

  /** Refuses a version that this package cannot read. */
  void check(RdbInput in) {
    if (number < 1 || number > (isValkey() ? NEWEST_VALKEY : NEWEST_REDIS)) {
      throw in.refuse(
          RdbException.Reason.VERSION,
          "RDB version %s is not supported: the newest are Redis's %s and Valkey's %s"
              .formatted(number, NEWEST_REDIS, NEWEST_VALKEY));
    }
  }
}
