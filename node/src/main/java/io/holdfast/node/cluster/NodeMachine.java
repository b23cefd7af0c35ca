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

  private final MachineConfig config;
  private final Member self;
  private final Turn turn;
  private final LocalCopy copy;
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
    copy = new LocalCopy(config, now);
    liveness = new Liveness(turn);
    sentinels = new Sentinels(config.sentinels(), turn);
    context = new Context(self, turn, copy, liveness, sentinels);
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
    if (life == Life.LEAVING && mayLeave()) {
      life = Life.STOPPING;
    }
    reviewRole();
    tellSentinels();
    publishServingState();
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
        copy.label(clusterId, false));
  }

  private void take(NodeEvent event) {
    switch (event) {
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
    return shard == null
        || !shard.inSync().contains(self)
        || !sentinels.inTouch()
        || (role instanceof Master master && !master.hasHeir())
        || turn.since(leavingSince) > 2 * sentinels.downAfter();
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
      turn.act(new NodeAction.Exit(copy.label(clusterId, true)));
    } else if (serving != null) {
      if (role == null) {
        role = assumeRole(serving);
      }
      role.review(serving, life == Life.LEAVING);
    }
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
        role == null && shard != null && shard.failingOver() ? shard.epoch() : 0,
        role != null && role.online(),
        liveness.wedged(),
        life != Life.RUNNING,
        role instanceof Master master ? master.request() : null,
        role instanceof Master master ? master.pausedAt() : 0,
        role instanceof Master master ? master.moveProgress() : null,
        role instanceof Replica replica ? replica.obstacle() : null);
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
        copy.position(),
        status,
        FormatLevel.HIGHEST);
  }

  /** The gate goes first: what the other actions say and do presumes it. */
  private void publishServingState() {
    ServingState next = role == null ? ServingState.SHUT : role.servingState();
    if (!next.equals(servingState)) {
      servingState = next;
      turn.actions().addFirst(new NodeAction.SetServingState(next));
    }
  }
}
