package io.holdfast.chaos.faults;

import static io.holdfast.chaos.rig.LocalCluster.patiently;

import io.holdfast.chaos.clients.Application;
import io.holdfast.chaos.clients.RedissonApplication;
import io.holdfast.chaos.clients.SpringApplication;
import io.holdfast.chaos.clients.StockClient;
import io.holdfast.chaos.clients.Traffic;
import io.holdfast.protocol.Address;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Spring, Redisson, redis-py and ioredis, set up as for Redis Sentinel, all at work at once. */
@Tag("peer")
@Tag("slow")
class ApplicationsTest extends Scenario {
  private final List<Traffic> traffic = new ArrayList<>();

  /** The second crash leaves no replica, on which Redisson's reads and locks otherwise lean. */
  @Test
  void theyOutliveTwoMastersAndLoseNothing() throws Exception {
    List<Address> sentinels = cluster.sentinels();
    try (Application spring = new SpringApplication(sentinels);
        Application redisson = new RedissonApplication(sentinels);
        AutoCloseable _ = () -> traffic.forEach(Traffic::close)) {
      start(StockClient.redisPy("sentinel", sentinels));
      start(StockClient.ioredis("sentinel", sentinels));
      spring.clients().forEach(this::start);
      redisson.clients().forEach(this::start);
      Traffic.awaitProgress(traffic);

      crashTheMaster();
      crashTheMaster();

      Traffic.assertNothingWasLost(traffic);
      spring.assertIntact();
      redisson.assertIntact();
    }
    // Spring set this, and other scenarios share the cluster.
    call(bed.master(), "CONFIG", "SET", "notify-keyspace-events", "");
  }

  private void start(StockClient client) {
    traffic.add(new Traffic(client));
  }

  private void crashTheMaster() {
    patiently().until(() -> shard().inSync().size() > 1);
    Address master = bed.master();
    bed.kill(master);
    bed.load().awaitSuccessorTo(master);
    Traffic.awaitProgress(traffic);
  }
}
