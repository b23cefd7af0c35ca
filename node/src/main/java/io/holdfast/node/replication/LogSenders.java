package io.holdfast.node.replication;

import io.holdfast.node.disk.Storage;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.log.Acknowledger;
import io.holdfast.node.log.LogCursor;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.server.BackgroundTask;
import io.holdfast.node.server.Worker;
import io.holdfast.node.server.Workers;
import io.holdfast.node.session.Session;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A master's links, all on its first worker. They are pumped once a round, so a batch of writes
 * costs each replica one send.
 */
public final class LogSenders implements BackgroundTask {
  private static final long TICK_MILLIS = 100;
  private static final int TICKS_PER_SECOND = 10;

  private final Workers workers;
  private final Worker worker;
  private final Engine engine;
  private final ReplicationLog log;
  private final Storage storage;
  private final LogCursor cursor;
  private final Set<Session.Link> waiters = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean woken = new AtomicBoolean();
  private final AtomicLong fullSyncs = new AtomicLong();
  private final AtomicLong resumptions = new AtomicLong();
  private volatile LogSender[] all = {};
  private volatile @Nullable Acknowledger replicas;
  private long ticks;

  @SuppressWarnings("FutureReturnValueIgnored") // The tick ends with the worker.
  public LogSenders(Workers workers, Storage storage) {
    this.workers = workers;
    this.worker = workers.all().getFirst();
    this.engine = worker.engine();
    this.log = engine.log();
    this.storage = storage;
    this.cursor = log.open("replicas");
    protectLog();
    worker.add(this);
    workers.all().stream().skip(1).forEach(other -> other.add(new Doorbell()));
    worker.loop().scheduleWithFixedDelay(this::tick, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
  }

  Worker worker() {
    return worker;
  }

  public ReplicationLog log() {
    return log;
  }

  Storage storage() {
    return storage;
  }

  /** The lowest offset from which a replica can resume, out of memory or off the disk. */
  public long resumableFrom() {
    return Math.max(log.cutOffBefore(), Math.min(log.start(), storage.readableFrom()));
  }

  /** How many links have begun with a full sync. */
  public long fullSyncs() {
    return fullSyncs.get();
  }

  public long resumptions() {
    return resumptions.get();
  }

  public void add(LogSender sender, boolean fullSync) {
    (fullSync ? fullSyncs : resumptions).incrementAndGet();
    all = Stream.concat(Arrays.stream(all), Stream.of(sender)).toArray(LogSender[]::new);
    protectLog();
    sender.sendClock();
  }

  public void remove(LogSender sender) {
    sender.close();
    all = Arrays.stream(all).filter(other -> !other.equals(sender)).toArray(LogSender[]::new);
    applyMemoryCaps();
  }

  public void closeAll() {
    Arrays.stream(all).forEach(this::remove);
  }

  @Override
  public Next run(Executor executor) {
    woken.set(false);
    Next next = Next.IDLE;
    for (LogSender sender : all) {
      if (!sender.pump(executor)) {
        next = next == Next.NOW ? next : Next.SOON;
      } else if (sender.hasMore()) {
        next = Next.NOW;
      }
    }
    protectLog();
    return next;
  }

  @Override
  public void shipLog(Executor executor) {
    if (run(executor) != Next.IDLE) {
      worker.wake();
    }
  }

  /** Sets what a master's replies wait for, or with null ends that. Call it on any worker. */
  public synchronized void awaitReplicas(@Nullable Acknowledger next) {
    if (next != null) {
      log.await(next);
    }
    if (replicas != null) {
      log.stopAwaiting(replicas);
    }
    replicas = next;
    if (worker.loop().inEventLoop()) {
      protectLog();
    }
  }

  /** Whether writers are paused for some replica. */
  boolean holdWritersUp() {
    return log.isHeldUpBy(cursor);
  }

  /** Keeps what any replica that matters still lacks, connected or not, and paces writers. */
  void protectLog() {
    Acknowledger awaited = replicas;
    long from = awaited == null ? LogCursor.NOWHERE : Math.max(0, awaited.acknowledged());
    long writeLimit = Throttle.NONE;
    for (LogSender sender : all) {
      from = Math.min(from, sender.needsLogFrom());
      writeLimit = Math.min(writeLimit, sender.writeLimit());
    }
    cursor.keepFrom(from);
    cursor.pauseWritersAfter(
        from == LogCursor.NOWHERE ? writeLimit : Math.min(writeLimit, from + log.budget() / 2));
  }

  void applyMemoryCaps() {
    engine
        .store()
        .capAt(Arrays.stream(all).mapToLong(LogSender::memoryCap).min().orElse(Long.MAX_VALUE));
  }

  void acknowledged(boolean committedMore) {
    if (committedMore) {
      workers.committedMore();
    }
    if (!waiters.isEmpty()) {
      waiters.forEach(Session.Link::wake);
    }
  }

  /** How many replicas have applied the log up to this offset. Any thread may ask. */
  public int countAt(long offset) {
    int count = 0;
    for (LogSender sender : all) {
      count += sender.acknowledged() >= offset ? 1 : 0;
    }
    return count;
  }

  /** How many have flushed it up to there. */
  public int countFlushedAt(long offset) {
    return (int) Arrays.stream(all).filter(sender -> sender.flushed() >= offset).count();
  }

  /** The links to wake at every acknowledgement. */
  public Set<Session.Link> waiters() {
    return waiters;
  }

  private void tick() {
    long now = System.nanoTime();
    Arrays.stream(all).forEach(sender -> sender.review(now));
    applyMemoryCaps();
    if (++ticks % TICKS_PER_SECOND == 0) {
      Arrays.stream(all).forEach(LogSender::sendClock);
      log.trim();
    }
  }

  /** Wakes the first worker when another has added to the log. */
  private final class Doorbell implements BackgroundTask {
    private long rungFor;

    @Override
    public void shipLog(Executor executor) {
      run(executor);
    }

    @Override
    public Next run(Executor executor) {
      long tail = log.tail();
      if (tail != rungFor) {
        rungFor = tail;
        if (woken.compareAndSet(false, true)) {
          worker.wake();
        }
      }
      return Next.IDLE;
    }
  }
}
