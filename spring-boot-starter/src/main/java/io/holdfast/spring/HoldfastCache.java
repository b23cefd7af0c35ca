package io.holdfast.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.holdfast.client.Codec;
import io.holdfast.client.HoldfastClient;
import io.holdfast.client.Script;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.support.SimpleValueWrapper;

/**
 * One named cache, on {@link HoldfastClient#getOrLoad}.
 *
 * <p>An evict deletes the key, which ends the lease of any load in progress. A clear ends the
 * {@link Generation}: a load takes its mark before it reads the source, and a reader compares the
 * entry's mark with the current one afterwards, so nothing read before a clear is served after it.
 *
 * <p>A loading reader that finds a void entry deletes just that one, and asks again. Whatever it
 * gets then was stored after the void one was gone, and so after the reader began. It need not be
 * checked, and no run of clears can keep the reader waiting.
 *
 * <p>Futures complete in the common pool, since the application's callbacks may block and those on
 * the client's I/O thread must not.
 */
final class HoldfastCache implements Cache {
  /**
   * DELIFEQ would end the lease of a caller that got there first, even though it deletes nothing.
   */
  private static final Script DISCARD =
      Script.of("if redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end");

  private final String name;
  private final CacheKeys keys;
  private final Duration ttl;
  private final HoldfastClient<byte[]> client;
  private final Generation generation;
  private final Entries entries;
  private final CacheCounts counts = new CacheCounts();

  HoldfastCache(
      String name,
      CacheKeys keys,
      Duration ttl,
      HoldfastClient<byte[]> client,
      Codec<Object> codec) {
    this.name = name;
    this.keys = keys;
    this.ttl = ttl;
    this.client = client;
    this.generation = new Generation(client, keys.generation());
    this.entries = new Entries(name, codec);
  }

  @Override
  public String getName() {
    return name;
  }

  @Override
  public Object getNativeCache() {
    return client;
  }

  CacheCounts counts() {
    return counts;
  }

  @Override
  public @Nullable ValueWrapper get(Object key) {
    byte[] entry = client.get(keys.entry(key));
    return counted(entry == null ? null : entries.readIfOf(generation.current(), entry));
  }

  @Override
  public <T> @Nullable T get(Object key, @Nullable Class<T> type) {
    ValueWrapper found = get(key);
    Object value = found == null ? null : found.get();
    if (value != null && type != null && !type.isInstance(value)) {
      throw new IllegalStateException(
          "the cached value is a " + value.getClass().getName() + ", not a " + type.getName());
    }
    return cast(value);
  }

  @Override
  public <T> @Nullable T get(Object key, Callable<T> valueLoader) {
    Load load = new Load(key);
    ValueWrapper found =
        load.run(
            () -> {
              try {
                return valueLoader.call();
              } catch (Exception e) {
                throw new ValueRetrievalException(key, valueLoader, e);
              }
            });
    counts.recordGet(load.own == null);
    return cast(found.get());
  }

  @Override
  public CompletableFuture<@Nullable ValueWrapper> retrieve(Object key) {
    return client
        .async()
        .get(keys.entry(key))
        .<@Nullable ValueWrapper>thenCompose(this::readIfCurrent)
        .<@Nullable ValueWrapper>thenApplyAsync(this::counted);
  }

  @Override
  public <T> CompletableFuture<T> retrieve(Object key, Supplier<CompletableFuture<T>> valueLoader) {
    Load load = new Load(key);
    return load.start(valueLoader)
        .<T>thenApply(found -> cast(found.get()))
        .whenCompleteAsync((value, failure) -> counts.recordGet(load.own == null));
  }

  @Override
  public void put(Object key, @Nullable Object value) {
    client.set(keys.entry(key), entries.write(generation.forNewEntry(), value), ttl);
    counts.recordPut();
  }

  @Override
  public @Nullable ValueWrapper putIfAbsent(Object key, @Nullable Object value) {
    Load load = new Load(key);
    ValueWrapper found = load.run(() -> value);
    return load.own == null ? found : null;
  }

