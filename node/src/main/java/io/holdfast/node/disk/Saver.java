package io.holdfast.node.disk;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.server.Workers;
import io.holdfast.node.snapshot.SnapshotQueue;
import io.holdfast.node.stats.InfoSections;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that writes snapshots and does whatever else replaces or removes files, one job at a
 * time. A snapshot begins only when its turn comes, so a job that is stuck holds up no writer.
 */
final class Saver {
  private static final Logger LOG = LoggerFactory.getLogger(Saver.class);

  /** A snapshot that writers are waiting for is given up when the disk is silent this long. */
  private static final long LONGEST_HOLD = SECONDS.toNanos(2);

  /** After this long, a job counts as stuck. */
  static final long LONGEST_SILENCE = SECONDS.toNanos(10);

  private static final long LONGEST_WAIT_FOR_LOG = SECONDS.toNanos(30);

  /** One snapshot's dealings with the log. All but {@link #begin} run on the saver's thread. */
  interface Plan {
    /** Runs with every partition held. Returns null if there is nothing to save. */
    SnapshotFile.@Nullable Header begin();

    /** Whether the finished draft may take the place of the snapshot yet. */
    boolean mayInstall() throws IOException;

    /** Whether it only shortens the log of the files that are there, and so replaces no data. */
    boolean continuesFiles();

    void installed(long bytes);

    /** {@code installing} says that the snapshot may be either the old or the new one. */
    void failed(IOException cause, boolean installing) throws IOException;
  }

  /** Work on files. */
  interface Job {
    void run() throws IOException, InterruptedException;
  }

  /** A step after which the files that were there no longer count. */
  interface Replacement {
    void run(Directory directory, boolean keepOld) throws IOException;
  }

  private final Workers workers;
  private final Engine engine;
  private final Disk disk;
  private final ExecutorService thread = Storage.onDemand("saver");
  private final AtomicInteger snapshots = new AtomicInteger();
  private final AtomicBoolean keepOld = new AtomicBoolean();
  private volatile @Nullable Draft draft;
  private volatile long installingSince;
  private volatile long changesAtBegin;
  private volatile long lastSaveMillis = System.currentTimeMillis();
  private volatile long changesAtLastSave;
  private volatile boolean lastSaveFailed;

  Saver(Workers workers, Disk disk) {
    this.workers = workers;
    this.engine = workers.all().getFirst().engine();
    this.disk = disk;
  }

  CompletableFuture<Void> submit(Job job) {
    return CompletableFuture.runAsync(
        () -> {
          try {
            job.run();
          } catch (IOException e) {
            throw new UncheckedIOException(e.getMessage(), e);
          } catch (InterruptedException e) {
            throw new IllegalStateException("the saver was interrupted", e);
          }
        },
        thread);
  }

  CompletableFuture<Void> save(Plan plan) {
    snapshots.incrementAndGet();
    return submit(
        () -> {
          try {
            run(plan);
          } finally {
            draft = null;
            installingSince = 0;
            snapshots.decrementAndGet();
          }
        });
  }

  /** Sets whether the files are to be set aside, rather than deleted, when they are replaced. */
  void keepOldFiles(boolean wanted) {
    keepOld.set(wanted);
  }

  /** Call it on the saver's thread. If the step fails, old files are still to be kept. */
  void replaceFiles(Replacement step) throws IOException {
    boolean keeps = keepOld.getAndSet(false);
    try {
      step.run(new Directory(disk), keeps);
    } catch (IOException e) {
      keepOld.compareAndSet(false, keeps);
      throw e;
    }
  }

  /** Whether a snapshot is being written or is waiting its turn. */
  boolean isSaving() {
    return snapshots.get() > 0;
  }

  int snapshots() {
    return snapshots.get();
  }

