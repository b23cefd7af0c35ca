package io.holdfast.sentinel.core;

import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.Shard;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SequencedMap;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * Keeps the nodes' maps up to date, at a cost that follows what has changed and not the map's size.
 *
 * <p>A node is sent the shards that changed since the version it last reported. While those are
 * few, that happens at once. When many change together, as when a rack fails, a node gets its own
 * shard at once, since its role depends on it, and the rest in one message from one sentinel.
 */
final class MapDistributor {
  private static final int FEW_SHARDS = 8;

  private final Turn turn;
  private final Votes votes;

  /** The version at which this sentinel saw each shard change last, oldest first. */
  private final SequencedMap<String, Long> changedAt = new LinkedHashMap<>();

  private final Map<String, Long> slotsChangedAt = new HashMap<>();
  private ClusterMap map = ClusterMap.EMPTY;

  /** A node with an older map may list a shard that is gone, which no partial map can tell it. */
  private long wholeBefore;

  MapDistributor(Turn turn, Votes votes) {
    this.turn = turn;
    this.votes = votes;
  }

  /** Returns whether some slots have a new master, which concerns every node. */
  boolean applied(ClusterMap latest) {
    if (changedAt.isEmpty() || changedAt.keySet().retainAll(latest.shards().keySet())) {
      wholeBefore = latest.version();
      slotsChangedAt.keySet().retainAll(latest.shards().keySet());
    }
    boolean rerouted = false;
    for (Shard shard : latest.shards().values()) {
      Shard before = map.shards().get(shard.name());
      if (!shard.equals(before)) {
        changedAt.putLast(shard.name(), latest.version());
        boolean reslotted = !shard.slots().equals(before == null ? List.of() : before.slots());
        if (reslotted) {
          slotsChangedAt.put(shard.name(), latest.version());
        }
        rerouted |= reslotted || (before != null && before.failingOver() && !shard.failingOver());
      }
    }
    map = latest;
    return rerouted;
  }

  /** Tells a node of a change to its own shard. */
  void tellOfOwn(NodeMonitor monitor, Shard shard) {
    // A lost sentinel group is founded again from the nodes' maps, which must not miss a move.
    if (lacksFew(monitor) || monitor.mapVersion() < slotsChangedAt.getOrDefault(shard.name(), 0L)) {
      sendMap(monitor);
    } else {
      monitor.sendNews(new Message.ShardUpdate(map.clusterId(), map.version(), shard));
    }
  }

  /** Tells a node of a change to another shard, if that is cheap and it has not been told. */
  void tellOfOthers(NodeMonitor monitor) {
    if (monitor.sinceNewsSent() > 0 && !monitor.down() && lacksFew(monitor)) {
      sendMap(monitor);
    }
  }

  /** Sends what a node's report shows it to lack. */
  void heard(NodeMonitor monitor, Shard shard) {
    if (monitor.mapVersion() >= map.version()) {
      monitor.mapMoved();
      return;
    }
    if (monitor.sinceNewsSent() < turn.downAfter() / 10) {
      return; // The last message may still be on its way.
    }
    if (monitor.shardVersion() < changedAt.getOrDefault(shard.name(), 0L)) {
      tellOfOwn(monitor, shard);
    } else if (lacksFew(monitor)
        || monitor.sinceMapMoved() > (1 + votes.turnFor(monitor.member())) * turn.downAfter() / 2) {
      sendMap(monitor);
    }
  }

  private boolean lacksFew(NodeMonitor monitor) {
    return since(monitor) == 0
        ? map.shards().size() <= FEW_SHARDS
        : changesAfter(since(monitor)).skip(FEW_SHARDS).findAny().isEmpty();
  }

  private void sendMap(NodeMonitor monitor) {
    long since = since(monitor);
    ClusterMap news = map;
    if (since != 0) {
      SortedMap<String, Shard> changed = new TreeMap<>();
      changesAfter(since).forEach(name -> changed.put(name, map.shard(name).orElseThrow()));
      news = new ClusterMap(map.clusterId(), map.version(), changed, map.settings());
    }
    monitor.sendNews(new Message.MapUpdate(news, since));
    monitor.mapMoved();
  }

  private long since(NodeMonitor monitor) {
    return monitor.mapVersion() < wholeBefore ? 0 : monitor.mapVersion();
  }

  private Stream<String> changesAfter(long version) {
    return changedAt.reversed().entrySet().stream()
        .takeWhile(change -> change.getValue() > version)
        .map(Map.Entry::getKey);
  }
}
