package io.holdfast.sentinel.core;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.protocol.cluster.Accounts;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/** Carries out operators' requests: proposes until the map shows the outcome, then answers. */
final class OperatorRequests {
  private static final long TIME_LIMIT = SECONDS.toNanos(10);
  private static final int MAX_JOBS = 1024;

  /** A request that cannot be met, with the error for the operator. */
  private static final class Failure extends Exception {
    private static final long serialVersionUID = 1;

    Failure(String error) {
      super(error, null, false, false);
    }
  }

  private interface Job {
    /** Takes the next step, and returns whether the job is done. */
    boolean advance(ClusterMap map) throws Failure;
  }

  private record Pending(long id, long startedAt, Job job) {}

  private final Turn turn;
  private final Proposals proposals;
  private final Map<String, ShardSupervisor> supervisors;
  private final List<Pending> pending = new ArrayList<>();
  private ClusterState state = ClusterState.EMPTY;

  OperatorRequests(Turn turn, Proposals proposals, Map<String, ShardSupervisor> supervisors) {
    this.turn = turn;
    this.proposals = proposals;
    this.supervisors = supervisors;
  }

  void start(long id, Request request, ClusterMap map) {
    try {
      if (pending.size() >= MAX_JOBS) {
        throw new Failure("ERR too many requests are under way");
      }
      Job job =
          switch (request) {
            case Request.Failover failover -> failover(failover);
            case Request.Forget(String name) ->
                supervisors.containsKey(name) ? removeShard(name) : forget(name, map);
            case Request.DismissLosses(String shard) -> dismissLosses(supervisor(shard).shard());
            case Request.MoveSlots move -> startMove(move);
            case Request.RecordBackup(long takenAt) -> recordBackup(takenAt);
            case Request.SetUser(Accounts.Order order) -> setUser(order);
            case Request.Configure(String name, String value) -> configure(name, value);
          };
      pending.add(new Pending(id, turn.now(), job));
    } catch (Failure e) {
      turn.act(new SentinelAction.Answer(id, e.getMessage()));
    }
  }

  void applied(ClusterState latest) {
    state = latest;
  }

  void review(ClusterMap map) {
    pending.removeIf(job -> ends(job, map));
  }

  private boolean ends(Pending job, ClusterMap map) {
    String error = null;
    try {
      if (!job.job().advance(map)) {
        if (turn.since(job.startedAt()) < TIME_LIMIT) {
          return false;
        }
        error = "ERR not done after 10 s, and it may yet be; are most of the sentinels running?";
      }
    } catch (Failure e) {
      error = e.getMessage();
    }
    turn.act(new SentinelAction.Answer(job.id(), error));
    return true;
  }

  private Job failover(Request.Failover request) throws Failure {
    ShardSupervisor supervisor = supervisor(request.shard());
    if (supervisor.masterless()) {
      if (!request.force()) {
        throw new Failure(
            "INPROG Failover already in progress: "
                + supervisor.standstill().cause()
                + supervisor.standstill().advice().map(advice -> ". " + advice).orElse(""));
      }
      return force(supervisor);
    }
    if (supervisor.shard().successor() != null) {
      throw new Failure("INPROG Failover already in progress");
    }
    return new Handover(supervisor.shard(), successor(supervisor, request));
  }

  private static Member successor(ShardSupervisor supervisor, Request.Failover request)
      throws Failure {
    String target = request.target();
    Optional<NodeMonitor> best =
        target == null
            ? supervisor.bestSuccessor(!request.force())
            : MasterElection.bestSuccessor(
                supervisor.monitors(),
                w -> isNamed(w.node(), target) && !w.member().equals(supervisor.shard().master()));
    return best.orElseThrow(() -> new Failure("NOGOODSLAVE No suitable replica to promote"))
        .member();
  }

  private Job force(ShardSupervisor supervisor) throws Failure {
    if (supervisor.monitors().stream().noneMatch(NodeMonitor::up)) {
      throw new Failure(
          "NOGOODSLAVE No node of this shard answers; start one, with a new directory if need be");
    }
    Optional<String> loading = supervisor.standstill().loading();
    if (loading.isPresent()) {
      throw new Failure("INPROG " + loading.get() + ", and may have the data");
    }
    Shard before = supervisor.shard();
    return _ -> {
      ShardSupervisor now = supervisor(before.name());
      proposals.propose(
          new Change.BeginFailover(before.name(), before.epoch(), Change.Cause.FORCED));
      return now.shard().epoch() > before.epoch() && serves(now);
    };
  }

  /** A loss that comes after the request stays in view. */
  private Job dismissLosses(Shard asked) {
    long epoch = asked.losses().isEmpty() ? 0 : asked.losses().getLast().epoch();
    return _ -> {
      if (supervisor(asked.name()).shard().losses().stream()
          .allMatch(loss -> loss.epoch() > epoch)) {
        return true;
      }
      propose(new Change.DismissLosses(asked.name(), epoch));
      return false;
    };
  }

