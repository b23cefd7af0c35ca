package io.holdfast.chaos.sim;

import io.holdfast.chaos.sim.Disk.Frame;
import io.holdfast.node.cluster.DiskAction;
import io.holdfast.node.cluster.DiskEvent;
import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.cluster.StoredCopy;
import io.holdfast.node.cluster.StoredCopy.Ending;
import io.holdfast.protocol.cluster.DiskFault;
import io.holdfast.protocol.cluster.Durability;
import io.holdfast.protocol.cluster.History;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;

/**
 * One process's use of its {@link Disk}, as {@link DiskAction} and {@link DiskEvent} describe it.
 */
final class Storage {
  private static final long IDLE = Long.MAX_VALUE;
  private static final long RETRY = Timeline.millis(20);
  private static final long LONGEST_UNFLUSHED = Timeline.millis(200);
  private static final int RECORDS_BETWEEN_SNAPSHOTS = 30;

  private final SimNode node;
  private final Timeline time;
  private final Disk disk;
  private final Store store;
  private final Deque<Frame> unwritten = new ArrayDeque<>();
  private final Deque<Durability> changes = new ArrayDeque<>();

  /** What the files would say if they were up to date. */
  private Frame latest;

  /** Acknowledgements wait for the disk. */
  private boolean waitedFor;

  private boolean flushesEachWrite;
  private Ending ending;

  /** The files continue with what is appended. Otherwise only new ones will do. */
  private boolean attached;

  /** The store holds data that new files can be made of. */
  private boolean whole;

  /** The change of level that is under way ends once this is flushed. */
  private Frame mark;

  private DiskFault.Kind fault;
  private boolean spoilt;
  private boolean keepsOldFiles;
  private boolean replacing;
  private boolean flushDue;
  private long writingSince = IDLE;
  private long flushingSince = IDLE;
  private long unflushedSince = IDLE;
  private long acknowledged = -1;
  private boolean ended;

  /** How many of the changes no living machine has asked for. */
  private int unasked;

  Storage(SimNode node, Disk disk, Store store) {
    this.node = node;
    this.disk = disk;
    this.store = store;
    time = node.time;
  }

  /**
   * Marks this run and starts to load. Returns what the files say, or null if they hold nothing.
   */
  StoredCopy open(Durability level) {
    waitedFor = level != Durability.MEMORY;
    flushesEachWrite = level == Durability.FLUSH;
    ending = flushesEachWrite ? Ending.FLUSHING : Ending.WRITING;
    Frame found = disk.readable().isEmpty() ? Frame.NOTHING : disk.readable().getLast();
    boolean exact = !found.runs().isEmpty() || !found.label().standsFor().isEmpty();
    latest = exact ? found : found.in("", "", History.EMPTY);
    if (disk.isDamaged()) {
      latest =
          new Frame(
              null,
              found.contents(),
              new SnapshotLabel(
                  found.label().clusterId(),
                  found.label().shard(),
                  found.label().history(),
                  found.offset(),
                  List.of()),
              List.of(),
              found.time());
      found = latest;
    } else if (waitedFor) {
      attached = true;
      latest = latest.with(run(ending));
      disk.write(latest);
      disk.flushUpTo(latest);
      acknowledged = latest.offset();
    }
    if (found.isBlank() && !disk.isDamaged()) {
      whole = true;
      return null;
    }
    load();
    return new StoredCopy(
        found.label(), found.runs(), disk.bootId(), (time.now() - found.time()) / 1_000_000);
  }

  void perform(DiskAction action) {
    switch (action) {
      case DiskAction.SetDurability(Durability level) -> {
        flushesEachWrite |= level == Durability.FLUSH;
        changes.add(level);
        if (changes.size() == 1) {
          beginChange();
        }
      }
      case DiskAction.Committed(long offset) -> {
        if (attached && disk.isSound() && offset > disk.floor() + RECORDS_BETWEEN_SNAPSHOTS) {
          disk.compact(offset);
        }
      }
      case DiskAction.CutBack(long offset) -> after(0, this::isQuiet, () -> cutBack(offset));
      case DiskAction.KeepOldFiles _ -> keepsOldFiles = true;
    }
  }

  /** How far the node may acknowledge. */
  long stored() {
    if (!waitedFor) {
      return Long.MAX_VALUE;
    }
    if (attached) {
      if (flushesEachWrite && node.cluster.sabotage != Sabotage.FLUSH) {
        acknowledged = disk.flushed().offset();
      } else if (time.now() - unflushedSince <= LONGEST_UNFLUSHED) {
        acknowledged = disk.written().offset();
      }
    }
    return acknowledged;
  }

  long diskWait() {
    return Math.max(0, time.now() - Math.min(writingSince, flushingSince));
  }

  /** Whether a restart on the same boot would find all that the node has acknowledged. */
  boolean keepsLog() {
    return attached && !disk.written().isBlank();
  }

