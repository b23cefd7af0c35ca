package io.holdfast.sentinel.control;

import static java.util.Comparator.comparingLong;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.link.LinkDialer;
import io.holdfast.sentinel.core.ClusterState;
import io.holdfast.sentinel.core.ShardView;
import io.holdfast.sentinel.core.SizeLimits;
import io.holdfast.sentinel.group.Membership;
import io.holdfast.sentinel.group.Outcome;
import io.netty.channel.EventLoop;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Carries a cluster on after its sentinels' majority is gone for good.
 *
 * <p>The lost group may have decided things that this sentinel never heard, but a decision has no
 * effect until a node acts on it, and nodes keep the maps they act on. Only the members of a
 * shard's in-sync set can take it further. So once all of them have shown that they have no newer
 * map, the newest one found is as good as the truth, and a new group fences every shard from there.
 *
 * <p>It is rare and slow, so it is written as plain steps on a thread of its own.
 */
public final class Recovery {
  private static final String MAP_PURPOSE = "map";
  private static final Duration TIME_LIMIT = Duration.ofSeconds(15);
  private static final Duration POLL = Duration.ofMillis(20);

  /** Long enough for an election to end, and for every sentinel that runs to have answered. */
  private static final Duration SECOND_THOUGHTS = Duration.ofSeconds(2);

  /** The map of a group that this sentinel founds by itself, and so at its own format level. */
  private static final ClusterMap FOUNDED_ALONE =
      ClusterState.EMPTY.apply(new Change.Found("new", FormatLevel.HIGHEST), 0).map();

  /** Why recovery stops, in a line for the operator. */
  private static final class Obstacle extends Exception {
    private static final long serialVersionUID = 1;

    Obstacle(String why) {
      super(why);
    }
  }

  private final EventLoop loop;
  private final LinkDialer dialer;
  private final ControlLoop control;
  private final Membership membership;
  private final AtomicBoolean running = new AtomicBoolean();

  public Recovery(EventLoop loop, LinkDialer dialer, ControlLoop control, Membership membership) {
    this.loop = loop;
    this.dialer = dialer;
    this.control = control;
    this.membership = membership;
  }

  /**
   * Recovers, and completes when every shard has a master again.
   *
   * @param nodes to ask, besides those that this sentinel knows or has heard from
   * @param force goes on although some in-sync node does not answer
   */
  public CompletableFuture<Outcome> start(List<Address> nodes, boolean force) {
    if (!running.compareAndSet(false, true)) {
      return CompletableFuture.completedFuture(Outcome.failed("a recovery is under way"));
    }
    return CompletableFuture.supplyAsync(
        () -> {
          try {
            return recover(nodes, force);
          } catch (Obstacle | InterruptedException e) {
            return Outcome.failed(String.valueOf(e.getMessage()));
          } finally {
            control.restore(null);
            running.set(false);
          }
        },
        Thread::startVirtualThread);
  }

  private Outcome recover(List<Address> nodes, boolean force)
      throws Obstacle, InterruptedException {
    if (!hasLeader()) {
      Thread.sleep(SECOND_THOUGHTS);
    }
    ClusterMap own = control.view().state().map();
    if (hasLeader() && !own.shards().isEmpty()) {
      throw new Obstacle("these sentinels have a leader and shards: there is nothing to recover");
    }
    Set<Address> known = new HashSet<>(nodes);
    known.addAll(control.foreignNodes());
    Map<Address, ClusterMap> maps = new HashMap<>();
    ClusterMap newest = gather(own, known, maps);
    List<Address> missing = missingInSyncNodes(newest, maps);
    if (!missing.isEmpty() && !force) {
      throw new Obstacle(
          "the in-sync nodes at "
              + missing
              + " do not answer, and may have taken writes without the others; start them, or"
              + " accept that with --force");
    }
    Change.Restore restore = new Change.Restore(newest);
    boolean needsGroup = !hasLeader();
    Optional<String> tooLarge = SizeLimits.obstacle(restore, needsGroup ? FOUNDED_ALONE : own);
    if (tooLarge.isPresent()) {
      throw new Obstacle(tooLarge.get());
    }
    control.restore(restore);
    if (needsGroup) {
      Outcome founded = membership.refound().join();
      if (founded.error() != null) {
        return founded;
      }
    }
    awaitMasters(newest);
    return Outcome.DONE;
  }