  @Override
  public void evict(Object key) {
    evictIfPresent(key);
  }

  /** Until a transaction commits, other callers load the old value, so it is evicted again then. */
  @Override
  public boolean evictIfPresent(Object key) {
    String entry = keys.entry(key);
    Transactions.whenCurrentEnds(() -> client.del(entry));
    counts.recordRemoval();
    return client.del(entry) > 0;
  }

  @Override
  public void clear() {
    invalidate();
  }

  @Override
  public boolean invalidate() {
    Transactions.whenCurrentEnds(generation::end);
    return generation.end();
  }

  private CompletableFuture<@Nullable ValueWrapper> readIfCurrent(byte @Nullable [] entry) {
    if (entry == null) {
      return completedFuture(null);
    }
    return generation.currentAsync().thenApplyAsync(mark -> entries.readIfOf(mark, entry));
  }

  private @Nullable ValueWrapper counted(@Nullable ValueWrapper found) {
    counts.recordGet(found != null);
    return found;
  }

  // Spring's signatures let the caller choose the type, and a future may hold null.
  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals", "NullAway"})
  private static <T> T cast(@Nullable Object value) {
    return (T) value;
  }

  /** One read that loads what it does not find, in a blocking form and as a future. */
  private final class Load {
    private final String key;

    /** What this caller's own loader returned, if it ran. */
    private volatile @Nullable ValueWrapper own;

    Load(Object key) {
      this.key = keys.entry(key);
    }

    ValueWrapper run(Supplier<@Nullable Object> loader) {
      byte[] first = getOrLoad(loader);
      ValueWrapper found = own != null ? own : entries.readIfOf(generation.current(), first);
      if (found == null) {
        client.eval(DISCARD, List.of(key), first);
        found = ownOr(getOrLoad(loader));
      }
      return found != null ? found : keep(loader.get());
    }

    private byte[] getOrLoad(Supplier<@Nullable Object> loader) {
      return client.getOrLoad(
          key,
          ttl,
          missing -> {
            byte[] mark = generation.forNewEntry();
            return toEntry(mark, loader.get());
          });
    }

    CompletableFuture<ValueWrapper> start(Supplier<? extends CompletableFuture<?>> loader) {
      return getOrLoadAsync(loader)
          .thenCompose(
              first ->
                  (own != null ? completedFuture(own) : readIfCurrent(first))
                      .thenCompose(
                          found ->
                              found != null ? completedFuture(found) : replace(first, loader)));
    }

    private CompletableFuture<ValueWrapper> replace(
        byte[] voided, Supplier<? extends CompletableFuture<?>> loader) {
      return client
          .async()
          .eval(DISCARD, List.of(key), voided)
          .thenCompose(deleted -> getOrLoadAsync(loader))
          .thenComposeAsync(
              second -> {
                ValueWrapper found = ownOr(second);
                return found != null ? completedFuture(found) : loader.get().thenApply(this::keep);
              });
    }

    private CompletableFuture<byte[]> getOrLoadAsync(
        Supplier<? extends CompletableFuture<?>> loader) {
      return client.getOrLoadAsync(
          key,
          ttl,
          missing ->
              generation
                  .forNewEntryAsync()
                  .thenComposeAsync(mark -> loader.get().thenApply(value -> toEntry(mark, value))));
    }

    /** Returns null only if another release of the application stored what this one cannot read. */
    private @Nullable ValueWrapper ownOr(byte[] entry) {
      return own != null ? own : entries.read(entry);
    }

    private byte[] toEntry(byte[] mark, @Nullable Object value) {
      byte[] entry = entries.write(mark, keep(value).get());
      counts.recordPut();
      return entry;
    }

    private ValueWrapper keep(@Nullable Object value) {
      ValueWrapper loaded = new SimpleValueWrapper(value);
      own = loaded;
      return loaded;
    }
  }
}
