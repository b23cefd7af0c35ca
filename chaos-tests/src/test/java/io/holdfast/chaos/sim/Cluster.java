package io.holdfast.chaos.sim;

import io.holdfast.node.cluster.ServingState;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.cluster.Durability;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.sentinel.core.Request;
import io.holdfast.sentinel.core.ShardView;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;

/** A whole simulated cluster with its clients, and the words in which stories about it are told. */
final class Cluster {
  static final String MAIN = "main";
  static final List<String> LOSSES = List.of("+possible-loss", "+lossy-failover", "+empty-start");

  final Timeline time;
  final Network network;
  final Consensus consensus;
  final List<SimSentinel> sentinels = new ArrayList<>();
  final List<SimNode> nodes = new ArrayList<>();
  final List<NearClient> nearClients = new ArrayList<>();
  boolean withNearCaches;
  Sabotage sabotage = Sabotage.NONE;
  Durability durability = Durability.LOG;

  /** Every level that the cluster has been set to. */
  final Set<Durability> levels = EnumSet.noneOf(Durability.class);

  double loadMillis = 20;
  int cutBacks;
  int logCapacity = 10_000;
  double fullSyncMillis = 100;
  double requestGapMillis = 10;
  double writeShare = 0.6;
  int fullSyncs;

  /** Null unless slots are to move. */
  SlotClients slots;

  private final Map<String, Checker> checkers = new LinkedHashMap<>();
  private final Map<String, List<SimNode>> nodesByShard = new HashMap<>();
  private final List<String> events = new ArrayList<>();

  private Cluster(long seed) {
    time = new Timeline(seed);
    network = new Network(time);
    consensus = new Consensus(this);
  }

  /** Plays a script, and if it fails, says how to play it again. */
  static Cluster play(long seed, Consumer<Cluster> script) {
    Cluster cluster = new Cluster(seed);
    try {
      script.accept(cluster);
      return cluster;
    } catch (AssertionError | RuntimeException e) {
      List<String> trace = cluster.time.trace();
      throw new AssertionError(
          "%s%nat %d ms; replay with -Dsim.seed=%d. Leading up to it:%n%s"
              .formatted(
                  e,
                  cluster.time.now() / 1_000_000,
                  seed,
                  String.join("\n", trace.subList(Math.max(0, trace.size() - 40), trace.size()))),
          e);
    }
  }

  void startSentinels(int count) {
    levels.add(durability);
    for (int i = 1; i <= count; i++) {
      sentinels.add(new SimSentinel(this, "s" + i));
    }
    sentinels.forEach(Host::start);
  }

  /** Adds a node, not yet started, with clients of its own that never look for another. */
  SimNode addNode(String shard, boolean standby) {
    Checker checker = checkers.computeIfAbsent(shard, _ -> new Checker(time, () -> audit(shard)));
    SimNode node = new SimNode(this, "n" + (nodes.size() + 1), shard, standby, checker);
    nodes.add(node);
    nodesByShard.computeIfAbsent(shard, _ -> new ArrayList<>()).add(node);
    sendRequests(node);
    if (withNearCaches) {
      nearClients.add(new NearClient(node));
      nearClients.getLast().keepStalling();
    }
    return node;
  }

  /** Three sentinels, a master and its replicas, in sync and with some data. */
  void start(int replicas) {
    startSentinels(3);
    for (int i = 0; i <= replicas; i++) {
      addNode(MAIN, false).start();
    }
    awaitHealth();
    runFor(300);
    forgetThePast();
  }

  void forgetThePast() {
    events.clear();
    fullSyncs = 0;
    cutBacks = 0;
    checkers.values().forEach(Checker::resetOutage);
  }

  private void sendRequests(SimNode node) {
    boolean master =
        node.alive() && node.frontEnd.servingState().mode() == ServingState.Mode.MASTER;
    time.after(time.between(0, requestGapMillis * (master ? 2 : 4)), () -> sendRequests(node));
    node.request(time.chance(master ? writeShare : writeShare / 2));
  }

  /** A sabotaged run goes without, to show that the clients' replies alone give it away. */
  private void audit(String shard) {
    for (SimNode node : nodesByShard.get(shard)) {
      if (!node.alive()) {
        continue;
      }
      boolean inSync = inSync(node);
      boolean inDoubt =
          node.ledger.harmed() || !node.contents().includes(node.checker.acknowledged());
      if (inDoubt && node.hasLoaded()) {
        if (sabotage == Sabotage.NONE) {
          node.checker.inspect(node, inSync);
        }
        if (inSync
            && !node.disk.isDamaged()
            && (node.storage.keepsLog() || !node.storage.isWaitedFor())) {
          node.ledger.isWhole();
        }
      }
    }
  }

  long fullSyncTime() {
    return time.between(fullSyncMillis / 2, fullSyncMillis);
  }

  List<Address> sentinelAddresses() {
    return sentinels.stream().map(sentinel -> sentinel.address).toList();
  }

  void happened(ClusterEvent event, ClusterMap before) {
    time.note(
        "event",
        event.name() + " " + event.payload() + " " + event.fields().getOrDefault("reason", ""));
    events.add(event.name());
    if (LOSSES.contains(event.name())) {
      String name = event.fields().get("shard");
      if (!event.name().equals("+lossy-failover")) {
        judgeLoss(event.name(), before.shards().get(name));
      }
      checkers.get(name).lossAnnounced(Long.parseLong(event.fields().get("epoch")));
      (slots == null ? nodesOf(name) : nodes).forEach(node -> node.ledger.lossAnnounced());
      if (slots != null) {
        slots.lossAnnounced();
      }
    }
  }

