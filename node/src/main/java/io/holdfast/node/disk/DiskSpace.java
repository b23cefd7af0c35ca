package io.holdfast.node.disk;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/**
 * How much room the files may take, how much there is, and the reserve: a file that is given up
 * when the disk is full, so that the deletes which free it can still be logged.
 */
final class DiskSpace {
  static final String RESERVE = "reserve";
  static final int RESERVE_BYTES = 4 << 20;

  /** A log that is shorter than this is not worth a new snapshot. */
  private static final long SHORTEST_LOG = 64 << 20;

  private static final long LEAST_ALLOWANCE = 256 << 20;

  private final Disk disk;
  private volatile boolean reserved;
  private volatile long free = -1;
  private volatile long used;

  DiskSpace(Disk disk) {
    this.disk = disk;
  }

  /** Java passes on the system's text for an error, and not its number. */
  static boolean isExhausted(IOException e) {
    String text = String.valueOf(e.getMessage());
    return Stream.of("No space left", "uota exceeded", "File too large").anyMatch(text::contains);
  }

  /** Were it as short as its snapshot, steady writes would spend a third of their time saving. */
  static long longestLog(long snapshotBytes) {
    return Math.max(SHORTEST_LOG, 2 * snapshotBytes);
  }

  /** How much more the log may grow while a snapshot of so much memory is being written. */
  static long allowance(long memoryBytes) {
    return Math.max(LEAST_ALLOWANCE, memoryBytes);
  }

  /** Two snapshots, the log between them, and the log after the second. */
  static long needed(long memoryBytes) {
    return 2 * memoryBytes
        + longestLog(memoryBytes)
        + allowance(memoryBytes)
        + LogWriter.SEGMENT_BYTES
        + RESERVE_BYTES;
  }

  /** As of the latest {@link #measure}, or -1. */
  long free() {
    return free;
  }

  long used() {
    return used;
  }

  void measure() throws IOException {
    used = new Directory(disk).bytes();
    free = disk.freeBytes();
  }

  /** Makes the reserve, unless there is one or too little room. Returns whether there is one. */
  boolean reserve() throws IOException {
    if (reserved || disk.freeBytes() < 2L * RESERVE_BYTES) {
      return reserved;
    }
    byte[] block = new byte[64 << 10];
    SplittableRandom random = new SplittableRandom(); // Zeros may take no room.
    try (Disk.File file = disk.create(RESERVE)) {
      for (long at = 0; at < RESERVE_BYTES; at += block.length) {
        random.nextBytes(block);
        file.write(ByteBuffer.wrap(block), at);
      }
    } catch (IOException e) {
      release();
      throw e;
    }
    reserved = true;
    return true;
  }

  void release() throws IOException {
    reserved = false;
    disk.delete(RESERVE);
  }
}
