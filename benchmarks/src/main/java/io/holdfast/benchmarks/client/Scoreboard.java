package io.holdfast.benchmarks.client;

import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Path;

/**
 * Memory that a writing process shares with a reading one. It keeps writes at 5% of the work, and
 * tells a reader which version of each key had been acknowledged before its read began.
 *
 * <pre>
 * | 0 reads | 64 writes | 128 stale reads | 192 a version for each key
 * </pre>
 */
final class Scoreboard {
  static final int KEYS = 10_000;
  static final int READS_PER_WRITE = 19;

  private static final int READS = 0;
  private static final int WRITES = 64;
  private static final int STALE = 128;
  private static final int VERSIONS = 192;
  private static final VarHandle LONG = JAVA_LONG.varHandle();

  private final MemorySegment shared;

  Scoreboard(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, CREATE, READ, WRITE)) {
      long bytes = VERSIONS + (long) KEYS * Long.BYTES;
      shared = channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes, Arena.ofAuto());
    }
  }

  /** Each client has keys of its own, so that it hears nothing of the others' turns. */
  static String key(CachingClient client, int number) {
    return "benchmark:" + client.ordinal() + ":" + number;
  }

  /** 32 bytes. */
  static String value(long version) {
    return "v".repeat(16) + (1_000_000_000_000_000L + version);
  }

  static long versionOf(String value) {
    return Long.parseLong(value, 17, 32, 10);
  }

  long acknowledged(int key) {
    return get(VERSIONS + (long) key * Long.BYTES);
  }

  void acknowledge(int key, long version) {
    LONG.setVolatile(shared, VERSIONS + (long) key * Long.BYTES, version);
    add(WRITES, 1);
  }

  void countReads(int reads, int stale) {
    add(READS, reads);
    if (stale != 0) {
      add(STALE, stale);
    }
  }

  long writesOwed() {
    return reads() / READS_PER_WRITE - writes();
  }

  long reads() {
    return get(READS);
  }

  long writes() {
    return get(WRITES);
  }

  long staleReads() {
    return get(STALE);
  }

  private long get(long offset) {
    return (long) LONG.getVolatile(shared, offset);
  }

  private void add(long offset, long amount) {
    long _ = (long) LONG.getAndAdd(shared, offset, amount);
  }
}
