package io.holdfast.chaos.faults;

import static io.holdfast.chaos.clients.StockClient.valkey;
import static io.holdfast.chaos.rig.Deployment.SHARD;
import static io.holdfast.chaos.rig.LocalCluster.CREDENTIALS;
import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.clients.QueueLibrary;
import io.holdfast.chaos.load.ConsumerGroup;
import io.holdfast.chaos.rig.Hosts;
import io.holdfast.chaos.rig.LocalCluster;
import io.holdfast.chaos.rig.Program;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Ports;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import redis.clients.jedis.DefaultJedisClientConfig;
import redis.clients.jedis.HostAndPort;
import redis.clients.jedis.JedisClientConfig;
import redis.clients.jedis.RedisClient;
import redis.clients.jedis.RedisClusterClient;
import redis.clients.jedis.UnifiedJedis;

/** BullMQ, RQ, Celery, Sidekiq and two plain consumer groups, all at work on one cluster. */
@Tag("peer")
@Tag("slow")
@Timeout(value = 10, unit = TimeUnit.MINUTES)
class QueueLibrariesTest {
  private static final JedisClientConfig LOGIN =
      DefaultJedisClientConfig.builder()
          .password(CREDENTIALS.password())
          .timeoutMillis(10_000)
          .build();

  private static Path home;
  private static Testbed<LocalCluster> bed;
  private static LocalCluster cluster;
  private static Address proxy;
  private static Program proxyProcess;

  @BeforeAll
  static void start() throws IOException {
    home = Testbed.newHome();
    bed = Testbed.holdfast(home, Hosts.LOOPBACK);
    cluster = bed.cluster;
    proxy = new Address(cluster.nodes().getFirst().host(), Ports.free());
    proxyProcess = cluster.spawn(List.of("proxy", "--port", proxy.port()));
    bed.mend();
    patiently()
        .until(
            () ->
                valkey("cli", proxy, "CONFIG", "SET", "maxmemory-policy", "noeviction")
                    .equals("OK"));
  }

  @AfterAll
  static void stop() {
    bed.close();
  }

  @Test
  void noJobIsLostWhenMastersAndThenAllProcessesAreKilled() throws Exception {
    try (var bullMq = QueueLibrary.bullMq(home, cluster.sentinels());
        var rq = QueueLibrary.rq(home, proxy);
        var celery = QueueLibrary.celery(home, cluster.sentinels());
        var sidekiq = QueueLibrary.sidekiq(home, cluster.sentinels());
        var viaProxy = new ConsumerGroup(proxyClient(), "via-proxy");
        var viaClusterPort = new ConsumerGroup(clusterClient(), "via-cluster-port")) {
      List<QueueLibrary> libraries = List.of(bullMq, rq, celery, sidekiq);
      List<ConsumerGroup> groups = List.of(viaProxy, viaClusterPort);
      awaitBusy(libraries, groups);

      // Celery itself drops a job if its connection breaks between the pop and its note of that.
      try (var _ = celery.holdWorker()) {
        killMaster();
      }
      awaitBusy(libraries, groups);

      // This finds the workers blocked on empty queues.
      libraries.forEach(QueueLibrary::drain);
      bed.mend();
      killMaster();
      awaitBusy(libraries, groups);

      bed.mend();
      try (var _ = celery.holdWorker()) {
        cluster.nodes().forEach(bed::kill);
        cluster.sentinels().forEach(bed::kill);
        proxyProcess.kill();
      }
      proxyProcess.start();
      bed.mend();
      awaitBusy(libraries, groups);

      libraries.forEach(QueueLibrary::drain);
      groups.forEach(ConsumerGroup::assertNothingWasLost);
    }
  }

  /** It exits at the first error. */
  @Test
  void valkeyBenchmarkFinishesItsDefaultRun() throws InterruptedException {
    for (Address server : List.of(cluster.master(SHARD), proxy)) {
      assertThat(valkey("benchmark", server, "-n", 100, "-c", 4, "-q"))
          .contains("PING_INLINE: ", "XADD: ", "FCALL: ");
    }
  }

  private static void awaitBusy(List<QueueLibrary> libraries, List<ConsumerGroup> groups) {
    libraries.forEach(QueueLibrary::feed);
    libraries.forEach(QueueLibrary::awaitBusy);
    groups.forEach(ConsumerGroup::awaitProgress);
  }

  private static void killMaster() throws InterruptedException {
    bed.kill(cluster.master(SHARD));
  }

  private static UnifiedJedis proxyClient() {
    return RedisClient.builder()
        .hostAndPort(proxy.host(), proxy.port())
        .clientConfig(LOGIN)
        .build();
  }

  private static UnifiedJedis clusterClient() {
    Set<HostAndPort> seeds =
        cluster.nodes().stream()
            .map(node -> new HostAndPort(node.host(), node.port() + 1000))
            .collect(toSet());
    return RedisClusterClient.builder().nodes(seeds).clientConfig(LOGIN).build();
  }
}
