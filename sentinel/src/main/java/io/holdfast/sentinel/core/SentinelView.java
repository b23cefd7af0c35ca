package io.holdfast.sentinel.core;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.ClusterMap;
import java.util.List;
import java.util.SortedMap;

/**
 * The cluster as one sentinel sees it at one moment.
 *
 * @param shards by name
 * @param peers the other voters
 */
public record SentinelView(ClusterMap map, SortedMap<String, ShardView> shards, List<Peer> peers) {
  /** Another sentinel, and how long ago it was last heard. */
  public record Peer(Address address, boolean down, long silentMillis) {}
}
