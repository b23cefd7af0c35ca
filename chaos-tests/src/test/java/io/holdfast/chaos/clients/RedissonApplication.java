package io.holdfast.chaos.clients;

import static io.holdfast.chaos.rig.Deployment.SHARD;
import static io.holdfast.chaos.rig.LocalCluster.CREDENTIALS;
import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static java.util.concurrent.TimeUnit.HOURS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.protocol.Address;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.redisson.Redisson;
import org.redisson.api.RLock;
import org.redisson.api.RMap;
import org.redisson.api.RMapCache;
import org.redisson.api.RRateLimiter;
import org.redisson.api.RateType;
import org.redisson.api.RedissonClient;
import org.redisson.config.Config;

/** Redisson's locks, maps and rate limiter, in Sentinel mode. It reads from replicas. */
public final class RedissonApplication implements Application {
  /** A lock belongs to a thread's id. No real thread has this one. */
  private static final long RIVAL = Long.MAX_VALUE;

  /** A lock that the creating thread holds throughout, and a rival's wait for it. */
  private record Held(RLock lock, CompletableFuture<Void> rival) {
    static Held take(RLock lock) {
      lock.lock();
      return new Held(lock, lock.lockAsync(RIVAL).toCompletableFuture());
    }

    void assertItPassesOnOnlyWhenReleased() {
      // A wait asks again once a lease. One that did so during a crash has failed, and starts anew.
      var taken = rival.exceptionallyCompose(_ -> lock.lockAsync(RIVAL));
      assertThat(taken).as("the wait for %s", lock.getName()).isNotDone();
      assertThat(lock.isHeldByCurrentThread()).as(lock.getName()).isTrue();
      lock.unlock();
      patiently().alias("the wait for " + lock.getName()).until(taken::isDone);
      assertThat(lock.isHeldByThread(RIVAL)).as(lock.getName()).isTrue();
      assertThat(lock.tryLock()).as(lock.getName()).isFalse();
    }
  }

  private final RedissonClient redisson;
  private final RMap<String, String> map;
  private final RMapCache<String, String> cache;
  private final RRateLimiter limiter;
  private final List<Held> held;
  private final AtomicInteger inside = new AtomicInteger();
  private final AtomicInteger mostInside = new AtomicInteger();

  public RedissonApplication(List<Address> sentinels) {
    Config config = new Config().setPassword(CREDENTIALS.password());
    config
        .useSentinelServers()
        .setMasterName(SHARD)
        .setSentinelAddresses(sentinels.stream().map(one -> "redis://" + one).toList());
    redisson = Redisson.create(config);
    map = redisson.getMap("map");
    cache = redisson.getMapCache("cache");
    limiter = redisson.getRateLimiter("limiter");

    cache.put("early", "value", 1, HOURS);
    limiter.trySetRate(RateType.OVERALL, 10, Duration.ofHours(1));
    limiter.acquire(6);
    held =
        List.of(
            Held.take(redisson.getLock("plain")),
            Held.take(redisson.getFairLock("fair")),
            Held.take(redisson.getFencedLock("fenced")),
            Held.take(redisson.getReadWriteLock("read-write").writeLock()));
  }

  @Override
  public List<StockClient> clients() {
    return List.of(
        new StockClient("RMap", map::put, map::get),
        new StockClient("RMapCache", (key, value) -> cache.put(key, value, 1, HOURS), cache::get),
        new StockClient("RLock one", this::putUnderLock, map::get),
        new StockClient("RLock two", this::putUnderLock, map::get));
  }

  private void putUnderLock(String key, String value) {
    RLock lock = redisson.getLock("contended");
    lock.lock();
    try {
      mostInside.accumulateAndGet(inside.incrementAndGet(), Math::max);
      map.put(key, value);
    } finally {
      inside.decrementAndGet();
      // An earlier lock() that threw may have taken it too.
      while (lock.isHeldByCurrentThread()) {
        lock.unlock();
      }
    }
  }

  @Override
  public void assertIntact() {
    assertThat(mostInside).as("holders of one lock at a time").hasValue(1);
    held.forEach(Held::assertItPassesOnOnlyWhenReleased);
    assertThat(cache.remainTimeToLive("early")).isBetween(1L, HOURS.toMillis(1));
    assertThat(limiter.tryAcquire(4)).as("the permits that were left").isTrue();
    assertThat(limiter.tryAcquire()).as("one permit more").isFalse();
  }

  @Override
  public void close() {
    redisson.shutdown();
  }
}
