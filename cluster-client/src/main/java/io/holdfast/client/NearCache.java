package io.holdfast.client;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import com.github.benmanes.caffeine.cache.Cache;
import com.github.benmanes.caffeine.cache.Caffeine;
import com.github.benmanes.caffeine.cache.Policy;
import com.github.benmanes.caffeine.cache.RemovalCause;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One client's local copies of replies, which any thread may use.
 *
 * <p>A copy is shown only while the {@link NearSession} with its master holds a lease. That master
 * acknowledges no write to the key until the copy has been dropped or the lease has ended. Whatever
 * takes a {@link CachedKey} out of the cache also drops it, since a reader may have it in hand.
 */
final class NearCache {
  /** Leases are renewed for this long after the last read. */
  private static final long IDLE_NANOS = SECONDS.toNanos(2);

  /**
   * A read that goes to the server, and how to take its reply.
   *
   * @param reader returns the reply of the read that was asked for
   */
  record Fetch(Command command, Function<Resp, Resp> reader) {}

  final UnansweredWrites writes = new UnansweredWrites();

  private final Router router;
  private final Threads threads;
  private final Cache<String, CachedKey> keys;
  private final Map<Address, NearSession> sessions = new ConcurrentHashMap<>();
  private final AtomicBoolean sweepDue = new AtomicBoolean();
  private final LongAdder hits = new LongAdder();
  private final LongAdder misses = new LongAdder();
  private final LongAdder invalidations = new LongAdder();
  private volatile boolean closed;

  /** For the I/O thread: the count of reads when it was last seen to rise, and when that was. */
  private long reads;

  private long readAt;

  NearCache(Router router, Threads threads, long maxBytes) {
    this.router = router;
    this.threads = threads;
    this.keys =
        Caffeine.newBuilder()
            .executor(Runnable::run)
            .maximumWeight(maxBytes)
            .weigher((String key, CachedKey cached) -> cached.weight())
            .evictionListener(NearCache::evicted)
            .build();
  }

  private static void evicted(@Nullable String key, @Nullable CachedKey cached, RemovalCause why) {
    if (cached != null) {
      cached.drop();
    }
  }

  void resize(long maxBytes) {
    eviction().setMaximum(maxBytes);
  }

  NearCacheStats stats() {
    long bytes = eviction().weightedSize().orElse(0);
    return new NearCacheStats(hits.sum(), misses.sum(), invalidations.sum(), bytes);
  }

  /** Returns a string's value as text, or null if it must be read another way. Makes no garbage. */
  @Nullable String text(String key) {
    CachedKey cached = keys.getIfPresent(key);
    if (cached == null) {
      return null;
    } else if (cached.keepText()) {
      reweigh(key, cached);
    }
    String text = cached.text();
    if (text == null || !mayShow(key, cached, System.nanoTime())) {
      return null;
    }
    hits.increment();
    return text;
  }

  /** Returns the reply to a read, or null. A null {@code words} stands for GET. */
  @Nullable Resp reply(String key, @Nullable String words) {
    CachedKey cached = keys.getIfPresent(key);
    Resp reply = cached == null ? null : cached.reply(words);
    if (cached == null || reply == null || !mayShow(key, cached, System.nanoTime())) {
      return null;
    }
    hits.increment();
    return reply;
  }

  /**
   * Returns the strings' values as they all were at one moment, or else null.
   *
   * @param missing gets the keys that stood in the way
   */
  @Nullable Resp strings(List<String> names, List<String> missing) {
    List<@Nullable CachedKey> found = new ArrayList<>(names.size());
    List<Resp> values = new ArrayList<>(names.size());
    for (String name : names) {
      CachedKey cached = keys.getIfPresent(name);
      Resp value = cached == null ? null : cached.reply(null);
      found.add(value == null ? null : cached);
      values.add(value == null ? Resp.Nil.BULK : value);
    }
    long now = System.nanoTime();
    for (int i = 0; i < names.size(); i++) {
      CachedKey cached = found.get(i);
      if (cached == null || !mayShow(names.get(i), cached, now)) {
        missing.add(names.get(i));
      }
    }
    return missing.isEmpty() ? new Resp.Array(values) : null;
  }

  /** Prepares a read that missed. Returns null if its reply could not be kept. */
  @Nullable Fetch fetch(Command read, String key, @Nullable String words) {
    misses.increment();
    Endpoint master = router.routes().master(read);
    if (!master.hasAddress() || closed) {
      return null;
    }
    NearSession session =
        sessions.computeIfAbsent(
            master.address(), at -> new NearSession(this, router, threads, at));
    session.wake();
    NearSession.Term term = session.term();
    if (term == null) {
      return null;
    }
    long sentAt = System.nanoTime();
    CachedKey cached = keys.asMap().compute(key, (same, old) -> toFill(key, old, term, sentAt));
    return new Fetch(
        read.inside(Command.read("HF.READ").arg(term.id)),
        reply -> keep(key, cached, words, reply.asList(), sentAt));
  }

  private static CachedKey toFill(
      String key, @Nullable CachedKey old, NearSession.Term term, long now) {
    if (old != null && old.term.equals(term) && !old.isSpent(now)) {
      return old;
    } else if (old != null) {
      old.drop();
    }
    return new CachedKey(key, term, now);
  }

  private Resp keep(
      String key, CachedKey cached, @Nullable String words, List<Resp> answer, long sentAt) {
    long millis = answer.get(0).asLong();
    Resp reply = answer.get(1);
    if (reply instanceof Resp.Err error) {
      throw new ServerException(error);
    } else if (millis != 0) {
      long lifetime = Math.min(MILLISECONDS.toNanos(millis - 1), CachedKey.LASTING_NANOS);
      cached.keep(
          words, reply, sentAt + (millis < 0 ? CachedKey.LASTING_NANOS : lifetime - lifetime / 32));
      reweigh(key, cached);
    }
    return reply;
  }

  void countHits(int count) {
    hits.add(count);
  }

  void invalidate(String key) {
    countInvalidation();
    keys.asMap()
        .computeIfPresent(
            key,
            (same, cached) -> {
              cached.drop();
              return null;
            });
  }

  void countInvalidation() {
    invalidations.increment();
  }

  /** Frees, soon, the keys of the terms that are over. */
  void sweep() {
    if (!closed && sweepDue.compareAndSet(false, true)) {
      router.later(Router.TICK_NANOS, () -> threads.inBackground(this::dropEndedTerms));
    }
  }

  private void dropEndedTerms() {
    sweepDue.set(false);
    keys.asMap().values().removeIf(cached -> cached.term.isOver());
  }

  /** For the I/O thread. */
  boolean isInUse() {
    long now = System.nanoTime();
    long count = hits.sum() + misses.sum();
    if (count != reads) {
      reads = count;
      readAt = now;
    }
    return now - readAt < IDLE_NANOS;
  }

  void forget(Address master, NearSession session) {
    sessions.remove(master, session);
  }

  /** For the I/O thread. */
  void close() {
    closed = true;
    sessions.values().forEach(NearSession::close);
    keys.invalidateAll();
  }

  private boolean mayShow(String key, CachedKey cached, long now) {
    return cached.isFresh(now) && !writes.mayChange(key);
  }

  private void reweigh(String key, CachedKey cached) {
    keys.asMap().replace(key, cached, cached);
  }

  private Policy.Eviction<String, CachedKey> eviction() {
    return keys.policy().eviction().orElseThrow();
  }
}
