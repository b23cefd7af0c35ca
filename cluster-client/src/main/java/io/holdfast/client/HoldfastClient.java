package io.holdfast.client;

import static java.util.Objects.requireNonNull;

import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * A client of a Holdfast cluster, or of Valkey or Redis in any of their forms. It is thread-safe:
 * make one and share it.
 *
 * <pre>{@code
 * try (var client = HoldfastClient.connect("holdfast://localhost:26379")) {
 *   client.set("greeting", "hello", Duration.ofMinutes(5));
 * }
 * }</pre>
 *
 * <p>A call waits through a failover and ends by its timeout. It fails with {@link ServerException}
 * if the server answers with an error, {@link UnavailableException} if it certainly changed
 * nothing, and {@link OutcomeUnknownException} if it may have. No write is applied twice.
 *
 * <p>The {@code with} methods return cheap views that share this client's connections.
 *
 * @param <V> the type of the values
 */
public final class HoldfastClient<V> implements Commands<V>, AutoCloseable {
  private final Engine engine;
  private final Codec<V> codec;
  private final long timeoutNanos;
  private final boolean replicaReads;
  private final @Nullable NearCache nearCache;
  private final @Nullable NearReads nearReads;
  private final AsyncCommands<V> async = new Async();

  HoldfastClient(Engine engine, Codec<V> codec, long timeoutNanos, boolean replicaReads) {
    this(engine, codec, timeoutNanos, replicaReads, null);
  }

  private HoldfastClient(
      Engine engine,
      Codec<V> codec,
      long timeoutNanos,
      boolean replicaReads,
      @Nullable NearCache nearCache) {
    this.nearCache = nearCache;
    this.nearReads = nearCache == null ? null : new NearReads(nearCache, engine, timeoutNanos);
    this.engine = engine;
    this.codec = codec;
    this.timeoutNanos = timeoutNanos;
    this.replicaReads = replicaReads;
  }

  /** Connects with the default settings; see {@link #builder} and {@link ClientBuilder#connect}. */
  public static HoldfastClient<String> connect(String uri) {
    return builder(uri).connect();
  }

  /**
   * Starts from a URI that names some sentinels or any node: {@code
   * holdfast://[[user]:password@]host:port[,host:port...][/database][?master=name]}. The scheme may
   * be left out or be {@code valkey} or {@code redis}; an {@code s} after it turns on TLS.
   */
  public static ClientBuilder builder(String uri) {
    return new ClientBuilder(uri);
  }

  /** Returns a view whose values have another type. */
  public <W> HoldfastClient<W> withCodec(Codec<W> other) {
    return new HoldfastClient<>(engine, other, timeoutNanos, replicaReads, nearCache);
  }

  /** Returns a view whose calls have another timeout. */
  public HoldfastClient<V> withTimeout(Duration timeout) {
    return new HoldfastClient<>(
        engine, codec, ClientBuilder.checked(timeout).toNanos(), replicaReads, nearCache);
  }

  /**
   * Returns a view whose reads go to a replica when one is ready. Holdfast's replicas miss no
   * acknowledged write but may show one still in flight; Valkey's may lag.
   */
  public HoldfastClient<V> withReplicaReads() {
    return new HoldfastClient<>(engine, codec, timeoutNanos, true, nearCache);
  }

  /**
   * Returns a view whose reads of strings, hashes, sets and sorted sets, and so {@link #getOrLoad},
   * come from local memory once they have been made. They never miss a write that was acknowledged
   * to anyone. All such views of one client share one cache, whose size is the last one given.
   *
   * @param maxBytes about how much of the Java heap the cache may take
   * @throws UnsupportedOperationException if the server cannot keep that promise, as Valkey cannot
   */
  public HoldfastClient<V> withNearCache(long maxBytes) {
    if (maxBytes <= 0) {
      throw new IllegalArgumentException("a near cache needs a size above 0, not " + maxBytes);
    }
    try {
      // There is no lease to give back, but only a server that grants them will say OK.
      engine.runBlocking(engine.newCall(NearSession.near("CLOSE"), r -> r, timeoutNanos, false));
    } catch (ServerException e) {
      throw new UnsupportedOperationException(
          "a near cache needs Holdfast nodes, and the server said: " + e.getMessage(), e);
    }
    return new HoldfastClient<>(
        engine, codec, timeoutNanos, replicaReads, engine.nearCache(maxBytes));
  }

  /**
   * Returns the counts of this view's near cache.
   *
   * @throws IllegalStateException unless the view came from {@link #withNearCache}
   */
  public NearCacheStats nearCacheStats() {
    if (nearCache == null) {
      throw new IllegalStateException(
          "this view has no near cache: use the result of withNearCache");
    }
    return nearCache.stats();
  }

  /**
   * Returns the same commands, as futures. Calls made close together are sent together. Futures
   * complete on the client's one I/O thread, so their callbacks must not block.
   */
  public AsyncCommands<V> async() {
    return async;
  }

  @Override
  public Codec<V> codec() {
    return codec;
  }