  /** Whether a restart would find this run's log, whole or not. */
  boolean namesThisRun() {
    return (attached || spoilt || fault == DiskFault.Kind.FAILED)
        && !disk.isEmpty()
        && !disk.written().isBlank()
        && disk.written().runs().stream().anyMatch(run -> run.member().equals(node.member()));
  }

  void appended(UnaryOperator<Contents> record) {
    queue(latest.then(record, store.contents(), time.now()));
  }

  /** The records that follow belong to this history. */
  void follow(String clusterId, History history) {
    keepsOldFiles &= !attached;
    queue(latest.in(clusterId, node.shard, history));
    replaceIfNeeded();
  }

  /**
   * The store has been emptied, or filled by a full sync. The old files stay until new ones exist.
   */
  void reloaded(boolean isWhole) {
    detach();
    acknowledged = -1;
    whole = isWhole;
    spoilt = false;
    SnapshotLabel before = latest.label();
    latest =
        new Frame(
            null,
            store.contents(),
            new SnapshotLabel(
                before.clusterId(), before.shard(), before.history(), store.tail(), List.of()),
            List.of(),
            time.now());
    replaceIfNeeded();
  }

  /** A record has failed half-way, so the files are not continued. */
  void spoil() {
    detach();
    acknowledged = -1;
    whole = false;
    spoilt = true;
  }

  /** Damaged files are left alone until the node has a place in the shard's history again. */
  void lead(String clusterId, History history) {
    whole = true;
    spoilt = false;
    follow(clusterId, history);
  }

  /** Notices a disk that has filled, or has room again. */
  void poll() {
    if (fault == null && disk.isFull() && (waitedFor || !changes.isEmpty())) {
      faulted(DiskFault.Kind.FULL);
    } else if (fault != null
        && disk.isSound()
        && (fault == DiskFault.Kind.FULL || !whole || !waitedFor)) {
      recovered();
    }
  }

  /** A snapshot alone, as under {@code memory}. Returns whether it could be written. */
  boolean save(SnapshotLabel label) {
    if (disk.isSound()) {
      replaceFiles(new Frame(null, store.contents(), label, List.of(), time.now()));
    }
    return disk.isSound();
  }

  /** Tells a new machine of this process what the one before it knew. */
  void introduce(Durability level) {
    node.raise(new DiskEvent.Loaded(store.contents().layout()));
    if (fault != null) {
      faulted(fault);
    }
    if (isWaitedFor() || level != Durability.MEMORY) {
      perform(new DiskAction.SetDurability(level));
    }
    unasked = changes.size();
  }

  boolean isFlushed() {
    return attached && unwritten.isEmpty() && disk.flushed().equals(disk.written());
  }

  boolean isWaitedFor() {
    return waitedFor || !changes.isEmpty();
  }

  /** Ends the log in good order, if the disk allows. */
  void close() {
    if (attached && disk.isSound()) {
      unwritten.forEach(disk::write);
      disk.write(latest.with(run(Ending.STOPPED)));
      disk.flushUpTo(disk.written());
    }
  }

  void end() {
    ended = true;
  }

  private void load() {
    whole = false;
    long duration = time.between(node.cluster.loadMillis / 2, node.cluster.loadMillis);
    after(duration / 2, () -> true, () -> node.raise(new DiskEvent.Loading(50)));
    after(duration, () -> true, this::loaded);
  }

  private void loaded() {
    List<Frame> frames = disk.readable();
    store.load(
        frames.isEmpty() ? Contents.EMPTY : frames.getFirst().contents(),
        frames.isEmpty() ? 0 : disk.floor());
    frames.stream()
        .skip(1)
        .filter(frame -> frame.record() != null)
        .forEach(frame -> store.replay(frame.record()));
    if (disk.isDamaged()) {
      detach();
      acknowledged = -1;
      latest =
          new Frame(
              null,
              store.contents(),
              new SnapshotLabel("", "", History.EMPTY, store.tail(), List.of()),
              List.of(),
              time.now());
      node.raise(new DiskEvent.Damaged("a frame fails its checksum", !frames.isEmpty()));
    } else {
      whole = true;
      node.raise(new DiskEvent.Loaded(store.contents().layout()));
    }
  }

  private void cutBack(long offset) {
    if (!attached || offset < disk.floor()) {
      node.raise(new DiskEvent.CutBackDeclined());
      return;
    }
    node.cluster.cutBacks++;
    disk.cutAt(offset);
    latest = disk.written();
    unflushedSince = IDLE;
    store.load(Contents.EMPTY, 0);
    load();
  }

  private boolean isQuiet() {
    return unwritten.isEmpty() && changes.isEmpty() && !disk.holdsFlushes();
  }

  private void beginChange() {
    Durability level = changes.element();
    if (level == Durability.MEMORY) {
      after(
          flushTime(),
          () -> !disk.holdsFlushes() && !disk.failing,
          () -> {
            detach();
            replaceFiles(null);
            waitedFor = false;
            endChange();
          });
      return;
    }
    ending = level == Durability.FLUSH ? Ending.FLUSHING : Ending.WRITING;
    mark = latest.with(run(ending));
    queue(mark);
    replaceIfNeeded();
  }

