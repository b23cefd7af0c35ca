package io.holdfast.node.disk;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.sun.management.OperatingSystemMXBean;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.PagePool;
import io.holdfast.node.server.Workers;
import io.holdfast.node.snapshot.Replayer;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.IntConsumer;

/**
 * Fills the store from a snapshot and its log. The caller's thread reads a megabyte while the first
 * worker replays the one before, at the times that the log recorded.
 *
 * <p>Nothing is evicted meanwhile, since a later record may build on any key. So files that hold
 * more than {@code maxmemory} are loaded whole if the host can take them, and a master then evicts
 * or refuses writes as its policy says.
 */
final class Loader {
  private static final int STEP_BYTES = 1 << 20;

  /** A snapshot may need a little more room than it had, if the partitions differ. */
  private static final long ALLOWANCE = 32 << 20;

  private static final long PROCESS_BYTES = 400 << 20;

  private final Workers workers;
  private final Engine engine;
  private final Disk disk;
  private final StoredFiles files;
  private final IntConsumer progress;
  private final long total;
  private boolean hasSnapshot;

  /** What the worker is replaying, and afterwards the start of a record that was not all there. */
  private Buffer pending = new Buffer();

  private Buffer ahead = new Buffer();

  /** Gives why a record failed, if one did. */
  private CompletableFuture<Optional<String>> replay = completedFuture(Optional.empty());

  /** {@code progress} hears the percentage before each step, and may throw to end the loading. */
  Loader(Workers workers, Disk disk, StoredFiles files, IntConsumer progress) {
    this.workers = workers;
    this.engine = workers.all().getFirst().engine();
    this.disk = disk;
    this.files = files;
    this.progress = progress;
    this.total = files.snapshotBytes() + files.offset() - files.header().label().offset();
  }

  /** Whether the whole snapshot was loaded, whatever became of the log. */
  boolean hasSnapshot() {
    return hasSnapshot;
  }

  /** Returns the log's context at the end. */
  ReplicationLog.Context load() throws IOException {
    engine.publishing().setMuted(true); // Subscribers had these messages before the restart.
    try {
      loadSnapshot();
      hasSnapshot = true;
      return files.segments().isEmpty() ? files.header().context() : loadLog();
    } finally {
      replay.join();
      pending.close();
      ahead.close();
      engine.publishing().setMuted(false);
    }
  }

  private void loadSnapshot() throws IOException {
    try (SnapshotFile.Reader file = new SnapshotFile.Reader(disk)) {
      file.readHeader();
      Replayer replayer = workers.exclusively(Replayer::ofSnapshot).join();
      for (boolean more = true; more; ) {
        more = file.readFrame(ahead);
        if (!more || ahead.size() >= STEP_BYTES) {
          awaitStep(file::damaged);
          beginStep(replayer, file.position());
        }
      }
      awaitStep(file::damaged);
      if (!pending.isEmpty()) {
        throw file.damaged("its last command is unfinished");
      }
    }
  }

  private ReplicationLog.Context loadLog() throws IOException {
    Replayer replayer = Replayer.ofLog(engine, files.header().context());
    long start = files.header().label().offset();
    try (LogReader reader = new LogReader(disk, files.segments())) {
      for (long at = start; at < files.offset(); ) {
        at = reader.copy(at, files.offset(), STEP_BYTES, ahead);
        beginStep(replayer, files.snapshotBytes() + at - start);
        // At once, while the reader is in the segment that an error would name.
        awaitStep(reader::damaged);
      }
      if (!pending.isEmpty()) {
        throw reader.damaged("its last record is unfinished");
      }
    }
    return new ReplicationLog.Context(replayer.db(), replayer.now());
  }

  private void beginStep(Replayer replayer, long done) {
    progress.accept(Math.clamp(100 * done / Math.max(1, total), 0, 99));
    if (pending.isEmpty()) {
      Buffer empty = pending;
      pending = ahead;
      ahead = empty;
    } else {
      pending.append(ahead.address(), ahead.size());
      ahead.truncate(0);
    }
    replay = workers.exclusively(executor -> apply(replayer, executor));
  }

  private void awaitStep(Function<String, DamagedFile> damaged) throws IOException {
    Optional<String> failure = replay.join();
    if (failure.isPresent()) {
      throw damaged.apply("this release cannot load it (" + failure.get() + ")");
    }
    PagePool pool = engine.store().pool();
    long used = pool.used();
    if (used > pool.limit() + pool.limit() / 16 + ALLOWANCE
        && used > Math.min(pool.largestLimit(), hostMemory() - PROCESS_BYTES)) {
      throw new IOException(
          disk.pathOf(SnapshotFile.NAME)
              + " and its log hold more than --maxmemory, and more than there is room to load."
              + " Give the node more memory, or move the files away");
    }
  }

  /** In a container this is the container's limit. */
  private static long hostMemory() {
    return ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
  }

  private Optional<String> apply(Replayer replayer, Executor executor) {
    try {
      long applied = replayer.apply(pending.address(), pending.end(), executor) - pending.address();
      if (applied > 0) {
        pending.discard(applied);
      }
      return Optional.empty();
    } catch (Replayer.BadRecord e) {
      return Optional.of(String.valueOf(e.getMessage()));
    }
  }
}
