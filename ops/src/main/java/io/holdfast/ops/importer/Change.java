package io.holdfast.ops.importer;

import io.holdfast.ops.load.CommandReader;
import io.holdfast.ops.load.Loader;

/** What a command in a source's replication link or append-only file means to an import. */
enum Change {
  SELECT,
  MULTI,
  EXEC,
  /** Heartbeats and messages, which change no data. */
  NOTHING,
  /** A key arrives from another master of a cluster. */
  MIGRATION,
  FLUSH,
  /** Scripts and functions, or the swap of two databases. */
  KEYLESS,
  /** It may be the source's own doing, since this is how keys and fields expire. */
  DELETION,
  WRITE;

  static Change of(CommandReader command) {
    return switch (command.word(0)) {
      case "select" -> SELECT;
      case "multi" -> MULTI;
      case "exec" -> EXEC;
      case "ping", "replconf", "publish", "spublish", "cluster" -> NOTHING;
      case "restore-asking" -> MIGRATION;
      case "flushall", "flushdb" -> FLUSH;
      case "script", "function", "swapdb" -> KEYLESS;
      case "del", "unlink", "hdel" -> DELETION;
      default -> WRITE;
    };
  }

  /** Whether the destination must run it. */
  boolean isData() {
    return compareTo(FLUSH) >= 0;
  }

  int slot() {
    return this == FLUSH || this == KEYLESS ? Loader.EVERY_SHARD : Loader.ANY_SLOT;
  }
}
