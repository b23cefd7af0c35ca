package io.holdfast.spring;

import io.holdfast.client.Codec;
import io.holdfast.client.HoldfastClient;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.cache.Cache;
import org.springframework.cache.CacheManager;

/** Caches that all of an application's processes share. Each is made when it is first named. */
public final class HoldfastCacheManager implements CacheManager {
  private final HoldfastClient<byte[]> client;
  private final Codec<Object> codec;
  private final HoldfastProperties.Caches settings;
  private final Map<String, HoldfastCache> caches = new ConcurrentHashMap<>();
  private final List<Consumer<HoldfastCache>> observers = new ArrayList<>();

  /**
   * Keeps caches through this client, which stays its caller's to close.
   *
   * @param codec must restore a value's class from its bytes alone. It is never given null.
   */
  public HoldfastCacheManager(
      HoldfastClient<?> client, Codec<Object> codec, HoldfastProperties.Caches settings) {
    long nearBytes = settings.nearSize().toBytes();
    this.client = (nearBytes > 0 ? client.withNearCache(nearBytes) : client).withCodec(Codec.BYTES);
    this.codec = codec;
    this.settings = settings;
  }

  @Override
  public Cache getCache(String name) {
    HoldfastCache cache = caches.get(name);
    return cache != null ? cache : create(name);
  }

  @Override
  public Collection<String> getCacheNames() {
    return List.copyOf(caches.keySet());
  }

  private synchronized HoldfastCache create(String name) {
    HoldfastCache existing = caches.get(name);
    if (existing != null) {
      return existing;
    }
    CacheKeys keys = new CacheKeys(settings.keyPrefix(), name);
    HoldfastCache cache = new HoldfastCache(name, keys, settings.ttlOf(name), client, codec);
    caches.put(name, cache);
    observers.forEach(observer -> observer.accept(cache));
    return cache;
  }

  /** Shows the observer each cache there is, and each that is made later. */
  synchronized void forEveryCache(Consumer<HoldfastCache> observer) {
    observers.add(observer);
    caches.values().forEach(observer);
  }

  /** Returns the view that has the near cache, or null if that is off. */
  @Nullable HoldfastClient<?> nearView() {
    return settings.nearSize().toBytes() > 0 ? client : null;
  }
}
