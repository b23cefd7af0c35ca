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
import io.holdfast.protocol.cluster.Durability;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.NodeInfo;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;
import org.slf4j.event.Level;

/** The product's {@link NodeMachine} in a simulated shell, with a directory that outlives it. */
final class SimNode extends Host {
  private record Snapshot(SnapshotLabel label, Contents data) {}

  final String shard;
  final boolean standby;
  final Checker checker;
  FrontEnd frontEnd;
  ReplicationLinks links;
  SlotMoves moves;

  private int directories;
  private long incarnation;
  private String clusterId = "";
  private Snapshot snapshot;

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

  /** Whether this host has, in memory or in a clean snapshot, all that {@code member} had. */
  boolean preserves(Member member) {
    return (alive() && member.equals(member()))
        || (snapshot != null && snapshot.label().standsFor().contains(member));
  }

  void loseDirectory() {
    kill();
    time.note(this, "loses its directory");
    directories++;
    clusterId = "";
    snapshot = null;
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

  /** BGSAVE. */
  void save() {
    SnapshotLabel label = view().saveLabel();
    if (label != null) {
      time.note(this, "saves a snapshot");
      snapshot = new Snapshot(label, store.contents());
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
    var command = new FrontEnd.Command(slot, judge, judge.call(write));
    data.runPromptly(() -> frontEnd.accept(command));
  }

  void raise(NodeEvent event) {
    control.run(() -> handle(event));
  }

  @Override
  void boot() {
    incarnation = Math.max(incarnation + 1, wallClockMillis());
    busyUntil = 0;
    store = new Store(cluster.logCapacity);
    if (snapshot != null) {
      store.load(snapshot.data(), snapshot.label().offset());
    }
    links = new ReplicationLinks(this, store);
    frontEnd = new FrontEnd(this, store);
    moves = new SlotMoves(this, store);
    NodeInfo self = new NodeInfo(member(), address, 2, 0, 1 << 30, standby);
    SnapshotLabel label = snapshot == null ? null : snapshot.label();
    machine =
        new NodeMachine(
            new MachineConfig(
                self,
                shard,
                cluster.sentinelAddresses(),
                clusterId,
                label == null ? null : StoredCopy.of(label, 0),
                new WritePolicy(Durability.LOG, 0)),
            clock());
    if (label != null) {
      raise(new DiskEvent.Loaded(null));
    }
  }

  @Override
  void died() {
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
    handle(new NodeEvent.Tick(store.tail(), progress, busy, Long.MAX_VALUE, 0));
  }

  @Override
  void receive(Message message) {
    handle(new NodeEvent.Received((Message.ToNode) message));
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
      case NodeAction.Exit exit -> data.run(() -> exit(exit.label()));
      case DiskAction.SetDurability _ -> raise(new DiskEvent.DurabilitySet());
      case DiskAction.CutBack _ -> raise(new DiskEvent.CutBackDeclined());
      case DiskAction.Committed _, DiskAction.KeepOldFiles _ -> {}
    }
  }

  private void lead(NodeAction.Lead lead) {
    if (lead.wipe()) {
      store.load(Contents.EMPTY, 0);
    }
    frontEnd.lead(lead.epoch(), lead.commits());
    long start = store.tail();
    links.append(UnaryOperator.identity());
    moves.end(lead.slots());
    raise(new NodeEvent.Leading(start, store.tail()));
  }

  private void stopLeading() {
    moves.stop();
    links.closeOutbound();
    frontEnd.stopLeading();
    raise(new NodeEvent.Stopped(store.tail()));
  }

  private void follow(NodeAction.Follow follow) {
    frontEnd.follow(follow.request().epoch());
    links.follow(follow);
  }

  private void exit(SnapshotLabel label) {
    if (label != null) {
      snapshot = new Snapshot(label, store.contents());
    }
    time.note(this, "exits");
    kill();
  }
}