  private boolean hasLeader() {
    return membership.roster().waiting() == null;
  }

  /** Asks nodes until the newest map names none that has not been asked, and returns that map. */
  private ClusterMap gather(ClusterMap own, Set<Address> known, Map<Address, ClusterMap> maps)
      throws Obstacle {
    known.addAll(addressesIn(own));
    ClusterMap newest;
    do {
      ask(known.stream().filter(address -> !maps.containsKey(address)).toList(), maps);
      newest = newest(own, maps.values());
    } while (known.addAll(addressesIn(newest)));
    return newest;
  }

  /** A node that does not answer is put down with the empty map. */
  private void ask(List<Address> nodes, Map<Address, ClusterMap> maps) {
    Map<Address, CompletableFuture<ClusterMap>> calls = new HashMap<>();
    for (Address node : nodes) {
      calls.put(node, dialer.call(loop, node, MAP_PURPOSE, Map.of(), ClusterMap.class));
    }
    calls.forEach((node, call) -> maps.put(node, call.exceptionally(_ -> ClusterMap.EMPTY).join()));
  }

  private static ClusterMap newest(ClusterMap own, Collection<ClusterMap> answers) throws Obstacle {
    List<ClusterMap> maps = new ArrayList<>(answers);
    if (!own.shards().isEmpty()) {
      maps.removeIf(map -> !map.clusterId().equals(own.clusterId()));
      maps.add(own);
    }
    maps.removeIf(map -> map.shards().isEmpty());
    if (maps.stream().map(ClusterMap::clusterId).distinct().count() > 1) {
      throw new Obstacle("nodes of more than one cluster answer; stop those that do not belong");
    }
    return maps.stream()
        .max(comparingLong(ClusterMap::version))
        .orElseThrow(() -> new Obstacle("no node with a map answers; name one by its address"));
  }

  private static List<Address> addressesIn(ClusterMap map) {
    return map.shards().values().stream()
        .flatMap(shard -> shard.nodes().stream())
        .map(NodeInfo::address)
        .toList();
  }

  private static List<Address> missingInSyncNodes(ClusterMap map, Map<Address, ClusterMap> maps) {
    List<Address> missing = new ArrayList<>();
    for (Shard shard : map.shards().values()) {
      for (Member member : shard.inSync()) {
        Address address = shard.node(member.id()).orElseThrow().address();
        if (!maps.getOrDefault(address, ClusterMap.EMPTY).clusterId().equals(map.clusterId())) {
          missing.add(address);
        }
      }
    }
    return missing;
  }

  private void awaitMasters(ClusterMap source) throws Obstacle, InterruptedException {
    long deadline = System.nanoTime() + TIME_LIMIT.toNanos();
    for (String pending = pending(source); !pending.isEmpty(); pending = pending(source)) {
      if (System.nanoTime() - deadline > 0) {
        throw new Obstacle(pending);
      }
      Thread.sleep(POLL);
    }
  }

  /** What has yet to happen, or the empty string. */
  private String pending(ClusterMap source) {
    ClusterView now = control.view();
    ClusterMap map = now.state().map();
    if (!map.clusterId().equals(source.clusterId()) || map.version() <= source.version()) {
      return "the new group has not taken the map; stop any node that was never in the cluster,"
          + " and start this sentinel on an empty --dir";
    }
    for (ShardView view : now.health().shards().values()) {
      if (view.nodes().stream().noneMatch(node -> node.master() && node.online())
          || view.shard().failingOver()) {
        return "the group is recovered, but shard "
            + view.shard().name()
            + " waits: "
            + view.waiting();
      }
    }
    return "";
  }
}
