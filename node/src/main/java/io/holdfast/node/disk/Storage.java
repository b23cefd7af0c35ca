package io.holdfast.node.disk;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.node.cluster.DiskEvent;
import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.cluster.StoredCopy.Ending;
import io.holdfast.node.cluster.StoredCopy.Run;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.log.Acknowledger;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.server.Workers;
import io.holdfast.node.session.Session;
import io.holdfast.protocol.cluster.DiskFault.Kind;
import io.holdfast.protocol.cluster.Durability;
import io.holdfast.protocol.cluster.Member;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Keeps a node's files in step with its store, at the level that the state machine asks for.
 *
 * <p>The store is <em>attached</em> while it holds whole data of a known history. Under {@code log}
 * and {@code flush} it then has a {@link Generation}, or is getting one. Whatever makes the files
 * impossible to continue (a full sync, a failed flush, a change that could not be logged) ends the
 * generation, and nothing more is acknowledged until the next one's snapshot is in place. So the
 * files on disk always hold all that the runs which they name have acknowledged. A {@link
 * LevelKeeper} changes the level, and a {@link SaveSchedule} says when the next snapshot is due.
 *
 * <p>Any thread may call any method. None of them touches a file or waits for one, and nothing does
 * so while it holds this object's lock.
 */
@SuppressWarnings("FutureReturnValueIgnored") // The saver's jobs report their own failures.
public final class Storage implements Acknowledger {
  private static final long NOTHING = -1;

  private final Workers workers;
  private final Engine engine;
  private final ReplicationLog log;
  private final Disk disk;
  private final Saver saver;
  private final DiskHealth health;
  private final LevelKeeper levels;
  private final SaveSchedule schedule;
  private final Set<Session.Link> waiters = ConcurrentHashMap.newKeySet();

  private Provenance provenance;
  private boolean attached;
  private boolean stopping;
  private boolean requested;
  private volatile boolean closed;
  private volatile @Nullable Generation generation;

  /** What is acknowledged while no generation is in place. */
  private volatile long floor = NOTHING;

  private volatile long committed = NOTHING;
  private volatile Runnable onAcknowledged = () -> {};

  /** Make it before the node runs any command. */
  public Storage(Workers workers, Disk disk, Member self, Durability level) {
    this.workers = workers;
    this.engine = workers.all().getFirst().engine();
    this.log = engine.log();
    this.disk = disk;
    this.saver = new Saver(workers, disk);
    this.health = new DiskHealth(disk);
    this.levels = new LevelKeeper(this, log, level);
    this.schedule = new SaveSchedule(this, saver, health);
    this.provenance =
        new Provenance(SnapshotLabel.STANDALONE, List.of(), self, disk.bootId(), keepsLog());
    if (keepsLog()) {
      log.await(this);
    }
  }

  /** One thread, which exists only while it has work. */
  static ExecutorService onDemand(String name) {
    return new ThreadPoolExecutor(
        0,
        1,
        5,
        SECONDS,
        new LinkedBlockingQueue<>(),
        Thread.ofPlatform().name(name).daemon().factory());
  }

  /** The sink must not wait, nor call back on the same thread. */
  public void reportTo(Consumer<DiskEvent> machine) {
    health.reportTo(machine);
  }

  /** Runs whenever {@link #acknowledged} or {@link #flushed} may have risen. */
  public void onAcknowledged(Runnable listener) {
    onAcknowledged = listener;
  }

  @Override
  public long acknowledged() {
    if (!levels.isAwaited()) {
      return Long.MAX_VALUE;
    }
    Generation current = installed();
    return current == null ? floor : current.flusher().acknowledged();
  }

  /** The offset up to which the log would survive a power cut, or -1. */
  public long flushed() {
    Generation current = installed();
    return current == null ? NOTHING : current.flusher().flushed();
  }

  /** Has the log flushed without the usual delay, and wakes this link after each flush. */
  public void awaitFlush(Session.Link link) {
    waiters.add(link);
    Generation current = generation;
    if (current != null) {
      current.flusher().hurry();
    }
  }

  public void stopAwaitingFlush(Session.Link link) {
    waiters.remove(link);
  }

  public Durability level() {
    return levels.level();
  }

  public boolean keepsLog() {
    return levels.keepsLog();
  }

  /** The lowest offset that {@link #readFrom} can give, or {@code Long.MAX_VALUE}. */
  public long readableFrom() {
    Generation current = installed();
    return current == null ? Long.MAX_VALUE : current.snapshotOffset();
  }

  /** Null if there is no log on disk. {@code onReady} runs whenever the archive has more. */
  public @Nullable LogArchive readFrom(long offset, Runnable onReady) {
    Generation current = installed();
    return current == null ? null : new LogArchive(disk, current, offset, onReady);
  }

