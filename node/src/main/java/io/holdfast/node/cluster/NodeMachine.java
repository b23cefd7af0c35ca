package io.holdfast.node.cluster;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.NodeStatus;
import io.holdfast.protocol.cluster.Shard;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A node's part in the cluster. It takes its {@link Role} from the map and from nothing else: with
 * no map, or with one that shows a failover, it has none. Having no role, with its data at rest, is
 * what being fenced means.
 *
 * <p>Not thread-safe. Times are nanoseconds on a monotonic clock.
 */
public final class NodeMachine {
  /** How often the shell raises {@link NodeEvent.Tick}. */
  public static final Duration TICK = Duration.ofNanos(Turn.TICK);

  /** However slow the sentinels are to act, a stop leaves time to save. */
  private static final long LONGEST_LEAVING = Duration.ofSeconds(5).toNanos();

  private final MachineConfig config;
  private final Member self;
  private final Turn turn;
  private final LocalCopy copy;
  private final LocalDisk disk;
  private final Liveness liveness;
  private final Sentinels sentinels;
  private final Context context;

  private String clusterId;
  private ClusterMap map = ClusterMap.EMPTY;

  /** As of {@code shardVersion}, which is ahead of the map while much of that changes at once. */
  private @Nullable Shard shard;

  private long shardVersion;
  private @Nullable Role role;
  private ServingState servingState = ServingState.SHUT;
  private boolean hasMastersClients;
  private @Nullable NodeStatus reported;
  private long sequence;
  private long fencedEpoch;
  private Life life = Life.RUNNING;
  private long leavingSince;

  private enum Life {
    RUNNING,
    /** Still at work, until the shard can do without it. */
    LEAVING,
    STOPPING,
    EXITED
  }

  public NodeMachine(MachineConfig config, long now) {
    this.config = config;
    self = config.self().member();
    clusterId = config.clusterId();
    turn = new Turn(now);
    copy = new LocalCopy(config, turn);
    disk = new LocalDisk(turn, config.policy());
    liveness = new Liveness(turn);
    sentinels = new Sentinels(config.sentinels(), turn);
    context = new Context(self, turn, copy, disk, liveness, sentinels);
  }

  /** Takes one event, and returns what to do about it. */
  public List<NodeAction> handle(NodeEvent event, long now) {
    if (life == Life.EXITED) {
      return event instanceof NodeEvent.SyncRequested dial
          ? List.of(new NodeAction.CloseLink(dial.linkId()))
          : List.of();
    }
    turn.begin(now);
    long pause = liveness.takePause();
    if (pause > 0 && role instanceof Master master) {
      master.excusePause(pause);
    }
    take(event);
    if (shard != null) {
      copy.review(shard, disk.policy().durability());
    }
    if (life == Life.LEAVING && mayLeave()) {
      life = Life.STOPPING;
    }
    reviewRole();
    publishServingState();
    if (role != null && role.upToDate()) {
      copy.isCurrent();
    }
    tellSentinels();
    return turn.actions();
  }

  public NodeView view(long now) {
    turn.begin(now);
    return new NodeView(
        map,
        sentinels.known(),
        servingState.mode(),
        role != null && role.online(),
        role instanceof Replica replica && replica.syncing(),
        role instanceof Master master ? master.replicas() : List.of(),
        copy.label(clusterId, false),
        copy.status(disk.fault()));
  }

  private void take(NodeEvent event) {
    disk.handle(event);
    switch (event) {
      case DiskEvent news -> copy.handle(news);
      case NodeEvent.Tick tick -> tick(tick);
      case NodeEvent.Received(Message.Probe probe) -> answer(probe);
      case NodeEvent.Received(Message.MapUpdate(ClusterMap newer, long since))
          when since <= map.version() ->
          adopt(since == 0 ? newer : map.updatedBy(newer));
      case NodeEvent.Received(Message.ShardUpdate(String id, long version, Shard own)) ->
          adoptShard(id, version, Optional.of(own));
      case NodeEvent.Received(Message.RegistrationDenied(Member node, String reason))
          when node.equals(self) ->
          sentinels.refusedUs(reason);
      case NodeEvent.Refused(Address address) -> sentinels.unreachable(address);
      case NodeEvent.SyncRequested dial -> {
        if (!(role instanceof Master master && master.accept(dial))) {
          turn.act(new NodeAction.CloseLink(dial.linkId()));
        }
      }
      case NodeEvent.ShutdownRequested _ when life == Life.RUNNING -> {
        life = Life.LEAVING;
        leavingSince = turn.now();
      }
      default -> {}
    }
    if (role != null) {
      role.handle(event);
    }
  }

  private void tick(NodeEvent.Tick tick) {
    long elapsed = liveness.tick(tick);
    sentinels.tick(config.self().address());
    if (role instanceof Master master) {
      master.tick(tick.offset(), elapsed);
    }
  }

