package io.holdfast.chaos.sim;

import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.cluster.Durability;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.sentinel.core.Request;
import java.util.List;

/**
 * One seed's run: a cluster of a random shape, random faults, and then recovery.
 *
 * <p>Faults spread evenly over time would seldom hit the few milliseconds that a failover takes, so
 * half of them wait for the map to change and strike just after.
 */
final class Mayhem {
  private static final int CALM_FAULTS = 12;
  private static final int FRANTIC_FAULTS = 30;

  private final Cluster cluster;
  private final Timeline time;
  private final boolean reckless;
  private final boolean frantic;
  private final boolean outages;
  private final boolean fickle;
  private final List<String> shards;

  private boolean ending;

  private Mayhem(Cluster cluster, List<String> shards) {
    this.shards = shards;
    this.cluster = cluster;
    time = cluster.time;
    reckless = time.chance(0.2) && shards.size() == 1;
    frantic = time.chance(0.4);
    outages = time.chance(0.4);
    fickle = time.chance(0.15);
  }

  static void run(Cluster cluster) {
    run(cluster, List.of(Cluster.MAIN));
  }

  /** The same with several shards, between which slots keep moving. */
  static void runSharded(Cluster cluster) {
    run(cluster, List.of(Cluster.MAIN, "second", "third").subList(0, 2 + cluster.time.below(2)));
    cluster.slots.awaitRest();
  }

  private static void run(Cluster cluster, List<String> shards) {
    Mayhem mayhem = new Mayhem(cluster, shards);
    mayhem.build();
    for (int i = mayhem.frantic ? FRANTIC_FAULTS : CALM_FAULTS; i > 0; i--) {
      mayhem.bideTime();
      mayhem.strike();
    }
    mayhem.bideTime();
    mayhem.recover();
  }

  private void build() {
    cluster.network.roundTrip(time.pick(List.of(0.2, 0.2, 5.0, 30.0, 80.0)));
    cluster.network.jitter(time.pick(List.of(0.3, 0.3, 10.0, 60.0)));
    cluster.logCapacity = time.pick(List.of(2, 20, 10_000));
    cluster.fullSyncMillis = time.pick(List.of(2.0, 100.0, 800.0));
    cluster.requestGapMillis = 20;
    cluster.loadMillis = time.pick(List.of(2.0, 100.0, 1500.0));
    cluster.durability =
        time.pick(List.of(Durability.MEMORY, Durability.LOG, Durability.LOG, Durability.FLUSH));
    // Behind a held write every read is held too, so only a quiet master can show a stale one.
    cluster.writeShare = time.pick(List.of(0.6, 0.6, 0.1));
    cluster.consensus.lateness(time.pick(List.of(0.0, 0.1, 0.5)));
    cluster.startSentinels(time.pick(List.of(1, 3, 3, 3, 3, 5)));
    for (int i = time.pick(List.of(1, 2, 2, 3, 3, 3, 3, 4)); i > 0; i--) {
      cluster.addNode(Cluster.MAIN, false).start();
    }
    if (time.chance(0.2)) {
      cluster.addNode(Cluster.MAIN, true).start();
    }
    if (time.chance(0.3)) {
      time.pick(cluster.nodes).remoteMillis = time.pick(List.of(40, 100));
    }
    cluster.await("a shard", () -> cluster.shard() != null);
    if (shards.size() > 1) {
      addShards();
    } else if (time.chance(0.9)) {
      cluster.awaitHealth();
    }
  }

  private void addShards() {
    for (String shard : shards.subList(1, shards.size())) {
      for (int i = time.pick(List.of(1, 2, 2, 3)); i > 0; i--) {
        cluster.addNode(shard, false).start();
      }
    }
    cluster.awaitHealth();
    cluster.slots = new SlotClients(cluster);
    keepMoving();
  }

