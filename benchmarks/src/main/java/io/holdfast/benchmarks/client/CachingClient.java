package io.holdfast.benchmarks.client;

import io.holdfast.client.HoldfastClient;
import io.holdfast.protocol.Address;
import io.lettuce.core.TrackingArgs;
import io.lettuce.core.support.caching.CacheAccessor;
import io.lettuce.core.support.caching.ClientSideCaching;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.csc.CacheConfig;

/**
 * The ways to read a string that the near cache is compared with. Each cache can hold every key.
 */
enum CachingClient {
  NEAR_CACHE("Holdfast's near cache"),
  JEDIS("Jedis"),
  LETTUCE("Lettuce"),
  JEDIS_CACHE("Jedis's cache"),
  LETTUCE_CACHE("Lettuce's cache");

  static final long CACHE_BYTES = 64 << 20;

  final String title;

  CachingClient(String title) {
    this.title = title;
  }

  /** Connects for the life of the process. */
  Function<String, @Nullable String> open(Address server, int threads) {
    return switch (this) {
      case NEAR_CACHE -> HoldfastClient.connect(server.toString()).withNearCache(CACHE_BYTES)::get;
      case JEDIS, LETTUCE -> Driver.open(title, server, threads)::get;
      case JEDIS_CACHE ->
          redis.clients.jedis.RedisClient.builder()
                  .hostAndPort(server.host(), server.port())
                  .poolConfig(Driver.pool(threads))
                  .clientConfig(DefaultJedisClientConfig.builder().resp3().build())
                  .cacheConfig(CacheConfig.builder().maxSize(2 * Scoreboard.KEYS).build())
                  .build()
              ::get;
      case LETTUCE_CACHE ->
          ClientSideCaching.enable(
                  CacheAccessor.forMap(new ConcurrentHashMap<String, String>()),
                  Driver.lettuce(server),
                  TrackingArgs.Builder.enabled())
              ::get;
    };
  }
}
