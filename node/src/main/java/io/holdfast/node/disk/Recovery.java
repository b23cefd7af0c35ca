package io.holdfast.node.disk;

import io.holdfast.node.cluster.DiskEvent;
import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.cluster.StoredCopy;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.snapshot.Replayer;
import java.io.IOException;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Brings the store back from the files: at the start, and after the log has been cut back.
 *
 * <p>It changes the files only to remove a torn tail and what an interrupted job left behind, so a
 * crash during recovery costs nothing. Damaged files are not touched, and files that it will not
 * load are set aside.
 */
public final class Recovery {
  private static final Logger LOG = LoggerFactory.getLogger(Recovery.class);
  private static final int DONE = -1;

  /** Something that may wait for the disk. */
  public interface Step {
    void run() throws IOException;
  }

  private final Storage storage;
  private final Engine engine;
  private final Disk disk;
  private final Directory directory;
  private @Nullable StoredFiles files;
  private @Nullable String damage;
  private boolean acceptsLoss;
  private boolean used;
  private volatile int percent;
  private volatile boolean outdated;
  private volatile boolean cancelled;

  public Recovery(Storage storage) {
    this.storage = storage;
    this.engine = storage.engine();
    this.disk = storage.disk();
    this.directory = new Directory(disk);
  }

  /**
   * Finds out what the files say. Returns null if there are none to load.
   *
   * @param previousRun the node's incarnation before this one
   * @param unloggedRun the latest that began to change data without keeping a log
   */
  public @Nullable StoredCopy inspect(long previousRun, long unloggedRun) throws IOException {
    disk.delete(DiskSpace.RESERVE); // The start may need its room.
    directory.finishInstall();
    List<String> names = disk.list();
    acceptsLoss = names.contains(Directory.ACCEPT_LOSS);
    warnOfSpace();
    try {
      files =
          names.contains(SnapshotFile.NAME)
              ? current(StoredFiles.inspect(disk), unloggedRun)
              : null;
    } catch (DamagedFile e) {
      damage = e.getMessage();
      return StoredCopy.of(SnapshotLabel.STANDALONE, 0);
    }
    StoredFiles found = files;
    if (found == null) {
      directory.setAside(Directory::isData);
      percent = DONE;
      return null;
    }
    damage = found.damage();
    outdated =
        found.incarnation() < unloggedRun
            || (found.mark() == null
                && (!found.header().atShutdown() || found.incarnation() < previousRun));
    return found.describe(disk.bootId(), System.currentTimeMillis());
  }

  /** For a node that stands alone. Damage stops it, unless the operator has accepted the loss. */
  public void loadAlone() throws IOException {
    StoredFiles found = files;
    boolean salvaged = found != null && load(found);
    if (damage != null && !(salvaged && acceptsLoss)) {
      throw new IOException(damage + ". " + advice(salvaged));
    }
    if (found != null) {
      Instant writtenAt = Instant.ofEpochMilli(found.writtenAt());
      storage.startFrom(SnapshotLabel.STANDALONE, found.runs(), found.header().requested());
      if (damage != null) {
        LOG.error("{}. The writes after {} are lost, as you accepted", damage, writtenAt);
        storage.keepOldFiles();
      } else {
        if (outdated) {
          LOG.warn("The files are from {}: keys changed or deleted since then are back", writtenAt);
        }
        continueLog(found);
      }
    }
    disk.delete(Directory.ACCEPT_LOSS);
    storage.attachAsLoaded();
    if (found == null && storage.keepsLog()) {
      storage.saver().awaitIdle(); // The first snapshot, which is empty.
    }
    percent = DONE;
  }

  /**
   * For a member of a cluster, before it registers: has the files name this run. Returns false if
   * there is nothing to load, as when the node has only ever stood alone and empty.
   */
  public boolean claim() throws IOException {
    StoredFiles found = files;
    if (found != null && damage == null && found.isBlank()) {
      percent = DONE;
      return false;
    }
    if (found != null && damage == null) {
      storage.startFrom(found.label(), found.runs(), found.header().requested());
      engine.log().restartAt(found.offset(), ReplicationLog.Context.NONE);
      continueLog(found);
    }
    disk.delete(Directory.ACCEPT_LOSS);
    return isLoading();
  }

  /**
   * Loads in the background, and tells the machine how that goes.
   *
   * @param beforeUse runs once the files are read, before the machine hears so
   * @return fails if the node cannot go on
   */
  public CompletableFuture<Void> loadAsMember(Step beforeUse) {
    return storage
        .saver()
        .submit(
            () -> {
              DiskEvent outcome = loadForMachine();
              beginUse();
              beforeUse.run();
              storage.health().raise(outcome);
            });
  }

  /** See {@link io.holdfast.node.cluster.DiskAction.CutBack}. Fails if the node cannot go on. */
  public CompletableFuture<Void> cutBack(long offset) {
    storage.saver().abandon("the log is being cut back");
    return storage.saver().submit(() -> storage.health().raise(cut(offset)));
  }

  /** Ends any loading, because the node is stopping. */
  public void cancel() {
    cancelled = true;
  }

  /** Does the same only during the loading at the start, and returns whether it did. */
  public synchronized boolean cancelIfUnused() {
    boolean unused = !used && isLoading();
    cancelled |= unused;
    return unused;
  }

  public boolean isLoading() {
    return percent != DONE;
  }