  private void keepMoving() {
    if (!ending) {
      time.after(time.between(0, 200), this::keepMoving);
      int slot = time.pick(SlotClients.SLOTS);
      var move =
          new Request.MoveSlots(
              cluster.slots.owner(slot).name(), time.pick(shards), SlotClients.quarter(slot));
      SimSentinel sentinel = time.pick(cluster.sentinels);
      whileRunning(sentinel, () -> sentinel.ask(move));
    }
  }

  private void bideTime() {
    int longest = frantic ? 250 : 1500;
    if (time.chance(0.5)) {
      long version = cluster.consensus.state().map().version();
      time.runUntil(
          () -> cluster.consensus.state().map().version() != version, Timeline.millis(longest));
      time.runUntil(() -> false, time.between(0, time.pick(List.of(1, 10, 200))));
    } else {
      time.runUntil(() -> false, time.between(0, longest));
    }
  }

  private void strike() {
    SimNode node = time.chance(0.4) ? cluster.master(time.pick(shards)) : time.pick(cluster.nodes);
    SimSentinel leader = cluster.consensus.leader();
    SimSentinel sentinel =
        leader != null && time.chance(0.5) ? leader : time.pick(cluster.sentinels);
    if (fickle && time.chance(0.3)) {
      whileRunning(sentinel, () -> changeLevel(sentinel));
    }
    switch (time.below(26)) {
      case 0, 1 -> crash(node, node::kill, !cluster.levels.contains(Durability.MEMORY));
      case 2 -> crash(node, node::loseDirectory, false);
      case 3, 4 -> terminate(node);
      case 5, 6 -> freeze(node);
      case 7 -> freeze(sentinel);
      case 8 -> {
        sentinel.kill();
        later(sentinel::start);
      }
      case 9 ->
          partition(
              () ->
                  cluster.network.isolate(
                      time.chance(0.5) ? new Host[] {node} : new Host[] {node, sentinel}));
      case 10 -> partition(() -> cluster.network.cut(List.of(node), cluster.sentinels));
      case 11 -> partition(() -> cluster.network.cut(List.of(node), some(cluster.nodes, node)));
      case 12 -> partition(this::cutPathsAtRandom);
      case 13 -> partition(() -> cluster.network.unreliability(0.3));
      case 14, 15 -> operate(sentinel, node);
      case 16 -> hinder(node);
      case 17 -> whileRunning(node, () -> node.data.run(node::resetConnections));
      case 18 -> whileRunning(node, node::save);
      case 19 -> crash(node, node::cutPower, outages);
      case 20 ->
          crash(
              node,
              () -> {
                node.damageFiles();
                node.kill();
              },
              false);
      case 21, 22 -> troubleDisk(node);
      case 23, 24 -> crashTogether(node);
      default -> stepClock(node);
    }
  }

  /** Most runs spare the last copy, since after its loss there is less to check. */
  private void crash(SimNode node, Runnable how, boolean evenTheLast) {
    if (reckless || evenTheLast || copySurvives(node.shard, node)) {
      how.run();
      later(node::start);
    }
  }

  /** Every process, or every node of a shard, dies at once. They start again in any order. */
  private void crashTogether(SimNode one) {
    if (outages || !cluster.levels.contains(Durability.MEMORY)) {
      boolean power = outages && time.chance(0.6);
      for (Host host : time.chance(0.5) ? cluster.network.hosts() : cluster.nodesOf(one.shard)) {
        if (power && host instanceof SimNode node) {
          node.cutPower();
        } else {
          host.kill();
        }
        later(host::start);
      }
    }
  }

  private void troubleDisk(SimNode one) {
    int how = time.below(3);
    for (SimNode node : time.chance(0.8) ? List.of(one) : cluster.nodesOf(one.shard)) {
      switch (how) {
        case 0 -> node.stallDisk(time.between(0, 5000), time.chance(0.5));
        case 1 -> node.fillDisk();
        default -> node.failDisk();
      }
      time.after(time.between(0, 5000), node.disk::repair);
    }
  }

  private boolean copySurvives(String shard, SimNode without) {
    return cluster.copies(cluster.shard(shard)).stream()
        .anyMatch(other -> !other.equals(without) && !other.ledger.harmed());
  }

