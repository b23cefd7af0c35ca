package io.holdfast.sentinel.core;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.Member;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;

/**
 * The cluster as one sentinel sees it at one moment.
 *
 * @param shards by name
 * @param peers the other voters
 * @param holdouts the members that keep the cluster below this sentinel's format level
 */
public record SentinelView(
    ClusterMap map,
    SortedMap<String, ShardView> shards,
    List<Peer> peers,
    List<FormatLevel.Holdout> holdouts) {
  /** Another sentinel, how long ago it was last heard, and whom it lately could not reach. */
  public record Peer(Address address, boolean down, long silentMillis, Set<Member> votesDown) {}
}