  /** Waits for a job for as long as the disk answers. */
  void await(CompletableFuture<Void> job) throws IOException {
    while (waited(System.nanoTime()) < LONGEST_SILENCE) {
      try {
        job.get(100, MILLISECONDS);
        return;
      } catch (TimeoutException e) {
        review(System.nanoTime());
      } catch (ExecutionException e) {
        throw new IOException(job.exceptionNow().getMessage(), e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IOException("interrupted while saving", e);
      }
    }
    abandon("the disk does not answer");
    throw new IOException("cannot write to " + disk.pathOf("") + ": the disk does not answer");
  }

  void awaitIdle() throws IOException {
    await(submit(() -> {}));
  }

  /** How long the disk has kept the snapshot waiting. */
  long waited(long now) {
    Draft current = draft;
    long since = installingSince;
    return since != 0 ? now - since : current == null ? 0 : current.waited(now);
  }

  void review(long now) {
    Draft current = draft;
    if (current != null && current.waited(now) > LONGEST_HOLD && current.holdsWritersUp()) {
      LOG.error("Giving up a snapshot: the disk does not answer, and writers are waiting");
      lastSaveFailed = true;
      current.abandon("the disk did not answer while writers were waiting");
    }
  }

  void abandon(String why) {
    Draft current = draft;
    if (current != null) {
      current.abandon(why);
    }
  }

  /** The store is as the files have it. */
  void loaded() {
    changesAtLastSave = changes();
  }

  long lastSaveSeconds() {
    return lastSaveMillis / 1000;
  }

  boolean lastSaveFailed() {
    return lastSaveFailed;
  }

  /** Under Redis's names. */
  void describe(InfoSections.Fields out) {
    out.put("rdb_changes_since_last_save", changes() - changesAtLastSave);
    out.put("rdb_bgsave_in_progress", isSaving() ? 1 : 0);
    out.put("rdb_last_save_time", lastSaveSeconds());
    out.put("rdb_last_bgsave_status", lastSaveFailed ? "err" : "ok");
  }

  /** Lets the job in hand end, for a short time, so that it does not outlive the workers. */
  void close() throws InterruptedException {
    abandon("the node is stopping");
    thread.shutdown();
    if (waited(System.nanoTime()) < LONGEST_HOLD) {
      thread.awaitTermination(LONGEST_SILENCE, NANOSECONDS);
    }
  }

  private void run(Plan plan) throws IOException, InterruptedException {
    Draft begun =
        workers
            .exclusively(executor -> begin(plan, executor))
            .join()
            .orElseThrow(() -> new IOException("this node has no whole data to save"));
    try {
      long bytes = begun.write();
      awaitLog(plan, begun);
      installingSince = System.nanoTime();
      if (plan.continuesFiles()) {
        new Directory(disk).install(begun.header(), false);
      } else {
        replaceFiles((directory, keeps) -> directory.install(begun.header(), keeps));
      }
      lastSaveFailed = false;
      lastSaveMillis = begun.header().savedAt();
      changesAtLastSave = changesAtBegin;
      plan.installed(bytes);
    } catch (IOException e) {
      String text = "cannot write " + disk.pathOf(SnapshotFile.NAME) + ": " + e.getMessage();
      if (!begun.isAbandoned()) {
        lastSaveFailed = true;
        LOG.error("The node {}", text);
      }
      try {
        plan.failed(e, installingSince != 0);
      } finally {
        disk.delete(SnapshotFile.DRAFT);
      }
      throw new IOException(text, e);
    }
  }

  private Optional<Draft> begin(Plan plan, Executor executor) {
    SnapshotFile.Header header = plan.begin();
    if (header != null) {
      changesAtBegin = changes();
      draft = new Draft(disk, header, new SnapshotQueue(workers.all().getFirst(), executor));
    }
    return Optional.ofNullable(draft);
  }

  private static void awaitLog(Plan plan, Draft written) throws IOException, InterruptedException {
    long began = System.nanoTime();
    for (long pause = 1; !plan.mayInstall(); pause = Math.min(2 * pause, 20)) {
      written.checkWanted();
      if (System.nanoTime() - began > LONGEST_WAIT_FOR_LOG) {
        throw new IOException("the writes that it holds have not committed");
      }
      Thread.sleep(pause);
    }
    written.checkWanted();
  }

  private long changes() {
    return engine.executors().total(executor -> executor.keyspace().changes());
  }
}
