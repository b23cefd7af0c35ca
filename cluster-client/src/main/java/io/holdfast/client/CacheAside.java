package io.holdfast.client;

import static java.util.Objects.requireNonNull;

import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One {@link HoldfastClient#getOrLoad} that missed.
 *
 * <p>Of the threads of one client that miss a key, one asks the node for the lease and the rest
 * wait for that thread. They then read the key for themselves instead of sharing its value, which
 * may be older than an invalidation that they have seen. The lease is short and is renewed while
 * the loader runs, so a slow loader keeps it and a dead one soon loses it.
 */
final class CacheAside<V> {
  private static final Logger LOG = LoggerFactory.getLogger(CacheAside.class);
  private static final Duration LEASE = Duration.ofSeconds(3);
  private static final long RENEW_MILLIS = 500;

  private final HoldfastClient<V> client;
  private final String key;
  private final Duration ttl;
  private final Function<String, V> loader;
  private final long deadline;

  CacheAside(
      HoldfastClient<V> client,
      String key,
      Duration ttl,
      Function<String, V> loader,
      long deadline) {
    this.client = client;
    this.key = key;
    this.ttl = ttl;
    this.loader = loader;
    this.deadline = deadline;
  }

  V obtain() {
    ConcurrentMap<String, CountDownLatch> loads = client.engine().loads;
    try {
      while (true) {
        CountDownLatch mine = new CountDownLatch(1);
        CountDownLatch another = loads.putIfAbsent(key, mine);
        if (another == null) {
          try {
            return contend();
          } finally {
            loads.remove(key);
            mine.countDown();
          }
        }
        boolean unused = another.await(left().toNanos(), TimeUnit.NANOSECONDS);
        V value = inTime().get(key);
        if (value != null) {
          return value;
        }
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UnavailableException("interrupted while waiting for another caller's load", e);
    }
  }

  private V contend() throws InterruptedException {
    for (int polls = 0; ; polls++) {
      List<Resp> answer =
          inTime().run(Command.write("HF.LEASE").key(key).millis(LEASE), Resp::asList);
      String verdict = answer.get(0).asText();
      if (verdict.equals("hit")) {
        return client.codec().decode(answer.get(1).asBytes());
      } else if (verdict.equals("won")) {
        return load(answer.get(1).asText());
      }
      TimeUnit.NANOSECONDS.sleep(Math.min(Backoff.nanos(polls), left().toNanos()));
    }
  }

  private V load(String token) {
    Future<?> renewals =
        client
            .engine()
            .threads
            .io()
            .scheduleWithFixedDelay(
                () -> renew(token, LEASE), RENEW_MILLIS, RENEW_MILLIS, TimeUnit.MILLISECONDS);
    boolean loaded = false;
    try {
      V value =
          requireNonNull(loader.apply(key), "the loader returned null, which cannot be cached");
      Command fill = Command.write("HF.FILL").key(key).arg(token);
      fill.arg(client.codec().encode(value)).millis(ttl);
      loaded = true;
      store(fill);
      return value;
    } finally {
      renewals.cancel(false);
      if (!loaded) {
        renew(token, Duration.ZERO);
      }
    }
  }

  /** The caller has its value whether or not the cache can keep it. */
  private void store(Command fill) {
    try {
      client.run(fill, Replies::flag);
    } catch (HoldfastException e) {
      LOG.warn("A loaded value was not cached: {}", e.getMessage());
    }
  }

  /** A renewal that fails is made up for by the next, or else the lease runs out. */
  @SuppressWarnings("FutureReturnValueIgnored")
  private void renew(String token, Duration lease) {
    client.async().run(Command.write("HF.RENEW").key(key).arg(token).millis(lease), Replies::flag);
  }

  private HoldfastClient<V> inTime() {
    return client.withTimeout(left());
  }

  private Duration left() {
    long nanos = deadline - System.nanoTime();
    if (nanos <= 0) {
      throw new UnavailableException("getOrLoad: another caller's load did not end in time", null);
    }
    return Duration.ofNanos(nanos);
  }
}
