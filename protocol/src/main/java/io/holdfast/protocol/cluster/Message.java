package io.holdfast.protocol.cluster;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import io.holdfast.protocol.Address;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A control message. Each is one-way and says who sent it, so it does not matter which link carries
 * it. Any may be lost, delayed, repeated or overtaken. Times are nanoseconds on a monotonic clock,
 * and mean something only to the process that read that clock.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
@JsonSubTypes({
  @JsonSubTypes.Type(Message.Probe.class),
  @JsonSubTypes.Type(Message.MapUpdate.class),
  @JsonSubTypes.Type(Message.ShardUpdate.class),
  @JsonSubTypes.Type(value = Message.RegistrationDenied.class, name = "Refusal"),
  @JsonSubTypes.Type(Message.Holdouts.class),
  @JsonSubTypes.Type(Message.Beat.class),
  @JsonSubTypes.Type(Message.BeatAck.class),
  @JsonSubTypes.Type(Message.CutBack.class),
  @JsonSubTypes.Type(Message.Report.class),
  @JsonSubTypes.Type(Message.Starting.class),
  @JsonSubTypes.Type(Message.Opinion.class),
  @JsonSubTypes.Type(Message.Forward.class)
})
public sealed interface Message {
  /** A message that a node takes. */
  sealed interface ToNode extends Message {}

  /** A message that a sentinel takes. */
  sealed interface ToSentinel extends Message {}

  /** A sentinel asks the node it expects at an address for a {@link Report}. */
  record Probe(String clusterId, Address sentinel, Member target, long sentAt, long downAfter)
      implements ToNode {}

  /**
   * A sentinel brings a node's map up to date. A map with a new epoch is also the fence.
   *
   * @param since 0 if the map is whole; or else it has only the shards that changed after this
   *     version
   */
  record MapUpdate(ClusterMap map, long since) implements ToNode {}

  /** A node's own shard as of a version of the map, ahead of a {@link MapUpdate} that is large. */
  record ShardUpdate(String clusterId, long version, Shard shard) implements ToNode {}

  /** A sentinel will not register {@code node}. */
  record RegistrationDenied(Member node, String reason) implements ToNode {}

  /** A sentinel names the members that keep the {@link FormatLevel} from rising. */
  record Holdouts(String clusterId, String members) implements ToNode {}

  /**
   * A master asks a replica for a lease, and grants it one for reads.
   *
   * @param lease how long the replica is to promise not to serve as master
   * @param readsUntil on the replica's clock; null if it may not serve reads
   * @param streaming whether the master has a replication link to this replica
   * @param online whether the replica has caught up and, unless it is a standby, is in sync
   * @param committed how far the log has committed; null from a master at the first format level
   */
  record Beat(
      Member master,
      Member replica,
      long epoch,
      long sentAt,
      long lease,
      @Nullable Long readsUntil,
      boolean streaming,
      boolean online,
      @Nullable Long committed)
      implements ToNode {}

  /**
   * A replica grants the lease that a {@link Beat} asked for.
   *
   * @param beatSentAt echoes the beat
   * @param lease echoes the beat
   * @param sentAt what its next read lease is timed from
   * @param busy it is at work on something long, so its acknowledgements may be late
   * @param leaving it is shutting down: it gives up its read lease and asks to be dropped
   * @param unfit it is loading or has a bad disk, so no acknowledgement is to be expected
   * @param flushingFor the id of the {@link Move} for which it has flushed its log and flushes each
   *     write, or 0; null if it keeps no log
   */
  record BeatAck(
      Member replica,
      Member master,
      long epoch,
      long beatSentAt,
      long lease,
      long sentAt,
      boolean busy,
      boolean leaving,
      boolean unfit,
      @Nullable Long flushingFor)
      implements ToNode {}

  /**
   * A master answers a {@link SyncRequest} that {@code canCutBack}: the replica's log, which ends
   * at {@code from}, agrees with the master's only up to the offset {@code to}.
   */
  record CutBack(Member master, Member replica, long epoch, Position from, long to)
      implements ToNode {}

  /**
   * A node tells a sentinel how it is: to register, to answer a probe, and when that changes.
   *
   * @param clusterId empty if it has never joined a cluster
   * @param sequence orders the reports of one incarnation
   * @param probeSentAt echoes the probe that this answers, if any
   * @param shardVersion the version of the map as of which it knows its own shard
   * @param position null if it has no usable data; final while {@link NodeStatus#fencedEpoch} is
   *     set
   * @param dataAgeMillis how long ago its data was last known to be up to date, if it has any
   * @param level the highest {@link FormatLevel} that it understands
   */
  record Report(
      String clusterId,
      String shard,
      NodeInfo node,
      long sequence,
      @Nullable Long probeSentAt,
      long mapVersion,
      long shardVersion,
      @Nullable Position position,
      @Nullable Long dataAgeMillis,
      NodeStatus status,
      int level)
      implements ToSentinel {
    public Report {
      level = FormatLevel.reported(level);
    }
  }

  /**
   * A node has restarted, and will register when it has read its log. It says so over and over,
   * from the second {@link FormatLevel} on.
   */
  record Starting(String clusterId, String shard, Member node) implements ToSentinel {}

  /** A sentinel tells another which nodes it cannot reach, and its own {@link FormatLevel}. */
  record Opinion(Address sentinel, List<Member> down, int level) implements ToSentinel {
    public Opinion {
      level = FormatLevel.reported(level);
    }
  }

  /**
   * A sentinel hands a change to whichever one leads the group.
   *
   * @param mapVersion of the map on which the change was decided, if it was decided on one
   */
  record Forward(Address sentinel, Change change, @Nullable Long mapVersion)
      implements ToSentinel {}
}
