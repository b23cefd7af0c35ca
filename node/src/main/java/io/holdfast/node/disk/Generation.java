package io.holdfast.node.disk;

import java.io.InterruptedIOException;
import java.security.SecureRandom;
import java.util.function.BooleanSupplier;

/**
 * A snapshot and the log that is being written after it. A new one starts whenever the files can no
 * longer be continued. It acknowledges nothing until its first snapshot is in place, and until then
 * the files of the one before are left as they are.
 */
final class Generation {
  private static final SecureRandom RANDOM = new SecureRandom();

  private final long id;
  private final LogWriter writer;
  private volatile long snapshotOffset = -1;
  private volatile long snapshotBytes;

  Generation(long id, LogWriter writer) {
    this.id = id;
    this.writer = writer;
  }

  static long newId() {
    return RANDOM.nextLong();
  }

  /** Has the log flushed until the condition holds. Returns false if the disk stops answering. */
  boolean await(BooleanSupplier condition) throws InterruptedIOException {
    while (!condition.getAsBoolean()) {
      if (writer.waited(System.nanoTime()) > Saver.LONGEST_SILENCE) {
        return false;
      }
      flusher().hurry();
      try {
        Thread.sleep(1);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new InterruptedIOException("interrupted while flushing the log");
      }
    }
    return true;
  }

  long id() {
    return id;
  }

  LogWriter writer() {
    return writer;
  }

  LogFlusher flusher() {
    return writer.flusher();
  }

  void installed(long offset, long bytes) {
    snapshotBytes = bytes;
    snapshotOffset = offset;
  }

  boolean isInstalled() {
    return snapshotOffset >= 0;
  }

  /** The files hold the log from here on. */
  long snapshotOffset() {
    return snapshotOffset;
  }

  long snapshotBytes() {
    return snapshotBytes;
  }

  /** By how many bytes the log is longer than is worth keeping. Negative while it is shorter. */
  long excess() {
    return flusher().written() - snapshotOffset - DiskSpace.longestLog(snapshotBytes);
  }
}
