package io.holdfast.chaos.sim;

import io.holdfast.node.cluster.DiskAction;
import io.holdfast.node.cluster.DiskEvent;
import io.holdfast.node.cluster.MachineConfig;
import io.holdfast.node.cluster.NodeAction;
import io.holdfast.node.cluster.NodeEvent;
import io.holdfast.node.cluster.NodeMachine;
import io.holdfast.node.cluster.NodeView;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.cluster.StoredCopy;
import io.holdfast.node.cluster.WritePolicy;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.cluster.CopyStatus;
import io.holdfast.protocol.cluster.Durability;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.NodeInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;
import org.slf4j.event.Level;

/** The product's {@link NodeMachine} in a simulated shell, with a directory that outlives it. */
final class SimNode extends Host {

  final String shard;
  final boolean standby;
  final Checker checker;
  final Disk disk = new Disk(this);
  final Ledger ledger = new Ledger(this);
  Storage storage;
  FrontEnd frontEnd;
  ReplicationLinks links;
  SlotMoves moves;
  NearCacheHolders nearCaches;

  private int directories;
  private long incarnation;
  private String clusterId = "";
  private WritePolicy policy;
  private long diskTroubleSince = Long.MAX_VALUE;
  private boolean saved;

  private NodeMachine machine;
  private Store store;
  private final List<String> warnings = new ArrayList<>();
  private long progress;
  private long busyUntil;

  SimNode(Cluster cluster, String name, String shard, boolean standby, Checker checker) {
    super(cluster, name);
    this.shard = shard;
    this.standby = standby;
    this.checker = checker;
    policy = new WritePolicy(cluster.durability, 0);
    control = new Lane(time);
    control.end();
    data = control;
  }

  Member member() {
    return new Member(address.host() + "." + directories, incarnation);
  }

  Data contents() {
    return stored().data();
  }

  Contents stored() {
    return store.contents();
  }

  NodeView view() {
    return machine.view(clock());
  }

  List<String> warnings() {
    return warnings;
  }

  boolean servesAs(ServingState.Mode mode) {
    return alive()
        && frontEnd.servingState().mode() == mode
        && frontEnd.servingState().admits(clock());
  }

  /** Whether the store holds what the node says that it has. */
  boolean hasLoaded() {
    if (!alive()) {
      return false;
    }
    CopyStatus copy = view().copy();
    return !copy.loading() && copy.defect() == null;
  }

  /** Up to when the disk flushed in the time that it is meant to. */
  long flushesKeptUpUntil() {
    return Math.min(time.now(), diskTroubleSince);
  }

  void loseDirectory() {
    kill();
    time.note(this, "loses its directory");
    directories++;
    clusterId = "";
    disk.replaceWith(null);
    ledger.losesEverything();
  }

  /**
   * The directory is one that a stand-alone node, or another cluster's, has saved a snapshot in.
   */
  void seed(Contents contents) {
    disk.replaceWith(
        new Disk.Frame(null, contents, SnapshotLabel.STANDALONE, List.of(), time.now()));
  }

  void cutPower() {
    time.note(this, "loses its power");
    ledger.losesUnflushedWrites();
    kill();
    disk.reboot();
  }

  void damageFiles() {
    time.note(this, "has its files damaged");
    disk.damage();
    ledger.losesEverything();
  }

  void stallDisk(long duration, boolean writesToo) {
    troubleDisk("stalls for " + duration / 1_000_000 + " ms");
    disk.stall(duration, writesToo);
  }

  void fillDisk() {
    troubleDisk("fills up");
    disk.fill();
  }

  void failDisk() {
    troubleDisk("fails");
    disk.failing = true;
  }

  private void troubleDisk(String how) {
    time.note(this, "has a disk that " + how);
    diskTroubleSince = flushesKeptUpUntil();
  }

