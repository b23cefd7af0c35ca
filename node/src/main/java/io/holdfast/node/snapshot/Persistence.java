package io.holdfast.node.snapshot;

import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.PagePool;
import io.holdfast.node.server.Workers;
import io.holdfast.node.snapshot.SnapshotFile.Header;
import io.holdfast.node.stats.InfoSections;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** A node's snapshot file: loading it at the start, and saving it on request and at shutdown. */
public final class Persistence {
  private static final Logger LOG = LoggerFactory.getLogger(Persistence.class);

  /** A snapshot may need a little more room than it had, if the partitions differ. */
  private static final long LOAD_ALLOWANCE = 32 << 20;

  private final Engine engine;
  private final Workers workers;
  private final Path path;
  private final long incarnation;

  private CompletableFuture<Void> saving = CompletableFuture.completedFuture(null);
  private volatile long lastSaveMillis = System.currentTimeMillis();
  private volatile long changesAtLastSave;
  private volatile boolean lastSaveFailed;
  private volatile boolean loading = true;
  private volatile boolean loadedOutdated;

  public Persistence(Engine engine, Workers workers, Path directory, long incarnation) {
    this.engine = engine;
    this.workers = workers;
    this.path = directory.resolve("snapshot");
    this.incarnation = incarnation;
  }

  /**
   * Loads the snapshot, if there is one to use, and returns its label.
   *
   * <p>In a cluster the sentinels judge whether the data is current. Alone, the node goes by its
   * last run: if that did not write the snapshot as it stopped, the snapshot is outdated. Then one
   * that somebody asked for is loaded with a warning, and one left by an earlier shutdown is not.
   */
  public Optional<SnapshotLabel> load(long previousIncarnation) throws IOException {
    try {
      return Files.exists(path) ? loadFile(previousIncarnation) : Optional.empty();
    } finally {
      changesAtLastSave = changes();
      loading = false;
    }
  }

  private Optional<SnapshotLabel> loadFile(long previousIncarnation) throws IOException {
    try (SnapshotFile.Reader file = new SnapshotFile.Reader(path)) {
      Header header = file.readHeader();
      Instant savedAt = Instant.ofEpochMilli(header.savedAt());
      ReplicationLog log = engine.log();
      if (!log.isRecording() && header.atShutdown() && header.incarnation() < previousIncarnation) {
        LOG.warn("Starting empty: {} is from {}, and the run after it did not save", path, savedAt);
        return Optional.empty();
      }
      replay(file);
      log.restartAt(header.label().offset(), header.context());
      loadedOutdated = !header.atShutdown() || header.incarnation() < previousIncarnation;
      if (loadedOutdated && !log.isRecording()) {
        LOG.warn("{} is from {}: keys changed or deleted since then are back", path, savedAt);
      }
      LOG.info("Loaded {} keys from {}", engine.store().size(), path);
      return Optional.of(header.label());
    }
  }

  private void replay(SnapshotFile.Reader file) throws IOException {
    Replayer replayer = workers.exclusively(Replayer::ofSnapshot).join();
    PagePool pool = engine.store().pool();
    try (Buffer pending = new Buffer()) {
      while (file.readFrame(pending)) {
        Optional<String> failure =
            workers.exclusively(executor -> apply(replayer, pending, executor)).join();
        if (failure.isPresent()) {
          throw file.damaged("this release cannot load it (" + failure.get() + ")");
        }
        if (pool.used() > pool.limit() + pool.limit() / 16 + LOAD_ALLOWANCE) {
          throw new IOException(
              path + " holds more than --maxmemory. Raise that, or move the file away");
        }
      }
      if (!pending.isEmpty()) {
        throw file.damaged("its last command is unfinished");
      }
    }
  }

  /** Returns why a record failed, if one did. */
  private static Optional<String> apply(Replayer replayer, Buffer pending, Executor executor) {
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

  /**
   * Starts a save, unless one is under way.
   *
   * @param label asked as the snapshot begins; null then means that the node has no whole data
   */
  synchronized Optional<CompletableFuture<Void>> trySave(Supplier<@Nullable SnapshotLabel> label) {
    return saving.isDone() ? Optional.of(save(label, false)) : Optional.empty();
  }

  /** Saves data that will not change again, and returns once it is on disk. */
  public void saveAtShutdown(SnapshotLabel label) throws IOException {
    try {
      save(() -> label, true).join();
    } catch (CompletionException e) {
      throw new IOException(String.valueOf(e.getCause()), e);
    }
    LOG.info("Saved {} keys to {}", engine.store().size(), path);
  }

  /** Waits for any save that is under way. */
  public void awaitSave() {
    current().exceptionally(_ -> null).join();
  }

  private synchronized CompletableFuture<Void> current() {
    return saving;
  }

  private record Begun(Header header, SnapshotQueue commands, long changes) {}

  private synchronized CompletableFuture<Void> save(
      Supplier<@Nullable SnapshotLabel> label, boolean atShutdown) {
    saving =
        saving
            .exceptionally(_ -> null)
            .thenCompose(_ -> workers.exclusively(executor -> begin(label, atShutdown, executor)))
            .thenAcceptAsync(this::write, task -> Thread.ofPlatform().name("saver").start(task));
    return saving;
  }

  private Optional<Begun> begin(
      Supplier<@Nullable SnapshotLabel> labels, boolean atShutdown, Executor executor) {
    ReplicationLog.Context context = engine.log().context();
    return Optional.ofNullable(labels.get())
        .map(
            label ->
                new Header(label, context, incarnation, atShutdown, System.currentTimeMillis()))
        .map(
            header ->
                new Begun(
                    header, new SnapshotQueue(workers.all().getFirst(), executor), changes()));
  }

  private void write(Optional<Begun> begun) {
    Begun save = begun.orElseThrow(() -> new IllegalStateException("this node has no whole data"));
    try (SnapshotQueue commands = save.commands()) {
      SnapshotFile.write(path, save.header(), commands);
    } catch (IOException e) {
      lastSaveFailed = true;
      LOG.error("Cannot write {}: {}", path, e.toString());
      throw new UncheckedIOException("cannot write " + path + ": " + e, e);
    } catch (InterruptedException e) {
      throw new IllegalStateException("the save was interrupted", e);
    }
    lastSaveFailed = false;
    lastSaveMillis = save.header().savedAt();
    changesAtLastSave = save.changes();
  }

  private long changes() {
    return engine.executors().total(thread -> thread.keyspace().changes());
  }

  /** INFO's Persistence section, under Redis's names. */
  public void describe(InfoSections.Fields out) {
    boolean isSaving = !current().isDone();
    out.put("loading", loading ? 1 : 0);
    out.put("rdb_changes_since_last_save", changes() - changesAtLastSave);
    out.put("rdb_bgsave_in_progress", isSaving ? 1 : 0);
    out.put("rdb_last_save_time", lastSaveSeconds());
    out.put("rdb_last_bgsave_status", lastSaveFailed ? "err" : "ok");
    out.put("aof_enabled", 0);
    out.put("loaded_outdated_snapshot", loadedOutdated ? 1 : 0);
  }

  boolean isLoading() {
    return loading;
  }

  long lastSaveSeconds() {
    return lastSaveMillis / 1000;
  }
}
