package io.holdfast.client;

import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Calls listeners in order on a thread of their own, so that they may block and use the client. */
final class Deliveries {
  private static final Logger LOG = LoggerFactory.getLogger(Deliveries.class);
  private static final long MAX_BYTES = 32 << 20;
  private static final int OVERHEAD_BYTES = 200;

  private final AtomicLong queuedBytes = new AtomicLong();
  private final ExecutorService thread;

  Deliveries(String job) {
    thread =
        new ThreadPoolExecutor(
            0,
            1,
            1,
            TimeUnit.MINUTES,
            new LinkedBlockingQueue<>(),
            Threads.named(job),
            new ThreadPoolExecutor.DiscardPolicy());
  }

  /** Queues an item for whoever is listening when its turn comes. Returns false if it is full. */
  <T> boolean offer(List<Consumer<T>> listeners, T item, int bytes) {
    if (queuedBytes.get() >= MAX_BYTES) {
      return false;
    }
    long weight = (long) bytes + OVERHEAD_BYTES;
    queuedBytes.addAndGet(weight);
    thread.execute(
        () -> {
          queuedBytes.addAndGet(-weight);
          listeners.forEach(listener -> deliver(listener, item));
        });
    return true;
  }

  private static <T> void deliver(Consumer<T> listener, T item) {
    try {
      listener.accept(item);
    } catch (RuntimeException e) {
      LOG.warn("A listener threw an exception", e);
    }
  }

  void close() {
    thread.shutdown();
  }
}
