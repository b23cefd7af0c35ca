package io.holdfast.chaos.faults;

import static io.holdfast.chaos.rig.LocalCluster.CREDENTIALS;
import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.clients.StockClient;
import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.resp.Resp;
import io.lettuce.core.RedisChannelHandler;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisConnectionStateListener;
import io.lettuce.core.TrackingArgs;
import io.lettuce.core.support.caching.CacheAccessor;
import io.lettuce.core.support.caching.ClientSideCaching;
import java.net.SocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.csc.CacheConfig;

/**
 * The caches of Jedis, Lettuce and redis-py, which rest on CLIENT TRACKING, through a crash. The
 * first two follow the sentinels. redis-py cannot cache there, and keeps one connection to a proxy.
 */
@Tag("peer")
@Tag("slow")
class ClientSideCachingTest extends Scenario {
  private static final String KEY = "cached-by-clients";
  private static final int READS = 20;

  @Test
  void theyServeHitsAndFollowEveryWriteOfEitherMaster() throws Exception {
    Address proxy = new Address(bed.master().host(), Ports.free());
    List<StockClient> clients =
        List.of(jedis(), lettuce(), StockClient.redisPy("caching", List.of(proxy)));
    try (var _ = cluster.spawn(List.of("proxy", "--port", proxy.port(), "--threads", 1))) {
      assertCachesFollow(clients, "first");
      assertCachesFollow(clients, "second");
      Address master = bed.master();
      bed.kill(master);
      bed.load().awaitSuccessorTo(master);
      assertCachesFollow(clients, "third");
      assertCachesFollow(clients, "fourth");
    } finally {
      clients.forEach(client -> client.close().run());
    }
  }

  private void assertCachesFollow(List<StockClient> clients, String value) {
    call(bed.master(), "SET", KEY, value);
    for (StockClient client : clients) {
      patiently()
          .alias(client.name())
          .ignoreExceptions()
          .until(() -> value.equals(client.get().apply(KEY)));
      try (ServerConnection monitor = cluster.open(bed.master())) {
        monitor.call("MONITOR");
        for (int i = 0; i < READS; i++) {
          assertThat(client.get().apply(KEY)).as(client.name()).isEqualTo(value);
        }
        call(bed.master(), "ECHO", "the end");
        assertThat(
                Stream.generate(monitor::read)
                    .map(Resp::asText)
                    .takeWhile(line -> !line.contains("the end"))
                    .filter(line -> line.contains(KEY)))
            .as("the reads of %s that reached the master", client.name())
            .hasSizeLessThan(READS / 2);
      }
    }
  }

  private StockClient jedis() {
    var jedis =
        Testbed.jedisBuilder(cluster)
            .clientConfig(
                DefaultJedisClientConfig.builder().password(CREDENTIALS.password()).resp3().build())
            .cacheConfig(CacheConfig.builder().build())
            .build();
    return new StockClient("Jedis", jedis::set, jedis::get, jedis::close);
  }

  /** With the listener that docs/compatibility.md asks for. */
  private StockClient lettuce() {
    RedisClient client = RedisClient.create();
    var connection = client.connect(Testbed.lettuceUri(cluster));
    Map<String, String> cache = new ConcurrentHashMap<>();
    connection.addListener(
        new RedisConnectionStateListener() {
          @Override
          public void onRedisConnected(RedisChannelHandler<?, ?> handler, SocketAddress server) {
            var _ =
                connection
                    .async()
                    .clientTracking(TrackingArgs.Builder.enabled())
                    .thenRun(cache::clear);
          }
        });
    var frontend =
        ClientSideCaching.enable(
            CacheAccessor.forMap(cache), connection, TrackingArgs.Builder.enabled());
    return new StockClient("Lettuce", connection.sync()::set, frontend::get, client::close);
  }
}