  /** For how long the disk has left the oldest of the writes and flushes that matter unanswered. */
  public long waited(long now) {
    Generation current = installed();
    long saving = keepsLog() || levels.isRemoving() ? saver.waited(now) : 0;
    if (current == null) {
      return saving;
    }
    return Math.max(current.writer().waited(now), saving > Saver.LONGEST_SILENCE ? saving : 0);
  }

  /**
   * The store holds whole data, of this label's history. Call it before the log gets a record that
   * the label before it does not cover.
   */
  public synchronized void attach(SnapshotLabel label) {
    if (attached) {
      saver.keepOldFiles(false); // The data that they hold lives on.
    }
    attached = true;
    provenance = provenance.of(label);
    remark();
    beginGenerationIfWanted();
  }

  /** The store is about to differ from the files. Call it before the log is restarted. */
  public synchronized void detach() {
    attached = false;
    endGeneration();
    saver.abandon("the data has been replaced");
    provenance = provenance.after(List.of());
    floor = NOTHING;
    committed = NOTHING;
    reviewLevel();
  }

  /** See {@link io.holdfast.node.cluster.DiskAction.SetDurability}. */
  public synchronized void setDurability(Durability next) {
    levels.ask(next);
  }

  public void setCommitted(long offset) {
    committed = offset;
  }

  public void keepOldFiles() {
    saver.keepOldFiles(true);
  }

  /** Call it several times a second. */
  public synchronized void tick(long now) {
    saver.review(now);
    if (closed || stopping) {
      return;
    }
    levels.retryRemoval(now);
    if (keepsLog()) {
      schedule.tick(now);
    }
  }

  /** A stop has been refused, and the node goes on: in a cluster, under a new incarnation. */
  public synchronized void resume(Member self, Durability wanted) {
    if (!self.equals(provenance.self())) {
      provenance = provenance.succeededBy(self);
      levels.startAt(wanted);
    }
    setStopping(false);
    if (attached) {
      attach(provenance.label());
    }
  }