  private void endChange() {
    mark = null;
    flushesEachWrite = changes.contains(Durability.FLUSH);
    changes.remove();
    if (unasked > 0) {
      unasked--;
    } else {
      node.raise(new DiskEvent.DurabilitySet());
    }
    node.storedMore();
    if (!changes.isEmpty()) {
      beginChange();
    }
  }

  private void queue(Frame frame) {
    latest = frame;
    if (attached) {
      unwritten.add(frame);
      if (writingSince == IDLE && unwritten.size() == 1) {
        writingSince = time.now();
        after(time.between(0.01, 0.2), () -> !disk.holdsWrites(), this::write);
      }
    }
  }

  private void write() {
    writingSince = IDLE;
    unflushedSince = Math.min(unflushedSince, time.now());
    while (!unwritten.isEmpty() && disk.hasRoom()) {
      disk.write(unwritten.remove());
    }
    if (!unwritten.isEmpty()) {
      after(RETRY, () -> !disk.holdsWrites(), this::write);
    }
    if (!flushesEachWrite || node.cluster.sabotage == Sabotage.FLUSH) {
      node.storedMore();
    }
    flushSoon();
  }

  private void flushSoon() {
    if (node.cluster.sabotage != Sabotage.FLUSH && (flushesEachWrite || mark != null)) {
      flush();
    } else if (!flushDue) {
      flushDue = true;
      after(
          time.between(60, 100),
          () -> true,
          () -> {
            flushDue = false;
            flush();
          });
    }
  }

  @SuppressWarnings("ReferenceEquality") // Two marks may be equal.
  private void flush() {
    if (!attached || flushingSince != IDLE || disk.flushed() == disk.written()) {
      return;
    }
    flushingSince = time.now();
    Frame target = disk.written();
    Frame covered = unwritten.stream().anyMatch(frame -> frame == mark) ? null : mark;
    after(flushTime(), () -> !disk.holdsFlushes(), () -> flushed(target, covered));
  }

  @SuppressWarnings("ReferenceEquality")
  private void flushed(Frame target, Frame covered) {
    long began = flushingSince;
    flushingSince = IDLE;
    if (!attached) {
      return;
    }
    if (disk.failing) {
      fail();
      return;
    }
    disk.flushUpTo(target);
    boolean heldUp = flushesEachWrite || time.now() - unflushedSince > LONGEST_UNFLUSHED;
    unflushedSince = disk.flushed() == disk.written() ? IDLE : began;
    if (covered != null && covered == mark) {
      endChange();
    } else if (heldUp) {
      acknowledged = Math.max(acknowledged, disk.flushed().offset());
      node.storedMore();
    }
    if (disk.flushed() != disk.written()) {
      flushSoon();
    }
  }

  /** The kernel may drop what it could not write, and a second flush would not say so. */
  private void fail() {
    stored();
    node.ledger.losesUnflushedWrites();
    detach();
    disk.loseUnflushed();
    disk.write(disk.written().with(run(Ending.FAILED)));
    faulted(DiskFault.Kind.FAILED);
    replaceIfNeeded();
  }

  private void detach() {
    attached = false;
    unwritten.clear();
    unflushedSince = IDLE;
  }

  private boolean needsNewFiles() {
    return !attached && whole && (waitedFor || mark != null);
  }

  private void replaceIfNeeded() {
    if (needsNewFiles() && !replacing) {
      replacing = true;
      after(
          node.cluster.fullSyncTime() / 4, () -> disk.isSound() || !needsNewFiles(), this::replace);
    }
  }

  private void replace() {
    replacing = false;
    if (needsNewFiles()) {
      latest = latest.with(run(ending));
      replaceFiles(latest);
      attached = true;
      waitedFor = true;
      if (fault != null) {
        recovered();
      }
      if (mark != null) {
        endChange();
      }
      node.storedMore();
    }
  }

  private void replaceFiles(Frame snapshot) {
    if (keepsOldFiles && !disk.isEmpty()) {
      disk.keptAside = disk.written().contents();
    }
    keepsOldFiles = false;
    disk.replaceWith(snapshot);
  }

  private void faulted(DiskFault.Kind kind) {
    fault = kind;
    node.raise(new DiskEvent.Faulted(new DiskFault(kind, "simulated")));
  }

  private void recovered() {
    fault = null;
    node.raise(new DiskEvent.Recovered());
  }

  private StoredCopy.Run run(Ending how) {
    return new StoredCopy.Run(node.member(), disk.bootId(), how);
  }

  private long flushTime() {
    return time.between(0.3, 5);
  }

  private void after(long delay, BooleanSupplier possible, Runnable work) {
    time.after(
        delay,
        () -> {
          if (ended) {
            return;
          }
          if (possible.getAsBoolean()) {
            work.run();
          } else {
            after(RETRY, possible, work);
          }
        });
  }
}
