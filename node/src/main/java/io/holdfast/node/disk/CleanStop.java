package io.holdfast.node.disk;

import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.log.ReplicationLog;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Puts data that is at rest on disk for good. With a sound log that takes two flushes. Otherwise it
 * takes a snapshot.
 */
public final class CleanStop {
  private static final Logger LOG = LoggerFactory.getLogger(CleanStop.class);

  private final Storage storage;
  private final ReplicationLog log;

  public CleanStop(Storage storage) {
    this.storage = storage;
    this.log = storage.engine().log();
  }

  /**
   * Returns once the files hold all that was acknowledged. After a failure, {@link Storage#resume}
   * lets the node go on.
   *
   * @param label null if no snapshot is to be written
   */
  public void save(@Nullable SnapshotLabel label) throws IOException {
    Generation current = storage.authoritative();
    boolean logged = current != null && flushLog(current);
    storage.setStopping(true);
    if (current != null && logged) {
      // With no room for the mark, the next start only has less to go by after a reboot.
      await(current, () -> current.flusher().hasFlushedMark() || current.writer().isFull());
      return;
    }
    Saver saver = storage.saver();
    if (storage.installed() == null) {
      storage.endGeneration();
    }
    // Files that the store has been detached from hold all that was acknowledged, and it may not.
    if (label == null || (storage.keepsLog() && !storage.isAttached())) {
      saver.awaitIdle(); // Somebody may have asked for a save.
      return;
    }
    // A disk that hangs may get to the snapshot long after the stop has been refused.
    storage.endGeneration();
    AtomicReference<@Nullable SnapshotLabel> wanted = new AtomicReference<>(label);
    try {
      saver.await(saver.save(new LoneSnapshot(storage, storage.engine(), wanted::get, true)));
    } finally {
      wanted.set(null);
    }
    LOG.info("Saved the data to {}", storage.disk().pathOf(SnapshotFile.NAME));
  }

  /** What a full disk has not taken was never acknowledged. */
  private boolean flushLog(Generation current) throws IOException {
    LogFlusher flusher = current.flusher();
    current.writer().wake();
    return await(current, () -> flusher.written() >= log.tail() || current.writer().isFull())
        && await(current, () -> flusher.flushed() >= flusher.written());
  }

  private boolean await(Generation current, BooleanSupplier condition) throws IOException {
    return current.await(() -> condition.getAsBoolean() || !storage.isCurrent(current))
        && storage.isCurrent(current);
  }
}