  /** A node of no cluster answers only a sentinel that has heard from it, and so is its own. */
  private void answer(Message.Probe probe) {
    if (clusterId.isEmpty() ? probe.target().equals(self) : probe.clusterId().equals(clusterId)) {
      sentinels.probed(probe);
      turn.send(probe.sentinel(), report(status(), probe.sentAt()));
    }
  }

  private void adopt(ClusterMap newer) {
    adoptShard(newer.clusterId(), newer.version(), newer.shard(config.shard()));
    if (newer.clusterId().equals(clusterId) && newer.version() > map.version()) {
      map = newer;
    }
  }

  private void adoptShard(String id, long version, Optional<Shard> listed) {
    Shard mine = listed.filter(s -> s.lists(self)).orElse(null);
    if (clusterId.isEmpty() && mine != null) {
      clusterId = id;
      turn.act(new NodeAction.RememberCluster(clusterId));
    }
    if (id.equals(clusterId) && version > shardVersion) {
      shardVersion = version;
      shard = mine;
      if (mine != null) {
        copy.registered();
      }
    }
  }

  private boolean mayLeave() {
    if (copy.loading() && !disk.keepsLog() && isOnlyCopy()) {
      return false; // Only a new snapshot can pass on the place that this incarnation has taken.
    }
    return shard == null
        || !shard.inSync().contains(self)
        || !sentinels.inTouch()
        || (role instanceof Master master && !master.hasHeir())
        || turn.since(leavingSince) > Math.min(LONGEST_LEAVING, 2 * sentinels.downAfter());
  }

  /** As far as this node can know: a map that lists other copies may be out of date. */
  private boolean isOnlyCopy() {
    return shard == null || shard.countsOn(self.id());
  }

  private void reviewRole() {
    Shard serving = life == Life.STOPPING || shard == null || shard.failingOver() ? null : shard;
    if (role != null && (serving == null || serving.epoch() != role.epoch() || role.stopping())) {
      role.stop();
      if (!role.stopped()) {
        return;
      }
      role = null;
    }
    if (life == Life.STOPPING) {
      life = Life.EXITED;
      // A log holds whole records only, and so is a better copy than a store that is not exact.
      boolean saves = copy.isExact() || !disk.keepsLog();
      turn.act(new NodeAction.Exit(saves ? copy.label(clusterId, true) : null, isOnlyCopy()));
    } else if (serving != null
        && (role != null || !serving.master().equals(self) || mayLead(serving))) {
      if (role == null) {
        role = assumeRole(serving);
      }
      role.review(serving, life == Life.LEAVING);
    } else if (shard != null && shard.failingOver() && !copy.loading()) {
      fencedEpoch = shard.epoch();
    }
  }

  /**
   * A defect is accepted only by an election that was told of it. A shard's first master had none.
   */
  private boolean mayLead(Shard serving) {
    return !copy.loading() && (!copy.defective() || fencedEpoch == serving.epoch());
  }

  private Role assumeRole(Shard serving) {
    if (serving.master().equals(self)) {
      hasMastersClients = true;
      return new Master(context, clusterId, serving);
    }
    if (hasMastersClients) {
      hasMastersClients = false;
      turn.act(new NodeAction.CloseClients());
    }
    return new Replica(context, clusterId, serving);
  }

  private NodeStatus status() {
    return new NodeStatus(
        copy.inherits(),
        role == null && shard != null && shard.failingOver() && !copy.loading() ? shard.epoch() : 0,
        role != null && role.online(),
        liveness.wedged() && !copy.loading(),
        life != Life.RUNNING || disk.fault() != null,
        role instanceof Master master ? master.request() : null,
        role instanceof Master master ? master.pausedAt() : 0,
        role instanceof Master master ? master.moveProgress() : null,
        role instanceof Replica replica ? replica.obstacle() : null,
        copy.status(disk.fault()));
  }

  private void tellSentinels() {
    NodeStatus status = status();
    for (Address sentinel : sentinels.audience(!status.equals(reported))) {
      turn.send(sentinel, report(status, null));
    }
    reported = status;
  }

  private Message.Report report(NodeStatus status, @Nullable Long probeSentAt) {
    return new Message.Report(
        clusterId,
        config.shard(),
        config.self(),
        ++sequence,
        probeSentAt,
        map.version(),
        shardVersion,
        // A sentinel at the first level would take a defective copy for a whole one.
        copy.defective() && map.level() < FormatLevel.SECOND ? null : copy.position(),
        copy.ageMillis(),
        status,
        FormatLevel.HIGHEST);
  }

  /** The serving state goes first: what the other actions say and do presumes it. */
  private void publishServingState() {
    ServingState next = role == null ? ServingState.SHUT : role.servingState();
    if (!next.equals(servingState)) {
      servingState = next;
      turn.actions().addFirst(new NodeAction.SetServingState(next));
    }
  }
}
