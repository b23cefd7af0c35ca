package io.holdfast.node.disk;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.snapshot.SnapshotQueue;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * One snapshot on its way from the store to {@code snapshot.tmp}. It is flushed as it grows, or the
 * log's next flush would have to wait behind all of it.
 */
final class Draft {
  private static final long FLUSH_BYTES = 4 << 20;

  private final Disk disk;
  private final SnapshotFile.Header header;
  private final SnapshotQueue commands;
  private volatile long busySince;
  private volatile @Nullable String abandoned;

  Draft(Disk disk, SnapshotFile.Header header, SnapshotQueue commands) {
    this.disk = disk;
    this.header = header;
    this.commands = commands;
  }

  SnapshotFile.Header header() {
    return header;
  }

  /** Returns the file's size, once it is flushed. */
  long write() throws IOException, InterruptedException {
    busySince = System.nanoTime();
    try (commands;
        Disk.File file = disk.create(SnapshotFile.DRAFT)) {
      SnapshotFile.Writer out = new SnapshotFile.Writer(file, header);
      long flushed = 0;
      for (Buffer next = take(); next != null; next = take()) {
        try (Buffer piece = next) {
          for (long at = piece.address(); at < piece.end(); busySince = System.nanoTime()) {
            at = out.writeSome(at, piece.end());
            if (out.size() - flushed >= FLUSH_BYTES) {
              file.flush();
              flushed = out.size();
              leaveRoomForLog();
            }
          }
        }
      }
      out.finish();
      file.flush();
      return out.size();
    } finally {
      busySince = 0;
    }
  }

  /** How long the disk has kept the writing thread waiting. */
  long waited(long now) {
    long since = busySince;
    return since == 0 ? 0 : now - since;
  }

  boolean holdsWritersUp() {
    return abandoned == null && commands.isBehind();
  }

  /** Lets writers go on at once, even if the writing thread is stuck. Any thread may call this. */
  void abandon(String why) {
    abandoned = why;
    commands.close();
  }

  boolean isAbandoned() {
    return abandoned != null;
  }

  void checkWanted() throws IOException {
    String why = abandoned;
    if (why != null) {
      throw new IOException(why);
    }
  }

  private @Nullable Buffer take() throws IOException, InterruptedException {
    busySince = 0;
    Buffer piece = commands.take();
    busySince = System.nanoTime();
    if (piece == null) {
      checkWanted();
    }
    return piece;
  }

  private void leaveRoomForLog() throws IOException {
    if (disk.freeBytes() < FLUSH_BYTES + DiskSpace.RESERVE_BYTES) {
      throw new IOException("No space left for both a snapshot and the log");
    }
  }
}
