package io.holdfast.node.server;

import io.holdfast.node.cluster.Recall;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.protocol.Transport;
import io.netty.channel.Channel;
import io.netty.channel.EventLoop;
import io.netty.channel.ManualIoEventLoop;
import io.netty.util.concurrent.FastThreadLocalThread;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * A data thread. It polls its connections, runs their requests and writes the replies, with no
 * hand-off; then does its {@link BackgroundTask tasks}; and goes round again.
 *
 * <p>The worker owns the loop and calls Netty, rather than the other way about. So commands run
 * outside Netty's dispatch, and a long one can {@link #breathe}: go round once from where it is.
 * That keeps BUSY, SCRIPT KILL and replication working even with a single thread.
 */
public final class Worker {
  private static final long TICK_MILLIS = 100;

  /** Several times what the deepest recursion of a script needs. Untouched, it costs nothing. */
  private static final long STACK_BYTES = 16 << 20;

  /** Rounds for which a client behind a lock is retried at once, before a timer takes over. */
  private static final int EAGER_RETRIES = 8;

  final SendBatcher sendBatcher = new SendBatcher();

  private final Workers workers;
  private final Engine engine;
  private final Thread thread;
  private final ManualIoEventLoop loop;
  private final Executor executor;

  /** Serves the others while a command of the first executor breathes. */
  private final Executor relief;

  private final Lookahead lookahead;
  private final Housekeeping housekeeping;
  private final SpareBuffers spareBuffers = new SpareBuffers();
  private final List<BackgroundTask> tasks = new CopyOnWriteArrayList<>();
  private final Set<Connection> connections = new HashSet<>();
  private final Deque<Connection> ready = new ArrayDeque<>();
  private final List<Connection> parked = new ArrayList<>();
  private final List<Connection> holding = new ArrayList<>();

  /** Clients' traffic. Other threads may read slightly old values. */
  long bytesIn;

  long bytesOut;

  private volatile long tickedAt = System.nanoTime();
  private long shipped;
  private boolean contended;
  private int contendedRounds;
  private boolean timerSet;

  /** When the thread will next be woken for a recall, if that is still to come. */
  private long recallTimer = System.nanoTime();

  private boolean wasCrowded;
  private boolean servedClients;
  private volatile boolean isHolding;
  private final AtomicLong laps = new AtomicLong();
  private final AtomicLong rounds = new AtomicLong();

  Worker(Workers workers, Engine engine, int number, int count) {
    this.workers = workers;
    this.engine = engine;
    this.thread = new FastThreadLocalThread(null, this::run, "worker-" + number, STACK_BYTES);
    this.loop = new ManualIoEventLoop(thread, Transport.BEST.ioHandlers());
    this.executor = new Executor(engine, number, this::breathe);
    this.relief = new Executor(engine, number, () -> {});
    this.lookahead = new Lookahead(engine.store());
    this.housekeeping = new Housekeeping(this, number, count);
    tasks.add(
        runner ->
            engine.shardState().popSettler().logReports(runner)
                ? BackgroundTask.Next.IDLE
                : BackgroundTask.Next.SOON);
    tasks.add(housekeeping);
  }

  public Engine engine() {
    return engine;
  }

  public EventLoop loop() {
    return loop;
  }

  /** Any thread may call this. */
  public void add(BackgroundTask task) {
    tasks.add(task);
    loop.wakeup();
  }

  public void remove(BackgroundTask task) {
    tasks.remove(task);
  }

  /** Makes the worker go round, so that its tasks run. Any thread may call this. */
  public void wake() {
    loop.execute(() -> {});
  }

  /** Rises at least every tick, unless the thread is inside one long job. */
  public long rounds() {
    return rounds.get();
  }

  /** Odd during a round. Unlike {@link #rounds}, it stands still while a command breathes. */
  public long laps() {
    return laps.get();
  }

  /** When the thread last looked after its connections, as it does every tick. */
  public long tickedAt() {
    return tickedAt;
  }

  public long bytesIn() {
    return bytesIn;
  }

  public long bytesOut() {
    return bytesOut;
  }