  /** How far the loading has come, if it is under way. */
  public int percent() {
    return Math.max(0, percent);
  }

  /** Whether keys may be back that were changed or deleted after the files were written. */
  boolean loadedOutdated() {
    return outdated;
  }

  /** Null if a later run has changed the data without a trace, and nobody asked to keep these. */
  private @Nullable StoredFiles current(StoredFiles found, long unloggedRun) {
    boolean kept = acceptsLoss || (found.header().requested() && found.mark() == null);
    if (found.incarnation() >= unloggedRun || kept) {
      return found;
    }
    LOG.warn(
        "Starting empty: {} is from {}, and a later run under --durability memory did not save",
        disk.pathOf(SnapshotFile.NAME),
        Instant.ofEpochMilli(found.writtenAt()));
    return null;
  }

  private void warnOfSpace() throws IOException {
    long needed = DiskSpace.needed(engine.store().pool().limit());
    long room = storage.keepsLog() ? disk.freeBytes() + directory.bytes() : needed;
    if (room < needed) {
      LOG.warn(
          "The disk under {} has room for {} MB, and with this --maxmemory the files may take {} MB."
              + " A node whose disk is full takes no writes. A pure cache can use --durability memory",
          disk.pathOf(""),
          room >> 20,
          needed >> 20);
    }
  }

  private String advice(boolean salvaged) {
    return salvaged
        ? "Restore a backup, or to start with the writes before that point and lose the rest, run: touch "
            + disk.pathOf(Directory.ACCEPT_LOSS)
        : "Restore it, or move it away to start without it";
  }

  private void continueLog(StoredFiles found) throws IOException {
    if (!storage.keepsLog()) {
      return;
    }
    if (found.flushFailed()) {
      storage.health().failed("a write or a flush failed before the node restarted");
      return;
    }
    if (found.scan() == null) { // Somebody may have put this snapshot in the place of another.
      long generation = found.header().generation();
      directory.setAside(name -> Directory.isOfLog(name) && !Directory.isOf(generation, name));
    }
    try {
      LogRepair.settle(disk, found);
    } catch (IOException e) {
      directory.markFailed(found.header().generation()); // The next start's flush would succeed.
      throw e;
    }
    directory.dropAllBefore(found.header());
    Generation continued = storage.continueFiles(found);
    DiskHealth health = storage.health();
    if (!continued.await(() -> continued.flusher().hasFlushedMark() || health.fault() != null)
        || !continued.flusher().hasFlushedMark()) {
      throw new IOException(
          "cannot continue the log in %s: the disk %s"
              .formatted(
                  disk.pathOf(""), health.fault() == null ? "does not answer" : health.fault()));
    }
  }

  /** Returns whether the store holds all that comes before any damage. If not, it is empty. */
  private boolean load(StoredFiles found) throws IOException {
    Loader loader = new Loader(storage.workers(), disk, found, this::advance);
    try {
      engine.log().restartAt(found.offset(), loader.load());
    } catch (DamagedFile e) {
      damage = e.getMessage();
      storage.detach();
      if (!loader.hasSnapshot()) {
        storage.workers().exclusively(Replayer::ofSnapshot).join();
        return false;
      }
    }
    LOG.info("Loaded {} keys from {}", engine.store().size(), disk.pathOf(""));
    return true;
  }

  private synchronized void beginUse() {
    checkWanted();
    used = true;
  }

  private void checkWanted() {
    if (cancelled) {
      throw new CancellationException("the node is stopping");
    }
  }

  private void advance(int reached) {
    checkWanted();
    if (reached != percent) {
      percent = reached;
      storage.health().raise(new DiskEvent.Loading(reached));
    }
  }

  private DiskEvent loadForMachine() throws IOException {
    StoredFiles found = files;
    boolean salvaged = found != null && load(found);
    percent = DONE;
    if (damage != null) {
      return new DiskEvent.Damaged(damage, salvaged);
    }
    storage.attachAsLoaded();
    return new DiskEvent.Loaded(
        engine.store().size() == 0 ? null : engine.admission().slots().layout());
  }

  private DiskEvent cut(long offset) throws IOException, InterruptedException {
    Generation current = storage.authoritative();
    if (current == null
        || offset < current.snapshotOffset()
        || !current.await(
            () -> current.flusher().flushed() >= offset || !storage.isCurrent(current))
        || !storage.isCurrent(current)) {
      return new DiskEvent.CutBackDeclined();
    }
    percent = 0;
    Mark mark = current.writer().mark();
    storage.detach();
    try {
      if (!current.writer().awaitEnd(Saver.LONGEST_SILENCE / 1_000_000)) {
        throw new IOException("the disk does not answer");
      }
      LogRepair.cut(disk, Segment.list(disk, current.id()), offset, mark);
      StoredFiles found = StoredFiles.inspect(disk);
      if (found.damage() != null || found.offset() != offset) {
        throw new IOException("it ends at offset " + found.offset() + " instead of " + offset);
      }
      files = found;
      damage = null;
      storage.startFrom(mark.labelAt(offset), List.of(), false);
      engine.log().restartAt(offset, ReplicationLog.Context.NONE);
      continueLog(found);
    } catch (IOException e) {
      storage.detach();
      percent = DONE;
      return new DiskEvent.Damaged(
          "the log in " + disk.pathOf("") + " cannot be cut back: " + e.getMessage(), false);
    }
    return loadForMachine();
  }
}
