package io.holdfast.node.rdb;

/** Redis and Valkey share versions up to 11, and neither loads the other's later ones. */
public enum Dialect {
  /** Writes field TTLs in version 12, for Redis 7.4 and later. */
  REDIS,
  /** Writes field TTLs in version 80, for Valkey 9 and later. */
  VALKEY
}
