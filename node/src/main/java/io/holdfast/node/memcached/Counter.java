package io.holdfast.node.memcached;

/** What {@code stats} counts, under these names in lower case. */
enum Counter {
  CMD_SET,
  CMD_FLUSH,
  GET_HITS,
  GET_MISSES,
  DELETE_HITS,
  DELETE_MISSES,
  INCR_HITS,
  INCR_MISSES,
  DECR_HITS,
  DECR_MISSES,
  CAS_HITS,
  CAS_MISSES,
  CAS_BADVAL,
  TOUCH_HITS,
  TOUCH_MISSES,
  STORE_TOO_LARGE,
  STORE_NO_MEMORY,
  AUTH_CMDS,
  AUTH_ERRORS,
  TOTAL_ITEMS
}