  /** The disk has acknowledged more. */
  void storedMore() {
    data.runPromptly(
        () -> {
          links.acknowledge();
          frontEnd.serve();
        });
  }

  void belongTo(String otherCluster) {
    clusterId = otherCluster;
  }

  void terminate() {
    time.note(this, "gets SIGTERM");
    raise(new NodeEvent.ShutdownRequested());
  }

  void resetConnections() {
    links.reset();
    moves.reset();
  }

  /** BGSAVE, which adds nothing to a log. */
  void save() {
    SnapshotLabel label = view().saveLabel();
    if (label != null && !storage.isWaitedFor() && storage.save(label)) {
      time.note(this, "saves a snapshot");
    }
  }

  /** The data thread runs one long job, and shows progress as it goes. */
  void workFor(long duration) {
    time.note(this, "is busy for " + duration / 1_000_000 + " ms");
    busyUntil = Math.max(busyUntil, time.now() + duration);
    stall(data, duration);
  }

  /** The data thread is stuck, while the control thread runs on. */
  void wedgeFor(long duration) {
    time.note(this, "is wedged for " + duration / 1_000_000 + " ms");
    stall(data, duration);
  }

  void request(boolean write) {
    request(Contents.NO_SLOT, checker, write);
  }

  void request(int slot, Checker judge, boolean write) {
    var command = new FrontEnd.Command(slot, judge, judge.call(write), null);
    data.runPromptly(() -> frontEnd.accept(command));
  }

  void raise(NodeEvent event) {
    control.run(() -> handle(event));
  }

  @Override
  void boot() {
    nextIncarnation();
    busyUntil = 0;
    saved = false;
    disk.stall(0, false);
    disk.failing = false; // Or the start would wait, or fail.

    store = new Store(cluster.logCapacity);
    storage = new Storage(this, disk, store);
    store.onAppend(storage::appended);
    links = new ReplicationLinks(this, store);
    frontEnd = new FrontEnd(this, store);
    moves = new SlotMoves(this, store);
    nearCaches = new NearCacheHolders(this);
    if (policy.durability() == Durability.MEMORY
        && !disk.isEmpty()
        && !disk.written().runs().isEmpty()) {
      policy = new WritePolicy(Durability.LOG, policy.minReplicas()); // Until the log is removed.
    }
    startMachine(storage.open(policy.durability()));
  }

  private void nextIncarnation() {
    incarnation = Math.max(incarnation + 1, wallClockMillis());
  }

  private void startMachine(StoredCopy files) {
    NodeInfo self = new NodeInfo(member(), address, 2, 0, 1 << 30, standby);
    machine =
        new NodeMachine(
            new MachineConfig(self, shard, cluster.sentinelAddresses(), clusterId, files, policy),
            clock());
  }

  private void followSettings(ClusterMap map) {
    Map<String, String> settings = map.settings();
    String level = settings.get(ClusterSetting.DURABILITY.toString());
    String replicas = settings.get(ClusterSetting.MIN_REPLICAS_TO_WRITE.toString());
    WritePolicy latest =
        new WritePolicy(
            level == null ? cluster.durability : Durability.named(level),
            replicas == null ? 0 : Integer.parseInt(replicas));
    if (map.founded() && !latest.equals(policy)) {
      policy = latest;
      handle(new DiskEvent.Configured(latest));
    }
  }

  @Override
  void died() {
    if (!saved && !storage.namesThisRun()) {
      ledger.losesEverything();
    }
    diskTroubleSince = flushesKeptUpUntil();
    storage.end();
    nearCaches.closeAll();
    links.reset();
    moves.stop();
    cluster.sentinels.forEach(sentinel -> sentinel.linkClosedBy(this));
  }

  @Override
  void tick() {
    boolean busy = time.now() < busyUntil;
    if (busy || !data.held()) {
      progress++;
    }
    storage.poll();
    if (diskTroubleSince != Long.MAX_VALUE && disk.isSound() && storage.isFlushed()) {
      diskTroubleSince = Long.MAX_VALUE;
    }
    handle(new NodeEvent.Tick(store.tail(), progress, busy, storage.stored(), storage.diskWait()));
  }