  /** Writes that were not flushed are given up unasked. Anything more takes an operator. */
  private boolean needsForce(String name) {
    Shard shard = cluster.shard(name);
    List<SimNode> copies = cluster.copies(shard);
    return !copySurvives(name, null)
        && (copies.size() < shard.inSync().size()
            || copies.stream().allMatch(node -> node.ledger.wrecked()));
  }

  private void changeLevel(SimSentinel sentinel) {
    Durability level = time.pick(List.of(Durability.values()));
    cluster.levels.add(level);
    sentinel.ask(new Request.Configure(ClusterSetting.DURABILITY.toString(), level.toString()));
  }

  private void terminate(SimNode node) {
    node.terminate();
    later(node::start);
    time.after(Timeline.millis(3000), node::start);
  }

  private void freeze(Host host) {
    host.freeze();
    later(host::thaw);
  }

  private void partition(Runnable how) {
    how.run();
    later(cluster.network::heal);
  }

  private void cutPathsAtRandom() {
    for (Host from : cluster.network.hosts()) {
      List<Host> deaf =
          some(cluster.network.hosts(), from).stream().filter(_ -> time.chance(0.4)).toList();
      time.note("network", "drops from " + from + " to " + deaf);
      deaf.forEach(to -> cluster.network.cutOneWay(from, to));
    }
  }

  private <T extends Host> List<T> some(List<T> hosts, Host except) {
    return hosts.stream().filter(host -> !host.equals(except) && time.chance(0.7)).toList();
  }

  private void operate(SimSentinel sentinel, SimNode node) {
    String name = node.address.toString();
    Request request =
        switch (time.below(6)) {
          // A shard without slots could be forgotten whole, with the sequence that is its own.
          case 0 -> new Request.Forget(shards.size() == 1 ? name : "");
          case 1 -> new Request.Failover(node.shard, name, false);
          case 2 -> new Request.Configure(ClusterMap.LOSSY_FAILOVER, reckless ? "yes" : "no");
          default -> new Request.Failover(node.shard, null, reckless);
        };
    whileRunning(sentinel, () -> sentinel.ask(request));
  }

  private void hinder(SimNode node) {
    switch (time.below(3)) {
      case 0 -> node.workFor(time.between(0, 3000));
      case 1 -> node.wedgeFor(time.between(0, 7000));
      default -> node.stall(node.control, time.between(0, 1500));
    }
  }

  private void stepClock(SimNode node) {
    node.stepWallClock(time.between(0, 7_200_000) - Timeline.millis(3_600_000));
    if (reckless) {
      cluster.checker().distrustClocks();
      time.pick(cluster.network.hosts()).stepMonotonicClock(time.between(0, 5000));
    }
  }

  private void whileRunning(Host host, Runnable action) {
    if (host.running()) {
      action.run();
    }
  }

  private void later(Runnable repair) {
    time.after(time.between(0, time.pick(List.of(50, 1500, frantic ? 300 : 4000))), repair);
  }

  /** The shard must come back by itself, unless its every in-sync copy is gone. */
  private void recover() {
    time.note("mayhem", "ends");
    ending = true;
    cluster.repairEverything();
    long from = time.now();
    while (!cluster.healthySince(time.now() - Timeline.millis(100)) || !allQuiet()) {
      if (time.now() - from > Timeline.millis(30_000)) {
        throw new Checker.Violation("the cluster did not recover");
      }
      cluster.nodes.forEach(node -> node.disk.repair());
      cluster.nodes.forEach(Host::start); // One may have been on its way out.
      SimSentinel sentinel = cluster.sentinels.getFirst();
      for (String shard : shards) {
        if (needsForce(shard) && !sentinel.owesAnswers()) {
          sentinel.ask(new Request.Failover(shard, null, true));
        }
      }
      cluster.runFor(100);
    }
  }

  private boolean allQuiet() {
    return cluster.nodes.stream().allMatch(Host::alive)
        && cluster.sentinels.stream().noneMatch(SimSentinel::owesAnswers);
  }
}
