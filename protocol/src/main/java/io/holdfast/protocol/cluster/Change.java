package io.holdfast.protocol.cluster;

import com.fasterxml.jackson.annotation.JsonSubTypes;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An entry of the sentinels' replicated log. Each states the conditions under which it was decided,
 * so one that arrives late or twice does no harm.
 */
@JsonTypeInfo(use = JsonTypeInfo.Id.SIMPLE_NAME, property = "type")
@JsonSubTypes({
  @JsonSubTypes.Type(Change.Found.class),
  @JsonSubTypes.Type(Change.Restore.class),
  @JsonSubTypes.Type(Change.RaiseLevel.class),
  @JsonSubTypes.Type(Change.Register.class),
  @JsonSubTypes.Type(Change.Forget.class),
  @JsonSubTypes.Type(Change.Mark.class),
  @JsonSubTypes.Type(Change.SetInSync.class),
  @JsonSubTypes.Type(Change.StartHandover.class),
  @JsonSubTypes.Type(Change.AbortHandover.class),
  @JsonSubTypes.Type(Change.CommitHandover.class),
  @JsonSubTypes.Type(Change.BeginFailover.class),
  @JsonSubTypes.Type(Change.Promote.class),
  @JsonSubTypes.Type(Change.DismissLosses.class),
  @JsonSubTypes.Type(Change.StartMove.class),
  @JsonSubTypes.Type(Change.AdvanceMove.class),
  @JsonSubTypes.Type(Change.AbortMove.class),
  @JsonSubTypes.Type(Change.RemoveShard.class),
  @JsonSubTypes.Type(Change.Configure.class),
  @JsonSubTypes.Type(Change.SetUser.class),
  @JsonSubTypes.Type(Change.Announce.class)
})
public sealed interface Change {
  /**
   * The {@link FormatLevel} below which this is not proposed. A sentinel stops at a kind of change
   * that it does not know, and ignores a field that it does not know.
   */
  default int since() {
    return FormatLevel.FIRST;
  }

  /** Gives a new cluster its id, and the level that its sentinels all understand. */
  record Found(String clusterId, int level) implements Change {}

  /**
   * Raises the {@link FormatLevel}, which every member of the map with this version understands.
   */
  record RaiseLevel(int level, long mapVersion) implements Change {}

  /**
   * Continues, in a new group of sentinels that has no shards yet, from the newest map that the
   * surviving nodes hold. Every shard then elects its master afresh.
   */
  record Restore(ClusterMap map) implements Change {}

  /** Sets a cluster-wide setting. */
  record Configure(String name, String value) implements Change {
    @Override
    public int since() {
      return ClusterSetting.named(name)
          .map(setting -> setting.since(value))
          .orElse(FormatLevel.FIRST);
    }
  }

  /** Replaces an ACL user's rules, if they are still {@code before}. Null means no such user. */
  record SetUser(String name, @Nullable String before, @Nullable String after) implements Change {
    @Override
    public String toString() {
      return "SetUser[" + name + "]";
    }
  }

  /** Numbers an event that does not come from the map, such as {@code +sentinel}. */
  record Announce(String name, String payload) implements Change {}

  /** Removes a shard that has no slots and whose nodes are all down. */
  record RemoveShard(String shard) implements Change {}

  /** A change to a {@link Move}, and so to two shards. */
  sealed interface OfMove extends Change {
    String source();
  }

  /** Starts a move. The source's in-sync version rises, so a late repeat starts no other. */
  record StartMove(
      String source, long epoch, long inSyncVersion, String target, List<SlotRange> slots)
      implements OfMove {}

  /** Ends a phase that both masters have finished. After the last, the slots are the target's. */
  record AdvanceMove(String source, long id, Move.Phase finished) implements OfMove {}

  /** Leaves the slots with the source. */
  record AbortMove(String source, long id, String reason) implements OfMove {}

  /** A change to one shard. */
  sealed interface OfShard extends Change {
    String shard();
  }

  /**
   * Adds a node, or its new incarnation.
   *
   * @param inherits the earlier incarnations whose every acknowledged write its files hold
   * @param level the highest {@link FormatLevel} that it understands
   */
  record Register(String shard, NodeInfo node, List<Member> inherits, boolean hasData, int level)
      implements OfShard {
    public Register {
      level = FormatLevel.reported(level);
    }
  }

  /** Removes a node that is down and that the shard does not depend on. */
  record Forget(String shard, Member member) implements OfShard {}

  /** Records a majority's opinion of a node. */
  record Mark(String shard, Member member, boolean down) implements OfShard {}

  /** The master's compare-and-set on the in-sync set. */
  record SetInSync(String shard, long epoch, long inSyncVersion, List<Member> members)
      implements OfShard {}

  /** Asks the master to pause and let {@code successor} catch up. */
  record StartHandover(String shard, long epoch, long inSyncVersion, Member successor)
      implements OfShard {}

  /** Lets the master carry on. */
  record AbortHandover(String shard, long epoch, Member successor, String reason)
      implements OfShard {}

  /**
   * Gives the successor the next epoch, once the master has paused and its set has its whole log.
   */
  record CommitHandover(String shard, long epoch, long inSyncVersion) implements OfShard {}

  /** Opens the epoch after {@code epoch}, which freezes the in-sync set and fences every node. */
  record BeginFailover(String shard, long epoch, Cause cause) implements OfShard {}

  /** Why a failover begins. */
  enum Cause {
    MASTER_DOWN,
    MASTER_CUT_OFF,
    FORCED
  }

  /**
   * Gives a fenced epoch its master.
   *
   * @param inSync the next in-sync set, all of it fenced; for {@link Basis#EMPTY}, the members
   *     found to have no data
   * @param dataAgeSeconds for a loss, how long ago the master's data was up to date, if it has any
   */
  record Promote(
      String shard,
      long epoch,
      long inSyncVersion,
      Member master,
      List<Member> inSync,
      Basis basis,
      @Nullable Long dataAgeSeconds)
      implements OfShard {
    @Override
    public int since() {
      return basis == Basis.LONGEST_LOG ? FormatLevel.SECOND : FormatLevel.FIRST;
    }
  }

  /** An operator has taken note of the shard's {@link Loss}es up to this epoch. */
  record DismissLosses(String shard, long epoch) implements OfShard {
    @Override
    public int since() {
      return FormatLevel.SECOND;
    }
  }

  /** What entitles a node to be promoted. */
  enum Basis {
    /** It is in sync. */
    IN_SYNC,

    /** Every in-sync member is back, none is sure of its files, and it has the most. */
    LONGEST_LOG,
    /** An operator accepts the loss of what it lacks. */
    STALE,
    /** No registered node has any data. */
    EMPTY
  }
}