  @Override
  public <T extends @Nullable Object> T run(Command command, Function<Resp, T> reader) {
    if (nearReads != null && NearReads.covers(command)) {
      return reader.apply(nearReads.read(command));
    }
    SharedState.protect(command);
    // Read here, so that a slow codec takes its caller's time and not the I/O thread's.
    return reader.apply(engine.runBlocking(newCall(command, reply -> reply)));
  }

  /** A hit in the near cache is so quick that to build its command would take most of its time. */
  @Override
  @SuppressWarnings({"unchecked", "ReferenceEquality"}) // With that very codec, V is String.
  public @Nullable V get(String key) {
    if (nearCache != null && codec == Codec.STRING) {
      String text = nearCache.text(key);
      if (text != null) {
        return (V) text;
      }
    }
    Resp cached = nearCache == null ? null : nearCache.reply(key, null);
    return cached == null ? Commands.super.get(key) : cached.isNil() ? null : decode(cached);
  }

  /** Starts a pipeline. */
  public Pipeline<V> pipeline() {
    return new Pipeline<>(this);
  }

  /** Starts a transaction that runs only if none of the {@code watched} keys changes from now. */
  public Transaction<V> transaction(String... watched) {
    return new Transaction<>(this, List.of(watched));
  }

  /**
   * Returns a key's value, loading and caching it if it is missing. Of all the callers in all
   * processes that miss together, one runs its loader and the others wait for the result, for the
   * timeout at most. If that loader throws or its process dies, another takes over. To invalidate,
   * change the source and then {@link #del} the key: a value that was being loaded is returned to
   * its own caller but not cached. It needs Holdfast servers.
   *
   * @param loader runs on the calling thread, is given the key, and must not return null
   */
  public V getOrLoad(String key, Duration ttl, Function<String, V> loader) {
    Expiry.checked(ttl);
    V cached = get(key);
    if (cached != null) {
      return cached;
    }
    return requireNonNull(
        new CacheAside<>(
                this,
                ttl,
                keys -> CompletableFuture.completedFuture(loaded(key, loader.apply(key))))
            .await(List.of(key))
            .get(key));
  }

  /**
   * Like {@link #getOrLoad}, as a future.
   *
   * @param loader starts the load and returns at once
   */
  public CompletableFuture<V> getOrLoadAsync(
      String key, Duration ttl, Function<String, ? extends CompletionStage<V>> loader) {
    CacheAside<V> load =
        new CacheAside<>(
            this,
            Expiry.checked(ttl),
            keys -> loader.apply(key).thenApply(value -> loaded(key, value)));
    return async
        .get(key)
        .thenCompose(
            cached ->
                cached != null
                    ? CompletableFuture.completedFuture(cached)
                    : load.start(List.of(key)).thenApply(found -> requireNonNull(found.get(key))));
  }

  private static <V> Map<String, V> loaded(String key, @Nullable V value) {
    return Map.of(key, requireNonNull(value, "the loader returned null, which cannot be cached"));
  }

  /**
   * Like {@link #getOrLoad}, for many keys. Returns their values by key, in the order given.
   *
   * @param loader is given the missing keys that nobody else is loading, and is called again if
   *     another's load fails. A key that it leaves out is neither cached nor in the result.
   */
  public Map<String, V> getOrLoadAll(
      Collection<String> keys, Duration ttl, Function<Set<String>, Map<String, V>> loader) {
    CacheAside<V> load =
        new CacheAside<>(
            this,
            Expiry.checked(ttl),
            missing -> CompletableFuture.completedFuture(loader.apply(missing)));
    String[] all = keys.toArray(String[]::new);
    if (all.length == 0) {
      return Map.of();
    }
    Lookup<V> cached = new Lookup<>(List.of(all), mget(all));
    return cached.with(load.await(cached.missing()));
  }

  /**
   * Like {@link #getOrLoadAll}, as a future.
   *
   * @param loader starts the load and returns at once
   */
  public CompletableFuture<Map<String, V>> getOrLoadAllAsync(
      Collection<String> keys,
      Duration ttl,
      Function<Set<String>, ? extends CompletionStage<Map<String, V>>> loader) {
    CacheAside<V> load = new CacheAside<>(this, Expiry.checked(ttl), loader);
    String[] all = keys.toArray(String[]::new);
    if (all.length == 0) {
      return CompletableFuture.completedFuture(Map.of());
    }
    return async
        .mget(all)
        .thenCompose(
            values -> {
              Lookup<V> cached = new Lookup<>(List.of(all), values);
              return load.start(cached.missing()).thenApply(cached::with);
            });
  }

  /**
   * Takes a lock, waiting for the client's timeout at most. It needs Holdfast servers.
   *
   * @param key a key that is used for nothing else
   * @param lease how long the lock outlives a holder that has died or is cut off; make it longer
   *     than a failover takes
   * @throws UnavailableException if another holds it all that time
   */
  public FencedLock lock(String key, Duration lease) {
    FencedLock lock = FencedLock.acquire(this, key, lease, timeoutNanos);
    if (lock == null) {
      throw new UnavailableException("the lock " + key + " was not released in time", null);
    }
    return lock;
  }

