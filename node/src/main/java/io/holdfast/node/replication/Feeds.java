package io.holdfast.node.replication;

import io.holdfast.node.command.Engine;
import io.holdfast.node.command.Executor;
import io.holdfast.node.command.Session;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.server.Chore;
import io.holdfast.node.server.Worker;
import io.holdfast.node.server.Workers;
import java.util.Arrays;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;

/**
 * A master's streams, all on its first worker. They are pumped once a round, so a batch of writes
 * costs each replica one send.
 */
final class Feeds implements Chore {
  private static final long TICK_MILLIS = 100;
  private static final int TICKS_PER_SECOND = 10;

  private final Workers workers;
  private final Worker worker;
  private final Engine engine;
  private final ReplicationLog log;
  private final Set<Session.Link> waiters = ConcurrentHashMap.newKeySet();
  private final AtomicBoolean woken = new AtomicBoolean();
  private final AtomicLong fullSyncs = new AtomicLong();
  private final AtomicLong resumptions = new AtomicLong();
  private volatile Feed[] all = {};
  private long ticks;

  @SuppressWarnings("FutureReturnValueIgnored") // The tick ends with the worker.
  Feeds(Workers workers, ReplicationLog log) {
    this.workers = workers;
    this.worker = workers.all().getFirst();
    this.engine = worker.engine();
    this.log = log;
    worker.add(this);
    workers.all().stream().skip(1).forEach(other -> other.add(new Doorbell()));
    worker.loop().scheduleWithFixedDelay(this::tick, 0, TICK_MILLIS, TimeUnit.MILLISECONDS);
  }

  Worker worker() {
    return worker;
  }

  ReplicationLog log() {
    return log;
  }

  /** How many streams have begun with a full sync. */
  long fullSyncs() {
    return fullSyncs.get();
  }

  long resumptions() {
    return resumptions.get();
  }

  void add(Feed feed, boolean fullSync) {
    (fullSync ? fullSyncs : resumptions).incrementAndGet();
    all = Stream.concat(Arrays.stream(all), Stream.of(feed)).toArray(Feed[]::new);
    protectLog();
    feed.sendClock();
  }

  void remove(Feed feed) {
    feed.close();
    all = Arrays.stream(all).filter(other -> !other.equals(feed)).toArray(Feed[]::new);
    applyMemoryCaps();
  }

  void closeAll() {
    Arrays.stream(all).forEach(this::remove);
  }

  @Override
  public Next run(Executor executor) {
    woken.set(false);
    Next next = Next.IDLE;
    for (Feed feed : all) {
      if (!feed.pump(executor)) {
        next = next == Next.NOW ? next : Next.SOON;
      } else if (feed.hasMore()) {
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

  /** Keeps what any replica that matters still lacks, connected or not, and paces writers. */
  void protectLog() {
    long from = engine.committed();
    long writeLimit = Throttle.NONE;
    for (Feed feed : all) {
      from = Math.min(from, feed.needsLogFrom());
      writeLimit = Math.min(writeLimit, feed.writeLimit());
    }
    log.keepFrom(from, writeLimit);
  }

  void applyMemoryCaps() {
    engine
        .store()
        .capAt(Arrays.stream(all).mapToLong(Feed::memoryCap).min().orElse(Long.MAX_VALUE));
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
  int countAt(long offset) {
    int count = 0;
    for (Feed feed : all) {
      count += feed.acknowledged() >= offset ? 1 : 0;
    }
    return count;
  }

  /** The links to wake at every acknowledgement. */
  Set<Session.Link> waiters() {
    return waiters;
  }

  private void tick() {
    long now = System.nanoTime();
    Arrays.stream(all).forEach(feed -> feed.review(now));
    applyMemoryCaps();
    if (++ticks % TICKS_PER_SECOND == 0) {
      Arrays.stream(all).forEach(Feed::sendClock);
      log.trim();
    }
  }

  /** Wakes the first worker when another has added to the log. */
  private final class Doorbell implements Chore {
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