  public Thread thread() {
    return thread;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The tick ends with the loop.
  private void run() {
    loop.scheduleWithFixedDelay(this::tick, TICK_MILLIS, TICK_MILLIS, TimeUnit.MILLISECONDS);
    boolean more = false;
    while (!loop.isShuttingDown()) {
      loop.run(more ? -1 : 0);
      laps.setRelease(laps.getPlain() + 1);
      more = round(executor);
      laps.setRelease(laps.getPlain() + 1);
    }
    while (!loop.isTerminated()) {
      loop.runNow();
    }
    List.copyOf(connections).forEach(Connection::dispose);
    spareBuffers.close();
    sendBatcher.close();
    lookahead.close();
    executor.close();
    relief.close();
  }

  private void breathe() {
    loop.runNow();
    round(relief);
  }

  /** Returns whether there is more to do at once. */
  private boolean round(Executor runner) {
    rounds.setRelease(rounds.getPlain() + 1);
    servedClients = !ready.isEmpty();
    contended = false;
    // A command that is breathing may be running from one of the lookahead's batches.
    int prepared = runner.equals(executor) ? 0 : Integer.MAX_VALUE;
    for (int left = ready.size(); left > 0 && !ready.isEmpty(); left--, prepared--) {
      if (prepared <= 0 && left > 1) {
        prepared = lookahead.prepare(ready, left);
      }
      Connection connection = ready.remove();
      connection.ready = false;
      connection.serve(runner);
    }
    sendBatcher.flush();
    long tail = engine.log().tail();
    if (tail != shipped) {
      shipped = tail;
      shipLog(runner); // First, since the disk's thread may take this one's processor.
    }
    engine.log().wakeReaders();
    BackgroundTask.Next next = runTasks(runner);
    releaseHeld(runner);
    sendBatcher.flush();
    if (engine.log().tail() != tail) {
      engine.log().wakeReaders();
    }
    boolean crowded = budgets().largeReplies.isSpent();
    if (wasCrowded && !crowded) {
      unpark();
    }
    wasCrowded = crowded;
    contendedRounds = contended ? contendedRounds + 1 : 0;
    if (contended && contendedRounds <= EAGER_RETRIES) {
      retrySoon();
    } else if (contended || next == BackgroundTask.Next.SOON) {
      setTimer();
    }
    return next == BackgroundTask.Next.NOW || !ready.isEmpty();
  }

  @SuppressWarnings("ThreadPriorityCheck") // Only speed depends on what the scheduler does.
  private void retrySoon() {
    Thread.yield(); // The lock's holder may be waiting for this very processor.
    unpark();
  }

  private BackgroundTask.Next runTasks(Executor runner) {
    BackgroundTask.Next soonest = BackgroundTask.Next.IDLE;
    for (BackgroundTask task : tasks) {
      BackgroundTask.Next next = task.run(runner);
      soonest = next.compareTo(soonest) > 0 ? next : soonest;
    }
    return soonest;
  }

  /** If the node dies between a pop's reply and its record, the pop is repeated: so they adjoin. */
  private void shipReceipts(Executor runner) {
    if (!engine.shardState().popSettler().logReports(runner)) {
      wake();
    }
    shipLog(runner);
  }

  private void shipLog(Executor runner) {
    for (BackgroundTask task : tasks) {
      task.shipLog(runner);
    }
  }

  private void releaseHeld(Executor runner) {
    int kept = 0;
    for (int i = 0; i < holding.size(); i++) {
      Connection connection = holding.get(i);
      connection.holding = connection.releaseHeld();
      if (engine.shardState().popSettler().hasReports()) {
        shipReceipts(runner);
      }
      if (connection.holding) {
        holding.set(kept++, connection);
      }
    }
    while (holding.size() > kept) {
      holding.removeLast();
    }
    if (kept == 0 && isHolding) {
      isHolding = false;
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It cannot fail, and is never cancelled.
  private void setTimer() {
    if (!timerSet) {
      timerSet = true;
      Runnable fire =
          () -> {
            timerSet = false;
            unpark();
          };
      loop.schedule(fire, 1, TimeUnit.MILLISECONDS);
    }
  }

  /** Sees to it that held replies are looked at when the lease that a recall waits for runs out. */
  @SuppressWarnings("FutureReturnValueIgnored") // It cannot fail, and is never cancelled.
  void wakeFor(Recall recall) {
    long now = System.nanoTime();
    long due = recall.nextCheck(now);
    if (due == now) {
      setTimer(); // It ended just now, or the reply waits for something else too.
    } else if (recallTimer - now <= 0 || due < recallTimer) {
      recallTimer = due;
      loop.schedule(() -> {}, due - now, TimeUnit.NANOSECONDS);
    }
  }

  /** Runs a task on this thread once a recall is over: at once if there is none. */
  @SuppressWarnings("FutureReturnValueIgnored") // The timer ends with the loop.
  public void after(@Nullable Recall recall, Runnable task) {
    if (recall == null || recall.isOver(System.nanoTime())) {
      task.run();
    } else {
      loop.schedule(() -> after(recall, task), 1, TimeUnit.MILLISECONDS);
    }
  }

  private void tick() {
    long now = System.nanoTime();
    tickedAt = now;
    engine.statistics().tick(now, () -> engine.executors().total(Executor::commands));
    connections.forEach(connection -> connection.check(now));
    housekeeping.start();
    unpark();
  }

  void unpark() {
    for (Connection connection : parked) {
      connection.parked = false;
      schedule(connection);
    }
    parked.clear();
  }

  void start() {
    thread.start();
  }

  void stop() {
    loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).addListener(_ -> {});
  }

  /** Starts serving a channel that is registered with this worker's loop. */
  public void adopt(Channel channel, Protocol protocol, boolean authenticated) {
    Connection connection = new Connection(this, channel, protocol, authenticated);
    connections.add(connection);
    channel.pipeline().addLast(connection);
  }

  void forget(Connection connection) {
    connections.remove(connection);
  }

  void schedule(Connection connection) {
    if (!connection.ready) {
      connection.ready = true;
      ready.add(connection);
    }
  }

  /**
   * Sets a connection aside: for a moment, or else until the serving state changes or the next
   * tick.
   */
  void park(Connection connection, boolean forAMoment) {
    contended |= forAMoment;
    if (!connection.parked) {
      connection.parked = true;
      parked.add(connection);
    }
  }

  /**
   * Whoever raises the commit offset after this wakes the worker; the round's end covers before.
   */
  void watchHeld(Connection connection) {
    if (!connection.holding) {
      connection.holding = true;
      holding.add(connection);
      isHolding = true;
    }
  }

  boolean isHolding() {
    return isHolding;
  }

  void settle() {
    connections.forEach(Connection::settle);
  }

  boolean servedClients() {
    return servedClients;
  }

  SpareBuffers spareBuffers() {
    return spareBuffers;
  }

  public Uploads uploads() {
    return workers.uploads;
  }

  ClientBudgets budgets() {
    return workers.budgets;
  }
}