  /** Like {@link #lock}, but returns null at once if another holds it. */
  public @Nullable FencedLock tryLock(String key, Duration lease) {
    return FencedLock.acquire(this, key, lease, 0);
  }

  /** Returns the keys of every shard that match a glob pattern. A key may come more than once. */
  public Iterable<String> scan(String pattern) {
    return () ->
        new Scan<>(this, "SCAN", null, pattern, 1, (items, at) -> Replies.name(items.get(at)));
  }

  /** Like {@link #scan}, in one call that keeps each master busy until it has listed them all. */
  public List<String> keys(String pattern) {
    return EveryShard.ask(this, () -> Command.read("KEYS").arg(pattern))
        .flatMap(names -> names.asList().stream())
        .map(Replies::name)
        .toList();
  }

  /** Returns a key of any shard that has some, or null if none has. */
  public @Nullable String randomkey() {
    List<Resp> keys =
        EveryShard.ask(this, () -> Command.read("RANDOMKEY")).filter(Replies::present).toList();
    return keys.isEmpty()
        ? null
        : Replies.name(keys.get(ThreadLocalRandom.current().nextInt(keys.size())));
  }

  /** Returns how many keys this database has, in all shards together. */
  public long dbsize() {
    return EveryShard.ask(this, () -> Command.read("DBSIZE")).mapToLong(Resp::asLong).sum();
  }

  /** Deletes every key of this database. Each shard does so by itself. */
  public void flushdb() {
    EveryShard.ask(this, () -> Command.write("FLUSHDB"));
  }

  /** Deletes every key of every database. Each shard does so by itself. */
  public void flushall() {
    EveryShard.ask(this, () -> Command.write("FLUSHALL"));
  }

  /** Returns a hash's fields that match a glob pattern. A field may come more than once. */
  public Iterable<Map.Entry<String, V>> hscan(String key, String pattern) {
    return () ->
        new Scan<>(
            this, "HSCAN", key, pattern, 2, (items, at) -> Replies.fieldAt(codec, items, at));
  }

  /** Returns a set's members that match a glob pattern. A member may come more than once. */
  public Iterable<V> sscan(String key, String pattern) {
    return () -> new Scan<>(this, "SSCAN", key, pattern, 1, (items, at) -> decode(items.get(at)));
  }

  /** Returns a sorted set's members that match a glob pattern. One may come more than once. */
  public Iterable<Scored<V>> zscan(String key, String pattern) {
    return () ->
        new Scan<>(
            this, "ZSCAN", key, pattern, 2, (items, at) -> Replies.scoredAt(codec, items, at));
  }

  /**
   * Listens to a channel, and returns once the server has confirmed it. Listeners run in order on
   * one thread, and may block. Messages published while the client reconnects are not delivered.
   */
  public Subscription subscribe(String channel, Consumer<? super V> listener) {
    return listen(new Subscriptions.Topic(channel, false), (name, value) -> listener.accept(value));
  }

  /** Like {@link #subscribe}, for a glob pattern. The listener is also given the channel. */
  public Subscription psubscribe(String pattern, BiConsumer<String, ? super V> listener) {
    return listen(new Subscriptions.Topic(pattern, true), listener);
  }

  /**
   * Listens to the sentinels' events of one type, or with {@code Event.class} to all. Listeners run
   * in order on one thread, and may block. With Holdfast none is missed across reconnects.
   */
  public <E extends Event> Subscription onEvent(Class<E> type, Consumer<? super E> listener) {
    return engine.events.listen(type, listener);
  }

  /** Closes this client and every view of it. Calls that have not ended fail. */
  @Override
  public void close() {
    engine.close();
  }

  private Subscription listen(Subscriptions.Topic topic, BiConsumer<String, ? super V> listener) {
    engine.threads.checkMayBlock();
    return engine.subscriptions.add(
        topic,
        message -> listener.accept(message.channel(), decode(message.payload())),
        newCall(topic.command("SUBSCRIBE"), reply -> reply));
  }

  private V decode(Resp value) {
    return codec.decode(value.asBytes());
  }

  long timeoutNanos() {
    return timeoutNanos;
  }

  /** Starts a call for the client's own ends. No queue limits it, and it never throws. */
  <T> CompletableFuture<T> submit(Command command, Function<Resp, T> reader) {
    try {
      Call<T> call = newCall(command, reader);
      engine.start(call, false);
      return call;
    } catch (IllegalStateException closed) {
      return CompletableFuture.failedFuture(closed);
    }
  }

  Engine engine() {
    return engine;
  }

  <T extends @Nullable Object> Call<T> newCall(Command command, Function<Resp, T> reader) {
    return engine.newCall(command, reader, timeoutNanos, replicaReads);
  }

  private final class Async implements AsyncCommands<V> {
    @Override
    public Codec<V> codec() {
      return codec;
    }

    @Override
    public <T extends @Nullable Object> CompletableFuture<T> run(
        Command command, Function<Resp, T> reader) {
      if (nearReads != null && NearReads.covers(command)) {
        return nearReads.start(command, reader);
      }
      SharedState.protect(command);
      Call<T> call = newCall(command, reader);
      engine.startAsync(call);
      return call;
    }
  }
}
