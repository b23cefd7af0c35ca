package io.holdfast.client;

import static java.util.Objects.requireNonNull;

import io.holdfast.protocol.link.Backoff;
import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One {@link HoldfastClient#getOrLoad}, of one key or many, that missed.
 *
 * <p>Of the callers of one client that miss a key, one asks the node for the lease and the rest
 * wait for that caller. They then read the key for themselves instead of sharing its value, which
 * may be older than an invalidation that they have seen. The lease is short and is renewed while
 * the loader runs, so a slow loader keeps it and a dead one soon loses it.
 *
 * <p>It goes in rounds: ask for leases, load the keys that were won, wait, and read what others
 * were loading. No lease is held during the wait, so callers with overlapping keys cannot deadlock.
 * The steps run one at a time on an executor, which for a blocking caller is its own thread.
 */
final class CacheAside<V> {
  private static final Logger LOG = LoggerFactory.getLogger(CacheAside.class);
  private static final Duration TERM = Duration.ofSeconds(3);

  private final HoldfastClient<V> client;
  private final Duration ttl;
  private final Function<Set<String>, ? extends CompletionStage<Map<String, V>>> loader;
  private final Set<String> missing = new LinkedHashSet<>();
  private final Map<String, V> found = new HashMap<>();

  /** The keys for which this caller speaks to the node, each with what the others wait on. */
  private final Map<String, CompletableFuture<Boolean>> turns = new LinkedHashMap<>();

  private final Map<String, FillLease> leases = new LinkedHashMap<>();
  private final CompletableFuture<Map<String, V>> result = new CompletableFuture<>();
  private Executor steps;
  private int polls;

  /** It is put off by the time that this caller's own loader takes. */
  private long deadline;

  CacheAside(
      HoldfastClient<V> client,
      Duration ttl,
      Function<Set<String>, ? extends CompletionStage<Map<String, V>>> loader) {
    this.client = client;
    this.ttl = ttl;
    this.loader = loader;
    this.deadline = System.nanoTime() + client.timeoutNanos();
    this.steps = client.engine().threads::inBackground;
  }

  /** Obtains keys that were missing, and completes with those that have a value. */
  CompletableFuture<Map<String, V>> start(Collection<String> keys) {
    missing.addAll(keys);
    after(List.of(), this::contend);
    return result;
  }

  /** Does the same, with every step and so the loader on this thread. */
  Map<String, V> await(Collection<String> keys) {
    client.engine().threads.checkMayBlock();
    BlockingQueue<Runnable> due = new LinkedBlockingQueue<>();
    steps = due::add;
    try {
      for (Future<?> outcome = start(keys); !outcome.isDone(); ) {
        due.take().run();
      }
      return result.get();
    } catch (ExecutionException e) {
      if (e.getCause() instanceof Error error) {
        throw error;
      }
      throw Call.rethrown(e);
    } catch (InterruptedException e) {
      letGo();
      Thread.currentThread().interrupt();
      if (missing.isEmpty()) {
        return found;
      } // Only the storing of loaded values was left.
      throw new UnavailableException("interrupted while waiting for another caller's load", e);
    }
  }

  /** Runs the next step once these have ended, well or badly. */
  @SuppressWarnings("FutureReturnValueIgnored") // The outcome goes to the result.
  private void after(Collection<? extends CompletableFuture<?>> awaited, Runnable step) {
    all(awaited)
        .whenCompleteAsync(
            (done, ignored) -> {
              try {
                step.run();
              } catch (Throwable e) {
                letGo();
                result.completeExceptionally(
                    e instanceof CompletionException && e.getCause() != null ? e.getCause() : e);
              }
            },
            steps);
  }

  private void contend() {
    if (missing.isEmpty() || result.isCancelled()) {
      letGo();
      result.complete(found);
      return;
    }
    HoldfastClient<V> inTime = client.withTimeout(left());
    Map<String, CompletableFuture<FillLease.Verdict>> asked = new LinkedHashMap<>();
    for (String key : missing) {
      CompletableFuture<Boolean> turn = new CompletableFuture<>();
      if (loads().putIfAbsent(key, turn) == null) {
        turns.put(key, turn);
      }
      if (turns.containsKey(key)) {
        asked.put(key, FillLease.ask(inTime, key, TERM));
      }
    }
    after(asked.values(), () -> load(asked));
  }

  private void load(Map<String, CompletableFuture<FillLease.Verdict>> asked) {
    // First every lease is taken up, so that each is given back if another key has failed.
    asked.forEach(
        (key, verdict) -> {
          if (!verdict.isCompletedExceptionally() && verdict.join().token() != null) {
            leases.put(key, new FillLease(client, key, TERM, verdict.join()));
          }
        });
    asked.forEach(
        (key, verdict) -> {
          Resp value = verdict.join().value();
          if (value != null) {
            settle(key, client.codec().decode(value.asBytes()));
            endTurn(key);
          }
        });
    if (leases.isEmpty()) {
      pause();
    } else {
      long start = System.nanoTime();
      CompletableFuture<Map<String, V>> loaded =
          loader.apply(new LinkedHashSet<>(leases.keySet())).toCompletableFuture();
      after(
          List.of(loaded),
          () -> {
            deadline += System.nanoTime() - start;
            store(requireNonNull(loaded.join(), "the loader returned null"));
          });
    }
  }

  /** The caller has its values whether or not the cache can keep them. */
  private void store(Map<String, V> values) {
    List<String> keys = List.copyOf(leases.keySet());
    List<CompletableFuture<Boolean>> stored = new ArrayList<>();
    for (String key : keys) {
      V value = values.get(key);
      FillLease lease = requireNonNull(leases.get(key));
      stored.add(value == null ? lease.release() : lease.fill(client.codec().encode(value), ttl));
      leases.remove(key);
      settle(key, value);
    }
    CompletableFuture<?> warned =
        all(stored)
            .whenComplete(
                (done, failure) -> {
                  if (failure != null) {
                    LOG.warn("A loaded value was not cached: {}", failure.getMessage());
                  }
                });
    after(
        List.of(warned),
        () -> {
          keys.forEach(this::endTurn);
          pause();
        });
  }

  /** Waits a moment for other processes' loads, or else for the end of this client's. */
  private void pause() {
    if (missing.isEmpty()) {
      result.complete(found);
      return;
    }
    List<String> others = missing.stream().filter(key -> !turns.containsKey(key)).toList();
    long nanos = left().toNanos();
    CompletableFuture<Boolean> wait =
        turns.isEmpty() ? endOfLoads(others) : new CompletableFuture<>();
    wait =
        wait.completeOnTimeout(
            false,
            turns.isEmpty() ? nanos : Math.min(Backoff.nanos(polls++), nanos),
            TimeUnit.NANOSECONDS);
    after(List.of(wait), () -> reread(others));
  }

  private CompletableFuture<Boolean> endOfLoads(List<String> keys) {
    return all(keys.stream().map(loads()::get).filter(Objects::nonNull).toList())
        .thenApply(done -> true);
  }

  private void reread(List<String> keys) {
    HoldfastClient<V> inTime = client.withTimeout(left());
    Map<String, CompletableFuture<Resp>> reads = new LinkedHashMap<>();
    keys.forEach(
        key -> reads.put(key, inTime.submit(Command.read("GET").key(key), reply -> reply)));
    after(
        reads.values(),
        () -> {
          reads.forEach(
              (key, read) -> {
                if (!read.join().isNil()) {
                  settle(key, client.codec().decode(read.join().asBytes()));
                }
              });
          contend();
        });
  }

  private void settle(String key, @Nullable V value) {
    missing.remove(key);
    if (value != null) {
      found.put(key, value);
    }
  }

  private void endTurn(String key) {
    loads().remove(key);
    requireNonNull(turns.remove(key)).complete(true);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A lease that is not released runs out.
  private void letGo() {
    leases.values().forEach(FillLease::release);
    leases.clear();
    List.copyOf(turns.keySet()).forEach(this::endTurn);
  }

  private ConcurrentMap<String, CompletableFuture<Boolean>> loads() {
    return client.engine().loads;
  }

  private static CompletableFuture<?> all(Collection<? extends CompletableFuture<?>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
  }

  private Duration left() {
    long nanos = deadline - System.nanoTime();
    if (nanos <= 0) {
      throw new UnavailableException("getOrLoad: another caller's load did not end in time", null);
    }
    return Duration.ofNanos(nanos);
  }
}