  /** A loss that no operator asked for must be one that the promise allows. */
  private void judgeLoss(String event, Shard before) {
    SimNode heir = master(before.name());
    List<SimNode> copies = copies(before);
    if (heir.checker.acknowledged().writes() > 0
        && !copies.stream().allMatch(node -> node.ledger.harmed())) {
      throw new Checker.Violation("a loss was announced though a copy had survived");
    }
    if (event.equals("+empty-start")) {
      if (nodesOf(before.name()).stream()
          .anyMatch(
              n ->
                  n.alive()
                      && before.lists(n.member())
                      && n.view().saveLabel() != null
                      && n.contents().writes() > 0)) {
        throw new Checker.Violation("a shard started empty though a node had data");
      }
    } else if (heir.hasLoaded() && inSync(heir)) {
      copies.forEach(node -> node.ledger.checkSurvivor(heir));
    }
  }

  /** The hosts whose directories the in-sync set counts on. */
  List<SimNode> copies(Shard shard) {
    return nodesOf(shard.name()).stream()
        .filter(node -> shard.countsOn(node.member().id()))
        .toList();
  }

  /** Changes a shared setting, as an operator would. */
  void set(ClusterSetting setting, Object value) {
    if (value instanceof Durability level) {
      levels.add(level);
    }
    String error = ask(new Request.Configure(setting.toString(), value.toString()));
    if (error != null) {
      throw new AssertionError(error);
    }
  }

  /** The names of the events since {@link #forgetThePast}. */
  List<String> events() {
    return events;
  }

  Checker checker() {
    return checkers.get(MAIN);
  }

  Shard shard() {
    return shard(MAIN);
  }

  Shard shard(String name) {
    return consensus.state().map().shards().get(name);
  }

  SimNode master() {
    return master(MAIN);
  }

  SimNode master(String shard) {
    return (SimNode) network.host(shard(shard).masterNode().address());
  }

  List<SimNode> nodesOf(String shard) {
    return nodesByShard.get(shard);
  }

  List<SimNode> replicas() {
    return nodes.stream().filter(node -> !node.equals(master()) && !node.standby).toList();
  }

  boolean inSync(SimNode node) {
    Shard shard = shard(node.shard);
    return shard != null && shard.inSync().contains(node.member());
  }

  /** Why the shard has no master, in the words of a sentinel that does not lead. */
  String waiting() {
    ShardView view = follower().view().shards().get(MAIN);
    return view.waiting() + ". " + view.advice();
  }

  SimSentinel follower() {
    return sentinels.stream()
        .filter(s -> s.running() && !s.equals(consensus.leader()))
        .findFirst()
        .orElseThrow();
  }

  /** Puts an operator's request to a sentinel, and returns the error, or null. */
  String ask(Request request) {
    SimSentinel.Ticket ticket = follower().ask(request);
    await("an answer", () -> ticket.answered);
    return ticket.error;
  }

  void runFor(double millis) {
    time.runUntil(() -> false, Timeline.millis(millis));
  }

  /** Runs up to the very step at which the condition first holds. */
  void await(String what, BooleanSupplier condition) {
    if (!time.runUntil(condition, Timeline.millis(20_000))) {
      throw new Checker.Violation("waited in vain for " + what);
    }
  }

  void awaitNewMaster(SimNode old) {
    await(
        "a new master", () -> !master().equals(old) && master().servesAs(ServingState.Mode.MASTER));
    awaitWrite();
  }

  void awaitWrite() {
    long from = time.now();
    await("an acknowledged write", () -> checker().lastAckAt() > from);
  }

  /** The longest gap between acknowledged writes since {@link #forgetThePast}. */
  long outageMillis() {
    return checker().outage() / 1_000_000;
  }

  void startInAnyOrder() {
    for (Host host : shuffledHosts()) {
      host.start();
      runFor(time.below(1500));
    }
  }

  List<Host> shuffledHosts() {
    List<Host> hosts = new ArrayList<>();
    network.hosts().forEach(host -> hosts.add(time.below(hosts.size() + 1), host));
    return hosts;
  }

  void repairEverything() {
    network.heal();
    consensus.holdBack(_ -> false);
    consensus.lateness(0);
    nodes.forEach(node -> node.disk.repair());
    for (Host host : network.hosts()) {
      host.thaw();
      host.start();
    }
  }

  /** Waits until every shard takes writes, and every running node has caught up. */
  void awaitHealth() {
    long from = time.now();
    while (!healthySince(from)) {
      if (time.now() - from > Timeline.millis(20_000)) {
        throw new Checker.Violation("the cluster did not recover");
      }
      runFor(50);
    }
  }

  boolean healthySince(long since) {
    return nodes.stream().allMatch(node -> !node.alive() || healthy(node, since));
  }

  private boolean healthy(SimNode node, long since) {
    Shard shard = shard(node.shard);
    if (shard == null || shard.failingOver() || node.checker.lastAckAt() <= since) {
      return false;
    }
    return node.view().online()
        && !shard.down().contains(node.member())
        && (node.standby || inSync(node));
  }
}