  /** Ends all work on the files, without saving. It waits briefly for a disk that is stuck. */
  public void close() {
    Generation last;
    synchronized (this) {
      closed = true;
      last = generation;
      endGeneration();
    }
    try {
      saver.close();
      health.close();
      if (last != null) {
        last.writer().awaitEnd(1000);
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  // What follows is for the other parts of this package.

  Saver saver() {
    return saver;
  }

  DiskHealth health() {
    return health;
  }

  Disk disk() {
    return disk;
  }

  Engine engine() {
    return engine;
  }

  Workers workers() {
    return workers;
  }

  long committed() {
    return committed;
  }

  @Nullable Generation installed() {
    Generation current = generation;
    return current != null && current.isInstalled() ? current : null;
  }

  /** The generation whose files hold every acknowledged write, if there is one. */
  synchronized @Nullable Generation authoritative() {
    return levels.isAwaited() && provenance.named() ? installed() : null;
  }

  boolean isCurrent(Generation candidate) {
    return candidate.equals(generation);
  }

  synchronized boolean isAttached() {
    return attached;
  }

  synchronized long incarnation() {
    return provenance.self().incarnation();
  }

  synchronized boolean wasRequested() {
    return requested;
  }

  /** Whether the marks say that the files hold all that this run acknowledges. */
  synchronized boolean namesRun() {
    return provenance.named();
  }

  synchronized void nameRun() {
    provenance = provenance.naming(true);
    remark();
  }

  /** Starts a save on request, unless one is under way. */
  synchronized @Nullable CompletableFuture<Void> trySave(Supplier<@Nullable SnapshotLabel> label) {
    // It may wait behind the snapshot that begins a generation, which nobody asked for.
    if (saver.snapshots() > (keepsLog() && installed() == null ? 1 : 0)) {
      return null;
    }
    return keepsLog() ? checkpoint(true) : saver.save(new LoneSnapshot(this, engine, label, false));
  }

  /** Sets whether the mark says that the run has stopped, and so whether snapshots may begin. */
  synchronized void setStopping(boolean isStopping) {
    stopping = isStopping;
    remark();
  }

  /** The store is, or is about to be, as these files have it. */
  synchronized void startFrom(SnapshotLabel label, List<Run> earlier, boolean wasRequested) {
    provenance = provenance.of(label).after(earlier);
    requested = wasRequested;
  }

  /** Continues the files' log, which is settled, and whose end the log in memory is at. */
  synchronized Generation continueFiles(StoredFiles files) {
    LogScan scan = files.scan();
    Generation next =
        scan == null
            ? begin(StoredFiles.firstSegment(files.header()), 0)
            : begin(scan.segment(), scan.position());
    next.installed(files.header().label().offset(), files.snapshotBytes());
    return next;
  }

  /** The store has been loaded. */
  synchronized void attachAsLoaded() {
    saver.loaded();
    attached = true;
    beginGenerationIfWanted();
  }

  synchronized void beginGenerationIfWanted() {
    if (generation == null && attached && keepsLog()) {
      checkpoint(false);
    }
  }

  /** The generation that a snapshot begun now belongs to. The caller holds every partition. */
  synchronized @Nullable Generation generationToSave() {
    if (!attached || !keepsLog() || levels.isRemoving() || closed || stopping) {
      return null;
    }
    levels.reviewRecording();
    return generation != null
        ? generation
        : begin(new Segment(Generation.newId(), log.tail(), 0), 0);
  }

  synchronized void installed(Generation saved, long offset, long bytes) {
    boolean isNew = !saved.isInstalled();
    saved.installed(offset, bytes);
    requested = false;
    if (isNew && isCurrent(saved)) {
      health.recoveredFrom(Kind.FAILED);
      reviewLevel();
      announce();
      wakeWaiters();
    }
  }

  synchronized void savedOnRequest() {
    requested = true;
  }

  /** The level is {@code memory}, and nothing waits for the disk any more. */
  synchronized void filesAreGone() {
    requested = false;
    floor = NOTHING;
    provenance = provenance.after(List.of()).naming(false);
    if (!closed) {
      workers.atRest(_ -> reviewRecording());
      announce();
      wakeWaiters();
    }
  }

  /** A write or a flush has failed. Call it on a thread that may wait for the disk. */
  void fail(Generation failed, IOException cause) {
    endBecause(failed, cause);
    if (!closed) { // The files of a generation that has ended count until the next is in place.
      new Directory(disk).markFailed(failed.id());
    }
  }

  /** A new generation's snapshot could not be written. Call it on the saver's thread. */
  void abandon(Generation unfinished, IOException cause) throws IOException {
    endBecause(unfinished, cause);
    new Directory(disk).deleteGeneration(unfinished.id());
  }

  synchronized void endGeneration() {
    Generation ended = generation;
    if (ended != null) {
      ended.writer().close();
      floor = ended.isInstalled() ? ended.flusher().acknowledged() : floor;
      generation = null;
      saver.abandon("the log that it belongs to has ended");
    }
  }

  private synchronized void endBecause(Generation failed, IOException cause) {
    if (isCurrent(failed)) {
      endGeneration();
      health.failed(String.valueOf(cause.getMessage()));
    }
  }

  private Generation begin(Segment segment, long position) {
    Reports reports = new Reports();
    Generation next =
        new Generation(
            segment.generation(), new LogWriter(disk, log, segment, position, mark(), reports));
    reports.source = next;
    generation = next;
    next.writer().start();
    return next;
  }

  synchronized CompletableFuture<Void> checkpoint(boolean onRequest) {
    return closed
        ? CompletableFuture.failedFuture(new IOException("the node is stopping"))
        : saver.save(new Checkpoint(this, engine, onRequest));
  }

  synchronized void submit(Saver.Job job) {
    if (!closed) {
      saver.submit(job);
    }
  }

  private Mark mark() {
    Ending running = level() == Durability.FLUSH ? Ending.FLUSHING : Ending.WRITING;
    return provenance.mark(stopping ? Ending.STOPPED : running);
  }

  synchronized void remark() {
    Generation current = generation;
    if (current != null && !mark().equals(current.writer().mark())) {
      current.writer().setMark(mark());
    }
  }

  private synchronized void reviewLevel() {
    levels.review();
  }

  private synchronized void reviewRecording() {
    levels.reviewRecording();
  }

  private void wakeWaiters() {
    waiters.forEach(Session.Link::wake);
  }

  private void announce() {
    workers.committedMore();
    onAcknowledged.run();
  }

  /** What one generation's threads have to say. */
  private final class Reports implements LogWriter.Listener {
    @SuppressWarnings("NullAway.Init") // Set before the threads start.
    private Generation source;

    @Override
    public void acknowledged() {
      announce();
    }

    @Override
    public void flushed(long nanos) {
      health.flushed(nanos);
      wakeWaiters();
      reviewLevel();
    }

    @Override
    public void full(IOException cause) {
      health.outOfSpace(cause);
    }

    @Override
    public void failed(IOException cause) {
      fail(source, cause);
    }

    @Override
    public void diverged() {
      synchronized (Storage.this) {
        if (isCurrent(source)) {
          endGeneration();
          checkpoint(false);
        }
      }
    }
  }
}