  @Override
  void receive(Message message) {
    handle(new NodeEvent.Received((Message.ToNode) message));
    if (message instanceof Message.MapUpdate) {
      followSettings(view().map());
    }
  }

  @Override
  void refused(Address by) {
    handle(new NodeEvent.Refused(by));
  }

  private void handle(NodeEvent event) {
    machine.handle(event, clock()).forEach(this::perform);
  }

  private void perform(NodeAction action) {
    switch (action) {
      case NodeAction.SetServingState(ServingState servingState) ->
          frontEnd.setServingState(servingState);
      case NodeAction.Send(Address to, Message message) -> cluster.network.send(this, to, message);
      case NodeAction.WakeAt(long reading) -> {
        Lane lane = control;
        time.after(until(reading), () -> lane.runPromptly(this::tick));
      }
      case NodeAction.RememberCluster(String id) -> clusterId = id;
      case NodeAction.Log(Level level, String text) -> {
        time.note(this, text);
        if (level != Level.INFO) {
          warnings.add(text);
        }
      }
      case NodeAction.Lead lead -> data.run(() -> lead(lead));
      case NodeAction.ReleaseReplies _ -> data.run(frontEnd::serve);
      case NodeAction.Drain _ -> data.run(() -> raise(new NodeEvent.Drained(store.tail())));
      case NodeAction.StopLeading _ -> data.run(this::stopLeading);
      case NodeAction.CloseClients _ -> data.run(frontEnd::closeClients);
      case NodeAction.AcceptLink accept -> data.run(() -> links.accept(accept));
      case NodeAction.CloseLink(long linkId) -> data.run(() -> links.close(linkId));
      case NodeAction.Follow follow -> data.run(() -> follow(follow));
      case NodeAction.StopFollowing _ -> data.run(links::stopFollowing);
      case NodeAction.BeginMove begin -> data.run(() -> moves.begin(begin));
      case NodeAction.ImportSlots _ -> data.run(moves::importSlots);
      case NodeAction.PauseSlots _ -> data.run(moves::pauseSlots);
      case NodeAction.EndMove end -> data.run(() -> moves.end(end.slots()));
      case NodeAction.Exit exit -> data.run(() -> exit(exit));
      case DiskAction order -> storage.perform(order);
    }
  }

  private void lead(NodeAction.Lead lead) {
    if (lead.wipe()) {
      store.load(Contents.EMPTY, 0);
      storage.reloaded(true);
    }
    frontEnd.lead(lead.epoch(), lead.commits());
    long start = store.tail();
    storage.lead(clusterId, lead.history().branch(lead.epoch(), start));
    links.append(UnaryOperator.identity());
    moves.end(lead.slots());
    raise(new NodeEvent.Leading(start, store.tail()));
  }

  private void stopLeading() {
    moves.stop();
    links.closeOutbound();
    nearCaches.recallAll(
        Sabotage.NEAR_HANDOVER,
        () -> {
          frontEnd.stopLeading();
          raise(new NodeEvent.Stopped(store.tail()));
        });
  }

  private void follow(NodeAction.Follow follow) {
    frontEnd.follow(follow.request().epoch());
    links.follow(follow);
  }

  private void exit(NodeAction.Exit exit) {
    SnapshotLabel label = exit.label();
    if (storage.keepsLog()) {
      storage.close();
    } else if (label != null) {
      saved = storage.save(label);
      if (!saved && exit.onlyCopy()) {
        time.note(this, "cannot save, and carries on");
        nextIncarnation();
        startMachine(StoredCopy.of(label, 0));
        storage.introduce(policy.durability());
        return;
      }
    }
    time.note(this, "exits");
    kill();
  }
}
