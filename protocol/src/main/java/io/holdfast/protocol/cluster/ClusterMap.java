package io.holdfast.protocol.cluster;

import java.util.Collections;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The truth about a cluster, as its sentinels have agreed on it.
 *
 * @param clusterId empty until the sentinels have founded the cluster
 * @param version rises with every change
 * @param shards by name
 * @param settings cluster-wide, such as {@link #LOSSY_FAILOVER}
 */
public record ClusterMap(
    String clusterId,
    long version,
    SortedMap<String, Shard> shards,
    SortedMap<String, String> settings) {

  /** "yes" lets a shard promote a stale node, unasked, when no in-sync one can be reached. */
  public static final String LOSSY_FAILOVER = "lossy-failover";

  /** When the latest backup was taken, in epoch milliseconds. No operator can set it. */
  public static final String LAST_BACKUP = "last-backup";

  /** The sentinels' pub/sub channel that carries each new map, as JSON. */
  public static final String CHANNEL = "holdfast:map";

  public static final ClusterMap EMPTY = new ClusterMap("", 0, new TreeMap<>(), new TreeMap<>());

  public ClusterMap {
    shards = Collections.unmodifiableSortedMap(new TreeMap<>(shards));
    settings = Collections.unmodifiableSortedMap(new TreeMap<>(settings));
  }

  public boolean founded() {
    return !clusterId.isEmpty();
  }

  /** The map as clients may see it: the users' rules hold the hashes of their passwords. */
  public ClusterMap withoutUsers() {
    SortedMap<String, String> shown = new TreeMap<>(settings);
    shown.keySet().removeIf(Accounts::isKey);
    return new ClusterMap(clusterId, version, shards, shown);
  }

  public boolean lossyFailover() {
    return "yes".equals(settings.get(LOSSY_FAILOVER));
  }

  /** The {@link FormatLevel} that every member understands. */
  public int level() {
    return FormatLevel.in(settings);
  }

  /** 0 if there has been none. */
  public long lastBackupMillis() {
    return Long.parseLong(settings.getOrDefault(LAST_BACKUP, "0"));
  }

  public Optional<Shard> shard(String name) {
    return Optional.ofNullable(shards.get(name));
  }

  /** This map with the shards of a later, partial one, and with all else of that one's. */
  public ClusterMap updatedBy(ClusterMap part) {
    SortedMap<String, Shard> all = new TreeMap<>(shards);
    all.putAll(part.shards);
    return new ClusterMap(part.clusterId, part.version, all, part.settings);
  }

  /** The shard in which the node with this id is registered. */
  public Optional<Shard> shardOf(String nodeId) {
    return shards.values().stream().filter(shard -> shard.node(nodeId).isPresent()).findFirst();
  }
}
