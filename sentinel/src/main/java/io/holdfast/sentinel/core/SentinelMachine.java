package io.holdfast.sentinel.core;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.Shard;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/**
 * One sentinel's decisions. It probes every node, trades opinions with its peers, and proposes
 * whatever step the map and the nodes' reports call for. It keeps no record of a failover's
 * progress: that is all in the map, so any sentinel can take the next step.
 *
 * <p>Not thread-safe. Times are nanoseconds on a monotonic clock.
 */
public final class SentinelMachine {
  /** How often the shell raises {@link SentinelEvent.Tick}. */
  public static final Duration TICK = Duration.ofMillis(50);

  private final MachineConfig config;
  private final Turn turn;
  private final Votes votes;
  private final Proposals proposals;
  private final Registrar registrar;
  private final OperatorRequests requests;
  private final MapDistributor distributor;
  private final MoveSupervisor moves;
  private final LevelSupervisor levels;
  private final Map<String, ShardSupervisor> supervisors = new LinkedHashMap<>();
  private ClusterMap map = ClusterMap.EMPTY;
  private long tickedAt;

  public SentinelMachine(MachineConfig config, long now) {
    this.config = config;
    turn = new Turn(config.downAfter().toNanos(), now);
    votes = new Votes(turn, config.self());
    proposals = new Proposals(turn, config.self(), votes);
    registrar = new Registrar(turn, proposals);
    distributor = new MapDistributor(turn, votes);
    requests = new OperatorRequests(turn, proposals, supervisors);
    moves = new MoveSupervisor(turn, proposals, supervisors);
    levels = new LevelSupervisor(turn, votes, proposals, supervisors.values());
    tickedAt = now;
  }

  /** Takes one event, and returns what to do about it. */
  public List<SentinelAction> handle(SentinelEvent event, long now) {
    begin(now);
    switch (event) {
      case SentinelEvent.Tick _ -> tick();
      case SentinelEvent.Received(Message.Report report) -> heard(report);
      case SentinelEvent.Received(Message.Starting notice) -> heard(notice);
      case SentinelEvent.Received(Message.Forward forward) -> proposals.forwarded(forward);
      case SentinelEvent.Received(Message.Opinion opinion) -> {
        if (votes.heard(opinion)) {
          reviewAll();
        }
      }
      case SentinelEvent.Disconnected(Address address) ->
          forEachAt(address, NodeMonitor::disconnected);
      case SentinelEvent.Refused(Address address) -> refused(address);
      case SentinelEvent.Applied(ClusterState state) -> {
        requests.applied(state);
        applied(state.map());
      }
      case SentinelEvent.Group(List<Address> voters) -> votes.group(voters);
      case SentinelEvent.Leadership(boolean leader) -> {
        proposals.leadership(leader);
        reviewAll();
      }
      case SentinelEvent.Requested(long id, Request request) -> requests.start(id, request, map);
    }
    requests.review(map);
    return turn.actions();
  }

  public SentinelView view(long now) {
    begin(now);
    SortedMap<String, ShardView> shards = new TreeMap<>();
    supervisors.forEach((name, supervisor) -> shards.put(name, supervisor.view()));
    return new SentinelView(map, shards, votes.view(), levels.holdouts(map));
  }

  /** A missed tick means this process did not run, and its own pause is nobody's silence. */
  private void begin(long now) {
    turn.begin(now);
    long late = turn.since(tickedAt) - TICK.toNanos();
    if (late > TICK.toNanos()) {
      tickedAt += late;
      forEachMonitor(monitor -> monitor.excusePause(late));
    }
  }

  private void tick() {
    tickedAt = turn.now();
    proposals.tick();
    forEachMonitor(NodeMonitor::probeIfDue);
    tellPeers();
    reviewAll();
    levels.review(map);
  }

  private void reviewAll() {
    if (!map.founded()) {
      levels
          .founding()
          .ifPresent(level -> proposals.propose(new Change.Found(config.newClusterId(), level)));
    }
    supervisors.values().forEach(ShardSupervisor::review);
    supervisors.values().forEach(moves::review);
  }

  private void tellPeers() {
    List<Member> down = new ArrayList<>();
    forEachMonitor(
        monitor -> {
          if (monitor.down()) {
            down.add(monitor.member());
          }
        });
    votes.tell(down, !map.founded()); // The founding waits for each sentinel's level.
  }

  private void heard(Message.Report report) {
    if (!map.founded()) {
      return;
    }
    ShardSupervisor supervisor = supervisors.get(report.shard());
    NodeMonitor monitor = supervisor == null ? null : supervisor.monitor(report.node().member());
    if (supervisor == null || monitor == null || Registrar.foreign(report, map)) {
      registrar.heard(report, map);
      return;
    }
    monitor.heard(report);
    distributor.heard(monitor, supervisor.shard());
    supervisor.review();
    moves.review(supervisor);
  }

  private void heard(Message.Starting notice) {
    ShardSupervisor supervisor = supervisors.get(notice.shard());
    if (supervisor != null && notice.clusterId().equals(map.clusterId())) {
      supervisor.monitors().forEach(monitor -> monitor.heardOfStart(notice.node()));
    }
  }

  private void refused(Address address) {
    for (ShardSupervisor supervisor : supervisors.values()) {
      for (NodeMonitor monitor : supervisor.monitors()) {
        if (monitor.node().address().equals(address)) {
          boolean news = !monitor.down();
          monitor.refused();
          if (news) {
            tellPeers();
            supervisor.review();
          }
        }
      }
    }
  }

  private void applied(ClusterMap latest) {
    map = latest;
    proposals.applied(latest);
    boolean rerouted = distributor.applied(latest);
    supervisors.keySet().retainAll(latest.shards().keySet());
    for (Shard shard : latest.shards().values()) {
      ShardSupervisor supervisor =
          supervisors.computeIfAbsent(
              shard.name(), _ -> new ShardSupervisor(turn, votes, proposals, distributor, shard));
      if (supervisor.applied(latest, shard, config.self())) {
        supervisor.review();
      }
    }
    if (rerouted && proposals.leads()) {
      forEachMonitor(distributor::tellOfOthers);
    }
  }

  private void forEachAt(Address address, Consumer<NodeMonitor> action) {
    forEachMonitor(
        monitor -> {
          if (monitor.node().address().equals(address)) {
            action.accept(monitor);
          }
        });
  }

  private void forEachMonitor(Consumer<NodeMonitor> action) {
    supervisors.values().forEach(supervisor -> supervisor.monitors().forEach(action));
  }
}
