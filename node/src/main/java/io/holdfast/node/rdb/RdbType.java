package io.holdfast.node.rdb;

/** What a value is, whatever its encoding. */
public enum RdbType {
  STRING,
  LIST,
  SET,
  SORTED_SET,
  HASH,
  /** A hash whose fields may expire. Writing one ties the output to a {@link Dialect}. */
  HASH_WITH_TTLS,
  STREAM
}
