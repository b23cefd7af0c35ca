package io.holdfast.protocol.cluster;

import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Something that happened to the cluster. Events are hints; the map is the truth.
 *
 * @param number counts from 1 without gaps, and is the same on every sentinel
 * @param timeMillis the wall clock of the sentinel that led the group
 * @param name the pub/sub channel, Redis Sentinel's where it has one: {@code +switch-master}
 * @param payload the pub/sub message, in Redis Sentinel's form
 * @param fields the same facts by name: shard, epoch, node, address, from, reason
 */
public record ClusterEvent(
    long number, long timeMillis, String name, String payload, SortedMap<String, String> fields) {

  /** The sentinels' pub/sub channel that carries every event, as JSON. */
  public static final String CHANNEL = "holdfast:events";

  public ClusterEvent {
    fields = Collections.unmodifiableSortedMap(new TreeMap<>(fields));
  }
}
