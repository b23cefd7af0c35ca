package io.holdfast.ops.web;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.CopyStatus;
import io.holdfast.protocol.cluster.Loss;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.NodeFigures;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.sentinel.control.Status;
import io.holdfast.sentinel.core.ShardView;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;

/**
 * Serves the real dashboard for a cluster that a test describes, in states that a real one passes
 * through too quickly. Shard {@code a} has the nodes {@code a0}, its master, to {@code a2}, and
 * shard {@code b} likewise.
 */
final class StagedSentinel implements Site {
  private static final long GIB = 1L << 30;
  private static final List<String> SHARDS = List.of("a", "b");

  private final Set<String> down = new HashSet<>();
  private final Map<String, CopyStatus> copies = new HashMap<>();
  private final List<Loss> losses = new ArrayList<>();
  private boolean behind;

  synchronized void stop(String... nodes) {
    down.addAll(List.of(nodes));
  }

  synchronized void report(String node, CopyStatus copy) {
    copies.put(node, copy);
  }

  synchronized void loseInEachShard(Loss loss) {
    losses.add(loss);
  }

  synchronized void setBehind(boolean value) {
    behind = value;
  }

  @Override
  public synchronized Optional<Page> page(String path, Map<String, List<String>> query) {
    return new Dashboard(this::status, this::figures, List::<ClusterEvent>of).page(path, query);
  }

  private Status status() {
    List<Status.Voter> voters =
        IntStream.range(0, 3)
            .mapToObj(
                n ->
                    new Status.Voter(
                        "s" + n,
                        new Address("10.0.0.1" + n, 26379 + n),
                        n == 0,
                        false,
                        List.copyOf(down),
                        null))
            .toList();
    return new Status(
        voters.getFirst().address(),
        null,
        voters,
        ClusterMap.EMPTY,
        SHARDS.stream().map(this::shard).toList(),
        0,
        List.of(),
        behind,
        Map.of());
  }

  private ShardView shard(String name) {
    List<ShardView.Node> nodes = IntStream.range(0, 3).mapToObj(n -> node(name, n)).toList();
    List<NodeInfo> infos = nodes.stream().map(ShardView.Node::info).toList();
    List<Member> members = infos.stream().map(NodeInfo::member).toList();
    int first = 8192 * SHARDS.indexOf(name);
    Shard shard =
        new Shard(
            name,
            1,
            Shard.Phase.SERVING,
            members.getFirst(),
            members,
            1,
            List.of(new SlotRange(first, first + 8191)),
            infos,
            List.of(),
            null,
            false,
            null,
            losses,
            List.of());
    String waiting =
        "no in-sync copy can be reached (10.0.0.10:6379 is down, 10.0.0.11:6379 is down)";
    return new ShardView(shard, nodes, down.contains(name + 0) ? waiting : null, null, 0);
  }

  private ShardView.Node node(String shard, int n) {
    String id = shard + n;
    Address address = new Address("10.0.0.1" + n, 6379 + SHARDS.indexOf(shard));
    boolean gone = down.contains(id);
    return new ShardView.Node(
        new NodeInfo(new Member(id, 1), address, 7379, 0, GIB, false),
        n == 0,
        true,
        gone,
        gone,
        !gone,
        0,
        12_300,
        null,
        copies.getOrDefault(id, CopyStatus.SOUND),
        0L,
        false);
  }

  /** Each node has 1,000 keys in 20 MiB, and the last of each shard is short of disk. */
  private Map<String, NodeFigures> figures() {
    Map<String, NodeFigures> figures = new HashMap<>();
    long now = System.currentTimeMillis();
    for (String shard : SHARDS) {
      for (int n = 0; n < 3; n++) {
        var disk = new NodeFigures.DiskSpace(n == 2 ? GIB : 80 * GIB, GIB / 16, 4 * GIB);
        figures.put(
            shard + n,
            new NodeFigures(
                now,
                9 * now,
                3 * now,
                now,
                1000,
                4,
                20 << 20,
                GIB,
                Map.of("10.0.0.11:6379", 14_000L),
                List.of(),
                disk));
      }
    }
    figures.keySet().removeAll(down);
    return figures;
  }

  @Override
  public Duration silence() {
    return Duration.ZERO;
  }

  @Override
  public String whyNotReady() {
    return null;
  }

  @Override
  public void measure(Metrics metrics) {}
}
