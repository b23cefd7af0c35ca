package io.holdfast.client;

import io.holdfast.protocol.link.Backoff;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A lock that is held across all processes, until it is closed. The client renews it meanwhile.
 *
 * <pre>{@code
 * try (FencedLock lock = client.lock("lock:report", Duration.ofSeconds(30))) {
 *   storage.write(report, lock.token());
 * }
 * }</pre>
 *
 * <p>It is granted only once every in-sync replica knows, so it stays exclusive through a failover.
 * Yet any lock can be lost: its holder may pause for longer than the lease, or a full cache may
 * evict it. What it protects should therefore refuse a {@link #token} lower than one it has seen.
 *
 * <p>It is not reentrant, and any thread may close it.
 */
public final class FencedLock implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(FencedLock.class);
  private static final Duration SHORTEST_LEASE = Duration.ofMillis(100);
  private static final Duration LONGEST_LEASE = Duration.ofDays(1);

  private final Threads threads;
  private final FillLease lease;
  private final AtomicBoolean closed = new AtomicBoolean();

  private FencedLock(Threads threads, FillLease lease) {
    this.threads = threads;
    this.lease = lease;
  }

  /** Returns null if another holds the lock for all of {@code waitNanos}. */
  static @Nullable FencedLock acquire(
      HoldfastClient<?> client, String key, Duration term, long waitNanos) {
    if (term.compareTo(SHORTEST_LEASE) < 0 || term.compareTo(LONGEST_LEASE) > 0) {
      throw new IllegalArgumentException("a lock's lease must be from 100 ms to a day");
    }
    Threads threads = client.engine().threads;
    threads.checkMayBlock();
    long start = System.nanoTime();
    try {
      for (int polls = 0; ; polls++) {
        FillLease.Verdict verdict = await(FillLease.ask(client, key, term), client, key, term);
        if (verdict.token() != null) {
          return new FencedLock(threads, new FillLease(client, key, term, verdict));
        } else if (verdict.value() != null) {
          throw new IllegalStateException("the key of the lock " + key + " holds a value");
        }
        long left = waitNanos - (System.nanoTime() - start);
        if (left <= 0) {
          return null;
        }
        TimeUnit.NANOSECONDS.sleep(Math.min(Backoff.nanos(polls), left));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UnavailableException("interrupted while waiting for the lock " + key, e);
    }
  }

  /** A lock that is granted after its caller has been interrupted is given back. */
  @SuppressWarnings("FutureReturnValueIgnored") // If that fails, the lease runs out.
  private static FillLease.Verdict await(
      CompletableFuture<FillLease.Verdict> asked,
      HoldfastClient<?> client,
      String key,
      Duration term)
      throws InterruptedException {
    try {
      return asked.get();
    } catch (ExecutionException e) {
      throw Call.rethrown(e);
    } catch (InterruptedException e) {
      asked.thenAccept(
          verdict -> {
            if (verdict.token() != null) {
              new FillLease(client, key, term, verdict).release();
            }
          });
      throw e;
    }
  }

  /** Returns a number that is greater than that of every earlier holder of this lock. */
  public long token() {
    return Long.parseLong(lease.token());
  }

  /**
   * Returns false once the lock is closed or known to be lost, and while no renewal has come
   * through for the length of the lease. It asks no server.
   */
  public boolean isHeld() {
    return lease.isValid();
  }

  /** Releases the lock, unless another has it by now. If that fails, the lease runs out. */
  @Override
  public void close() {
    if (closed.compareAndSet(false, true)) {
      CompletableFuture<?> released =
          lease
              .release()
              .exceptionally(
                  failure -> {
                    LOG.warn("A lock was not released: {}", failure.getMessage());
                    return false;
                  });
      if (!threads.io().inEventLoop()) {
        released.join();
      }
    }
  }
}