  private Job forget(String name, ClusterMap map) throws Failure {
    List<Change.Forget> matches = new ArrayList<>();
    for (Shard shard : map.shards().values()) {
      for (NodeInfo node : shard.nodes()) {
        if (isNamed(node, name)) {
          matches.add(new Change.Forget(shard.name(), node.member()));
        }
      }
    }
    if (matches.size() != 1) {
      throw new Failure(
          matches.isEmpty()
              ? "ERR no node has that id or address, and no shard that name"
              : "ERR several nodes have that address; give the id");
    }
    Change.Forget forget = matches.getFirst();
    long askedAt = turn.now();
    return latest -> {
      Shard shard = latest.shardOf(forget.member().id()).orElse(null);
      if (shard == null) {
        return true;
      }
      proposals.propose(forget);
      Optional<String> obstacle = ShardTransition.obstacleToForgetting(shard, forget.member());
      // A node that was stopped a moment ago has yet to be found down and dropped.
      if (obstacle.isPresent() && turn.since(askedAt) > 2 * turn.downAfter()) {
        throw new Failure("ERR cannot forget that node: " + obstacle.get());
      }
      return false;
    };
  }

  private Job removeShard(String name) {
    long askedAt = turn.now();
    return map -> {
      proposals.propose(new Change.RemoveShard(name));
      Optional<String> obstacle = map.shard(name).flatMap(ShardTransition::obstacleToRemoving);
      if (obstacle.isPresent() && turn.since(askedAt) > 2 * turn.downAfter()) {
        throw new Failure("ERR cannot forget that shard: " + obstacle.get());
      }
      return map.shard(name).isEmpty();
    };
  }

  private Job startMove(Request.MoveSlots request) {
    return _ -> {
      Shard source = supervisor(request.source()).shard();
      Shard target = supervisor(request.target()).shard();
      Move move = target.move();
      boolean begun =
          move != null
              && move.target().equals(target.name())
              && move.slots().equals(request.slots());
      if (begun || SlotRange.minus(request.slots(), target.slots()).isEmpty()) {
        return true;
      }
      Optional<String> obstacle = MoveTransition.obstacle(source, target, request.slots());
      if (obstacle.isPresent()) {
        throw new Failure("ERR cannot move those slots now: " + obstacle.get());
      }
      propose(
          new Change.StartMove(
              source.name(),
              source.epoch(),
              source.inSyncVersion(),
              target.name(),
              request.slots()));
      return false;
    };
  }

  private Job setUser(Accounts.Order order) {
    Change.SetUser change = order.change();
    return map -> {
      if (map.version() < order.mapVersion()) {
        return false;
      }
      String rules = map.settings().get(Accounts.key(change.name()));
      if (Objects.equals(rules, change.after()) || !Objects.equals(rules, change.before())) {
        return true;
      }
      propose(change);
      return false;
    };
  }

  private Job configure(String name, String value) throws Failure {
    ClusterSetting known =
        ClusterSetting.named(name)
            .orElseThrow(
                () ->
                    new Failure("ERR unknown setting; the cluster has " + ClusterSetting.names()));
    String setting = known.toString();
    String choice = checked(known, value);
    long since = state.lastEvent();
    return map -> {
      // The events show a value that was set and replaced between two of the maps seen here.
      if (choice.equals(map.settings().get(setting))
          || state.eventsAfter(since).stream()
              .anyMatch(
                  e -> e.name().equals("+set") && e.payload().equals(setting + " " + choice))) {
        return true;
      }
      propose(new Change.Configure(setting, choice));
      return false;
    };
  }

  private Job recordBackup(long takenAt) {
    return map -> {
      if (map.lastBackupMillis() >= takenAt) {
        return true;
      }
      propose(new Change.Configure(ClusterMap.LAST_BACKUP, Long.toString(takenAt)));
      return false;
    };
  }

  private void propose(Change change) throws Failure {
    Optional<String> tooLarge = proposals.propose(change);
    if (tooLarge.isPresent()) {
      throw new Failure("ERR " + tooLarge.get());
    }
  }

  @SuppressWarnings("UnusedException") // The message is all that it has to say.
  private static String checked(ClusterSetting setting, String value) throws Failure {
    try {
      return setting.checked(value);
    } catch (IllegalArgumentException e) {
      throw new Failure("ERR " + e.getMessage());
    }
  }

  private ShardSupervisor supervisor(String shard) throws Failure {
    ShardSupervisor supervisor = supervisors.get(shard);
    if (supervisor == null) {
      throw new Failure("ERR No such master with that name");
    }
    return supervisor;
  }

  private static boolean serves(ShardSupervisor supervisor) {
    NodeMonitor master = supervisor.monitor(supervisor.shard().master());
    return !supervisor.shard().failingOver() && master != null && master.online();
  }

  private static boolean isNamed(NodeInfo node, String name) {
    return node.id().equals(name) || node.address().toString().equalsIgnoreCase(name);
  }

  private final class Handover implements Job {
    private final Shard before;
    private final Member successor;
    private boolean started;

    Handover(Shard before, Member successor) {
      this.before = before;
      this.successor = successor;
    }

    @Override
    public boolean advance(ClusterMap map) throws Failure {
      ShardSupervisor supervisor = supervisor(before.name());
      Shard shard = supervisor.shard();
      if (shard.failingOver() || successor.equals(shard.successor())) {
        started = true;
        return false;
      }
      if (shard.master().equals(successor)) {
        return serves(supervisor);
      }
      if (started || shard.epoch() != before.epoch() || !shard.lists(successor)) {
        throw new Failure(
            "ERR the handover was called off; the master is " + shard.masterNode().address());
      }
      supervisor.startHandover(successor);
      return false;
    }
  }
}
