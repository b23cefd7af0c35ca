package io.holdfast.node.server;

import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.memory.JavaHeap;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;

/** A node's data threads. Any thread may call these methods. */
public final class Workers implements AutoCloseable {
  final ClientBudgets budgets;
  final Uploads uploads;

  final LongAdder rejectedClients = new LongAdder();

  private final List<Worker> all;
  private final ExclusiveJobs exclusive;
  private final AtomicInteger next = new AtomicInteger();

  /** {@code onCrash} hears of anything that kills a thread; the node cannot go on after that. */
  public Workers(Engine engine, int count, Thread.UncaughtExceptionHandler onCrash) {
    budgets = ClientBudgets.beside(engine.store().pool().limit());
    uploads = new Uploads(engine.store(), this::servingStateChanged);
    all = IntStream.range(0, count).mapToObj(i -> new Worker(this, engine, i, count)).toList();
    exclusive = new ExclusiveJobs(all.getFirst());
    all.getFirst().add(exclusive);
    for (Worker worker : all) {
      worker.thread().setUncaughtExceptionHandler(onCrash);
      worker.start();
    }
    trimHeapWhenDue();
    watchOverCaches(engine);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The timer ends with the loop.
  private void watchOverCaches(Engine engine) {
    engine.tracking().onAcknowledged(this::committedMore);
    Runnable tick =
        () -> engine.tracking().tick(System.nanoTime(), engine.admission().servingState());
    all.getFirst().loop().scheduleWithFixedDelay(tick, 0, 100, TimeUnit.MILLISECONDS);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The timer ends with the loop.
  private void trimHeapWhenDue() {
    all.getFirst().loop().scheduleWithFixedDelay(new JavaHeap()::trimIfDue, 2, 2, TimeUnit.SECONDS);
  }

  public List<Worker> all() {
    return all;
  }

  public long total(ToLongFunction<Worker> count) {
    return all.stream().mapToLong(count).sum();
  }

  public long rejectedClients() {
    return rejectedClients.sum();
  }

  public Worker next() {
    return all.get(Math.floorMod(next.getAndIncrement(), all.size()));
  }

  /** Lets commands and replies that were waiting for a role or a lease try again. */
  public void servingStateChanged() {
    all.forEach(worker -> worker.loop().execute(worker::unpark));
  }

  /** Sends the held replies that the commit offset has reached. */
  public void committedMore() {
    for (int i = 0; i < all.size(); i++) {
      Worker worker = all.get(i);
      if (worker.isHolding() && !worker.loop().inEventLoop()) {
        worker.wake();
      }
    }
  }

  /**
   * Ends a term as master: sends what has committed, and closes clients that wait for more. {@code
   * then} runs when every worker has done so.
   */
  public void settle(Runnable then) {
    AtomicInteger left = new AtomicInteger(all.size());
    for (Worker worker : all) {
      worker
          .loop()
          .execute(
              () -> {
                worker.settle();
                if (left.decrementAndGet() == 0) {
                  then.run();
                }
              });
    }
  }

  /**
   * Runs a job on the first worker, between commands, holding every partition. Jobs run in the
   * order they were given.
   */
  public void atRest(Consumer<Executor> job) {
    exclusive.submit(job);
  }

  /** Like {@link #atRest}, for a job with a result. */
  public <T> CompletableFuture<T> exclusively(Function<Executor, T> job) {
    CompletableFuture<T> result = new CompletableFuture<>();
    atRest(executor -> result.complete(job.apply(executor)));
    return result;
  }

  @Override
  public void close() {
    all.forEach(Worker::stop);
    for (Worker worker : all) {
      try {
        worker.thread().join();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
