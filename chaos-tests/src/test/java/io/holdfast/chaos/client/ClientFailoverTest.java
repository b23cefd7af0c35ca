package io.holdfast.chaos.client;

import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.rig.LocalCluster;
import io.holdfast.client.Event;
import io.holdfast.client.HoldfastClient;
import io.holdfast.protocol.Address;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Java client hides failovers and slot moves, and applies each write once. */
@Tag("slow")
class ClientFailoverTest {
  private static final int THREADS = 64;
  private static final int COUNTERS = 16;
  private static final int KILLS = 20;

  private final AtomicLongArray calls = new AtomicLongArray(COUNTERS);
  private final List<Future<?>> callers = new ArrayList<>();
  private volatile boolean flatOut;
  private volatile boolean over;

  @Test
  void countsEveryIncrementThroughTwentyMasterKillsAndARebalance(@TempDir Path home)
      throws Exception {
    try (var cluster = new LocalCluster(home, 1)) {
      List.of("a", "a").forEach(cluster::addNode);
      cluster.awaitWhole();
      try (var client = connect(cluster);
          var threads = Executors.newFixedThreadPool(THREADS)) {
        List<Event.MasterSwitched> switches = new CopyOnWriteArrayList<>();
        client.onEvent(Event.MasterSwitched.class, switches::add);
        IntStream.range(0, THREADS)
            .forEach(n -> callers.add(threads.submit(() -> increment(client, n % COUNTERS))));
        try {
          rebalanceAndKill(cluster);
        } finally {
          over = true;
        }
        for (Future<?> caller : callers) {
          caller.get();
        }
        for (int counter = 0; counter < COUNTERS; counter++) {
          assertThat(client.get("counter:" + counter)).isEqualTo("" + calls.get(counter));
        }
        patiently().untilAsserted(() -> assertThat(switches).hasSizeGreaterThanOrEqualTo(KILLS));
      }
    }
  }

  private static HoldfastClient<String> connect(LocalCluster cluster) {
    return HoldfastClient.builder(cluster.sentinels().getFirst().toString())
        .password(LocalCluster.CREDENTIALS.password())
        .timeout(Duration.ofSeconds(30))
        .connect();
  }

  private void rebalanceAndKill(LocalCluster cluster) throws Exception {
    List.of("b", "b").forEach(cluster::addNode);
    cluster.awaitWhole();
    flatOut = true;
    cluster.run("rebalance").success();
    List<String> shards = List.of("a", "b");
    for (String shard : shards) {
      try (var master = cluster.open(cluster.master(shard))) {
        master.call("HF.HELLO");
        assertThat(master.call("SCAN", 0, "COUNT", 100_000).asList().get(1).asList()).isNotEmpty();
      }
    }
    for (int kills = 0; kills < KILLS; kills += shards.size()) {
      List<Address> masters = List.of(cluster.master("a"), cluster.master("b"));
      flatOut = true;
      awaitProgress();
      masters.forEach(master -> cluster.server(master).kill());
      flatOut = false;
      masters.forEach(master -> cluster.server(master).start());
      awaitProgress();
      cluster.awaitWhole();
    }
  }

  /** Waits until each counter has risen by more than its calls in flight, or a caller fails. */
  private void awaitProgress() {
    long[] before = IntStream.range(0, COUNTERS).mapToLong(calls::get).toArray();
    patiently()
        .pollInterval(Duration.ofMillis(10))
        .until(
            () ->
                callers.stream().anyMatch(Future::isDone)
                    || IntStream.range(0, COUNTERS)
                        .allMatch(n -> calls.get(n) > before[n] + THREADS / COUNTERS));
  }

  /** Flat out when a fault comes, and gently while the processors are needed to restart nodes. */
  private Void increment(HoldfastClient<String> client, int counter) throws InterruptedException {
    while (!over) {
      client.incr("counter:" + counter);
      calls.incrementAndGet(counter);
      if (!flatOut) {
        Thread.sleep(100);
      }
    }
    return null;
  }
}
