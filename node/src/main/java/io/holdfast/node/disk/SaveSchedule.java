package io.holdfast.node.disk;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.protocol.cluster.DiskFault.Kind;
import java.io.IOException;

/**
 * Decides when a node that keeps a log writes a snapshot unasked: to shorten the log, to free a
 * full disk, or to try a failed one again.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The saver's jobs report their own failures.
final class SaveSchedule {
  static final long SHORTEST_RETRY = SECONDS.toNanos(2);

  /** A snapshot that keeps failing takes no more than this share of the time. */
  private static final int RETRY_FACTOR = 5;

  private final Storage storage;
  private final Saver saver;
  private final DiskHealth health;
  private volatile long saveAt = System.nanoTime();

  SaveSchedule(Storage storage, Saver saver, DiskHealth health) {
    this.storage = storage;
    this.saver = saver;
    this.health = health;
  }

  /** The caller holds the storage's lock. */
  void tick(long now) {
    health.review(now, this::logHasRoom);
    Generation current = storage.installed();
    boolean maySave = !saver.isSaving() && now - saveAt >= 0;
    if (current == null) {
      if (maySave && storage.isAttached()) {
        storage.checkpoint(false).whenComplete((_, _) -> pause(now));
      } else if (maySave && health.has(Kind.FAILED)) {
        pause(now);
        storage.submit(this::probe);
      }
      return;
    }
    current.writer().tick();
    if (isOvergrown(current)) {
      health.full("no snapshot can be written to shorten the log");
    }
    boolean mayFreeSpace =
        health.has(Kind.FULL) && current.flusher().written() > current.snapshotOffset();
    if ((current.excess() > 0 || mayFreeSpace) && storage.isAttached() && maySave) {
      storage
          .checkpoint(false)
          .whenComplete(
              (_, failure) -> {
                if (failure != null || mayFreeSpace) {
                  pause(now);
                }
              });
    }
  }

  /** With no data to write anew, this is how a failed disk is found to work again. */
  private void probe() {
    try {
      new Directory(storage.disk()).probe();
      health.recoveredFrom(Kind.FAILED);
    } catch (IOException e) {
      health.failed(String.valueOf(e.getMessage()));
    }
  }

  private boolean logHasRoom() {
    Generation current = storage.installed();
    return storage.keepsLog()
        && (current == null || !(current.writer().isFull() || isOvergrown(current)));
  }

  private boolean isOvergrown(Generation current) {
    return saver.lastSaveFailed()
        && current.excess() > DiskSpace.allowance(storage.engine().store().pool().limit());
  }

  private void pause(long began) {
    long now = System.nanoTime();
    saveAt = now + Math.max(SHORTEST_RETRY, RETRY_FACTOR * (now - began));
  }
}
