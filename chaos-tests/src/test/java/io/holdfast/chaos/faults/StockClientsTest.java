package io.holdfast.chaos.faults;

import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import io.lettuce.core.RedisClient;
import io.lettuce.core.RedisException;
import io.lettuce.core.codec.StringCodec;
import io.lettuce.core.masterreplica.MasterReplica;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import redis.clients.jedis.RedisSentinelClient;
import redis.clients.jedis.exceptions.JedisException;

/** Jedis and Lettuce, set up as for Redis Sentinel, write through a crash and a handover. */
@Tag("slow")
class StockClientsTest extends Scenario {
  @Test
  void theyFollowTheMasterAndLoseNoWrite() throws Exception {
    try (RedisSentinelClient jedis = Testbed.jedis(cluster);
        RedisClient lettuce = RedisClient.create();
        var plain = lettuce.connect(Testbed.lettuceUri(cluster));
        var aware = MasterReplica.connect(lettuce, StringCodec.UTF8, Testbed.lettuceUri(cluster));
        var first = new Writer("jedis", jedis::sadd);
        var second = new Writer("lettuce", plain.sync()::sadd);
        var third = new Writer("lettuce-master-replica", aware.sync()::sadd)) {
      List<Writer> writers = List.of(first, second, third);
      writers.forEach(Writer::awaitWrites);

      Address crashed = bed.master();
      bed.kill(crashed);
      bed.load().awaitSuccessorTo(crashed);
      writers.forEach(Writer::awaitWrites);

      bed.mend();
      Address retired = bed.master();
      cluster.handOver();
      bed.load().awaitSuccessorTo(retired);
      writers.forEach(Writer::awaitWrites);

      for (Writer writer : writers) {
        Set<String> acknowledged = Set.copyOf(writer.acknowledged);
        List<Resp> kept = call(bed.master(), "SMEMBERS", writer.key).asList();
        assertThat(kept.stream().map(Resp::asText).collect(toSet())).containsAll(acknowledged);
      }
    }
  }

  /** Adds one new member after another to a set, and remembers which were acknowledged. */
  private static final class Writer implements AutoCloseable {
    final String key;
    final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<Void> ended;
    private volatile boolean running = true;

    Writer(String key, BiConsumer<String, String> add) {
      this.key = key;
      ended = CompletableFuture.runAsync(() -> write(add), Thread.ofPlatform()::start);
    }

    private void write(BiConsumer<String, String> add) {
      for (long member = 0; running; member++) {
        try {
          add.accept(key, Long.toString(member));
          acknowledged.add(Long.toString(member));
        } catch (JedisException | RedisException | CancellationException _) {
          // An application sees errors during a failover, but never has to reconnect by itself.
        }
        LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
      }
    }

    void awaitWrites() {
      int target = acknowledged.size() + 20;
      patiently().alias(key + " writes").until(() -> acknowledged.size() >= target);
    }

    @Override
    public void close() {
      running = false;
      ended.join();
    }
  }
}
