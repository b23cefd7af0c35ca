package io.holdfast.chaos.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.Shard;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/**
 * 500 shards of three nodes, one in each of three racks. It prints what docs/resharding.md gives.
 */
@Tag("slow")
class LargeClusterTest {
  private static final int SHARDS = Integer.getInteger("sim.shards", 500);
  private static final int RACKS = 3;

  /**
   * Counts what sentinels send and receive. A shard's JSON is worked out once, and not per copy.
   */
  private static final class Traffic {
    private final IdentityHashMap<Shard, Integer> shardBytes = new IdentityHashMap<>();
    private final Map<Class<?>, Integer> usualBytes = new HashMap<>();
    long messages;
    long bytes;
    long mapBytes;

    void add(Message message) {
      if (message instanceof Message.Beat || message instanceof Message.BeatAck) {
        return;
      }
      long size =
          switch (message) {
            case Message.MapUpdate update ->
                update.map().shards().values().stream().mapToLong(this::size).sum();
            case Message.ShardUpdate update -> size(update.shard());
            case Message.Opinion opinion -> Json.bytes(opinion).length;
            default ->
                usualBytes.computeIfAbsent(message.getClass(), _ -> Json.bytes(message).length);
          };
      messages++;
      bytes += size;
      mapBytes +=
          message instanceof Message.MapUpdate || message instanceof Message.ShardUpdate ? size : 0;
    }

    private long size(Shard shard) {
      return shardBytes.computeIfAbsent(shard, _ -> Json.bytes(shard).length);
    }
  }

  @Test
  void aRackGoesSilentWithAThirdOfTheNodesAndTheRaftLeader() {
    Cluster.play(
        1,
        c -> {
          List<SimNode> rack = build(c);
          long mapBytes = Json.bytes(c.consensus.state().map()).length;
          Traffic idle = measure(c, () -> c.runFor(1000));
          c.forgetThePast();
          long version = c.consensus.state().map().version();
          long from = c.time.now();

          Traffic storm =
              measure(
                  c,
                  () -> {
                    c.consensus.leader().freeze();
                    rack.forEach(Host::freeze);
                    c.runFor(100);
                    long quiet = c.time.now();
                    settle(c, "every shard to serve", node -> node.checker.lastAckAt() > quiet);
                    System.out.printf(
                        "Every shard serves after %d ms%n", (c.time.now() - from) / 1_000_000);
                    settle(
                        c,
                        "the news to spread",
                        node -> node.view().map().equals(c.consensus.state().map()));
                    System.out.printf(
                        "Every node has the map after %d ms%n", (c.time.now() - from) / 1_000_000);
                  });

          System.out.printf(
              "Map: %,d bytes. Idle: %,d messages and %,d bytes a second. The loss: %,d changes, %,d bytes of maps%n",
              mapBytes,
              idle.messages,
              idle.bytes,
              c.consensus.state().map().version() - version,
              storm.mapBytes);
          assertThat(c.events())
              .filteredOn("+switch-master"::equals)
              .hasSize(Math.ceilDiv(SHARDS, RACKS));
          assertThat(c.nodes).allMatch(node -> node.checker.outage() < Timeline.millis(2000));
          assertThat(idle.mapBytes).isZero();
          assertThat(storm.mapBytes)
              .as("in whole maps for each node")
              .isLessThan(3 * mapBytes * c.nodes.size());
        });
  }

  /** Returns the first rack's nodes, which are the masters of a third of the shards. */
  private static List<SimNode> build(Cluster c) {
    c.requestGapMillis = 100;
    c.startSentinels(RACKS);
    c.await("a Raft leader", () -> c.consensus.state().map().founded());
    List<SimNode> rack = new ArrayList<>();
    for (int place = 0; place < RACKS; place++) {
      for (int shard = 0; shard < SHARDS; shard++) {
        SimNode node = c.addNode("shard-" + shard, false);
        node.start();
        if ((shard + place) % RACKS == 0) {
          rack.add(node);
        }
      }
      c.runFor(place == 0 ? 200 : 0);
    }
    c.awaitHealth();
    settle(
        c,
        "the map to spread",
        node -> node.view().map().version() == c.consensus.state().map().version());
    c.runFor(300);
    return rack;
  }

  private static void settle(Cluster c, String what, Predicate<SimNode> done) {
    for (int step = 0; !c.nodes.stream().filter(Host::running).allMatch(done); step++) {
      assertThat(step).as("waiting for " + what).isLessThan(500);
      c.runFor(20);
    }
  }

  private static Traffic measure(Cluster c, Runnable period) {
    Traffic traffic = new Traffic();
    c.network.wiretap(traffic::add);
    period.run();
    c.network.wiretap(_ -> {});
    return traffic;
  }
}
