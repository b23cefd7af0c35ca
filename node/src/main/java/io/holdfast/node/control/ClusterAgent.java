package io.holdfast.node.control;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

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
import io.holdfast.node.disk.Storage;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.migration.SlotOwnership;
import io.holdfast.node.replication.ClockSync;
import io.holdfast.node.replication.LogSenders;
import io.holdfast.node.server.Workers;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Transport;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.CopyStatus;
import io.holdfast.protocol.cluster.Durability;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.History;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.link.LinkAcceptor;
import io.holdfast.protocol.link.LinkDialer;
import io.holdfast.protocol.link.LinkException;
import io.holdfast.protocol.link.Peers;
import io.netty.channel.EventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/**
 * The control thread: it feeds the {@link NodeMachine} ticks and messages and carries out its
 * actions. It never touches the store, so probes and leases go on through any long command.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Timers end with the loop; failures go to onCrash.
public final class ClusterAgent implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(ClusterAgent.class);
  private static final NodeView BEFORE_START =
      new NodeView(
          ClusterMap.EMPTY,
          List.of(),
          ServingState.Mode.NO_ROLE,
          false,
          false,
          List.of(),
          null,
          CopyStatus.SOUND);

  private final Engine engine;
  private final ReplicationLog log;
  private final Workers workers;
  private final Identity identity;
  private final LinkDialer dialer;
  private final Consumer<ClusterMap> onMap;
  private final DiskActions disk;
  private final Storage storage;
  private final MapFile maps;
  private final DataPlane data;
  private final WorkerWatchdog watchdog;
  private final SharedSettings settings;
  private final EventLoop loop =
      new MultiThreadIoEventLoopGroup(
              1, new DefaultThreadFactory("control"), Transport.BEST.ioHandlers())
          .next();
  private final Map<Address, String> rejections = new HashMap<>();

  private volatile CompletableFuture<NodeAction.Exit> exit = new CompletableFuture<>();
  private volatile @Nullable MachineConfig config;
  private WritePolicy policy = new WritePolicy(Durability.LOG, 0);
  private @Nullable NodeMachine machine;
  private @Nullable Peers<Message> peers;
  private @Nullable StartNotice notice;
  private volatile NodeView view = BEFORE_START;

  public ClusterAgent(
      Workers workers,
      SlotOwnership slots,
      DiskActions disk,
      MapFile maps,
      Identity identity,
      LinkDialer dialer,
      Consumer<ClusterMap> onMap) {
    this.maps = maps;
    this.engine = workers.all().getFirst().engine();
    this.log = engine.log();
    this.workers = workers;
    this.disk = disk;
    this.storage = disk.storage();
    this.identity = identity;
    this.dialer = dialer;
    this.onMap = onMap;
    this.data = new DataPlane(workers, storage, slots, dialer, this::raise);
    this.watchdog = new WorkerWatchdog(workers.all());
    this.settings = new SharedSettings(engine, dialer, loop, () -> view.sentinels());
    engine.parameters().shareWith(settings::change);
    engine.users().keepWith(settings::change);
  }

  /**
   * Opens the control links, and until {@link #start} tells the sentinels that the node is back.
   */
  public void announceStart(String shard, List<Address> sentinels, LinkAcceptor acceptor) {
    loop.execute(
        () -> {
          peers = new Peers<>(loop, dialer, acceptor, Message.class, new Inbox());
          if (maps.newest().level() >= FormatLevel.SECOND) {
            Message.Starting text =
                new Message.Starting(identity.clusterId(), shard, identity.member());
            notice = new StartNotice(peers, text, sentinels);
            repeatNotice();
          }
        });
  }

  private void repeatNotice() {
    if (notice != null) {
      notice.send();
      loop.schedule(this::repeatNotice, NodeMachine.TICK.toNanos(), NANOSECONDS);
    }
  }

  /** Registers with the sentinels, and loads the {@code files} meanwhile, if there are any. */
  public void start(
      NodeInfo self,
      String shard,
      List<Address> sentinels,
      @Nullable StoredCopy files,
      WriteSettings policies,
      LinkAcceptor acceptor) {
    loop.execute(
        () -> {
          startMachine(
              new MachineConfig(
                  self, shard, sentinels, identity.clusterId(), files, disk.startingPolicy()));
          storage.reportTo(event -> raise(event, () -> {}));
          policies.watch(policy -> raise(new DiskEvent.Configured(policy), () -> {}));
          notice = null;
          acceptor.serve("map", loop, request -> request.reply(maps.newest()));
          ClockSync.serve(engine.clock(), acceptor, loop);
          data.admitLinks(acceptor);
          loop.scheduleWithFixedDelay(this::tick, 0, NodeMachine.TICK.toNanos(), NANOSECONDS);
          if (files != null) {
            disk.watch(disk.recovery().loadAsMember(this::noteIfUnlogged));
          }
        });
  }

  /** Undoes {@link #leave}, because the data could not be saved: the node joins as if restarted. */
  public void rejoin(SnapshotLabel label) {
    exit = new CompletableFuture<>();
    loop.execute(
        () -> {
          MachineConfig before = Objects.requireNonNull(config);
          identity.renew();
          storage.resume(identity.member(), policy.durability());
          startMachine(
              new MachineConfig(
                  before.self().as(identity.member()),
                  before.shard(),
                  before.sentinels(),
                  identity.clusterId(),
                  StoredCopy.of(label, 0),
                  policy));
          handle(new DiskEvent.Loaded(engine.admission().slots().layout()));
          storage.reportTo(event -> raise(event, () -> {}));
        });
  }

  private void startMachine(MachineConfig next) {
    config = next;
    policy = next.policy();
    machine = new NodeMachine(next, System.nanoTime());
  }

  private void noteIfUnlogged() throws IOException {
    if (!storage.keepsLog()) {
      identity.begin(false);
    }
  }

  /** What the files are to say of data that has this history. */
  private SnapshotLabel labelOf(History history) {
    String shard = Objects.requireNonNull(config).shard();
    return new SnapshotLabel(identity.clusterId(), shard, history, 0, List.of());
  }

  /** The node's place in the cluster as of the latest event. Any thread may ask. */
  public NodeView view() {
    return view;
  }

  /**
   * Leaves the shard in good order, handing over first if it is master. Completes when the data is
   * at rest, with how to save it.
   */
  public CompletableFuture<NodeAction.Exit> leave() {
    raise(new NodeEvent.ShutdownRequested(), () -> {});
    return exit;
  }

  LogSenders senders() {
    return data.senders();
  }

  private void raise(NodeEvent event, Runnable then) {
    if (!loop.isShuttingDown()) {
      loop.execute(
          () -> {
            handle(event);
            then.run();
          });
    }
  }

  private void tick() {
    long now = System.nanoTime();
    watchdog.sample(now);
    storage.tick(now);
    boolean occupied = data.wasOccupied();
    handle(
        new NodeEvent.Tick(
            log.tail(),
            watchdog.progress(),
            occupied || watchdog.isBusy(),
            storage.acknowledged(),
            storage.waited(now)));
  }

  private void handle(NodeEvent event) {
    try {
      NodeMachine brain = Objects.requireNonNull(machine);
      long now = System.nanoTime();
      if (event instanceof DiskEvent.Configured(WritePolicy latest)) {
        policy = latest;
      }
      List<NodeAction> actions = brain.handle(event, now);
      view = brain.view(now);
      maps.offer(view.map());
      settings.follow(view.map().version(), view.map().settings());
      onMap.accept(view.map());
      for (NodeAction action : actions) {
        perform(action);
      }
    } catch (IOException | RuntimeException | Error e) {
      engine.admission().setServingState(ServingState.SHUT);
      disk.onCrash().accept(e);
    }
  }

  private void perform(NodeAction action) throws IOException {
    switch (action) {
      case NodeAction.SetServingState(ServingState servingState) -> setServingState(servingState);
      case NodeAction.Send(Address to, Message message) ->
          Objects.requireNonNull(peers).send(to, message);
      case NodeAction.WakeAt(long time) ->
          loop.schedule(this::tick, time - System.nanoTime(), NANOSECONDS);
      case NodeAction.RememberCluster(String clusterId) -> identity.join(clusterId);
      case NodeAction.Log(Level level, String text) -> LOG.atLevel(level).log("{}", text);
      case DiskAction asked -> disk.perform(asked);
      case NodeAction.Lead lead -> data.lead(lead, this::labelOf);
      case NodeAction.ReleaseReplies _ -> data.releaseReplies();
      case NodeAction.Drain _ -> data.drain();
      case NodeAction.StopLeading _ -> data.stopLeading();
      case NodeAction.CloseClients _ ->
          engine.sessions().all().forEach(session -> session.link.close());
      case NodeAction.AcceptLink accept -> data.accept(accept);
      case NodeAction.CloseLink(long linkId) -> data.closeLink(linkId);
      case NodeAction.Follow follow -> data.follow(follow, this::labelOf);
      case NodeAction.StopFollowing _ -> data.stopFollowing();
      case NodeAction.BeginMove(Move move, boolean source) -> data.moves().begin(move, source);
      case NodeAction.ImportSlots _ -> data.moves().importSlots();
      case NodeAction.PauseSlots _ -> data.moves().pauseSlots();
      case NodeAction.EndMove end ->
          workers.atRest(executor -> data.moves().end(end.slots(), executor));
      case NodeAction.Exit leave -> exit.complete(leave);
    }
  }

  /** A lease that is merely extended has nothing waiting on it, so it wakes no worker. */
  private void setServingState(ServingState servingState) {
    ServingState before = engine.admission().servingState();
    engine.admission().setServingState(servingState);
    if (servingState.mode() != before.mode() || !before.leased(System.nanoTime())) {
      workers.servingStateChanged();
    }
  }

  @Override
  public void close() {
    loop.parent().shutdownGracefully(0, 1, SECONDS).awaitUninterruptibly();
    maps.close();
  }

  private final class Inbox implements Peers.Listener<Message> {
    @Override
    public void received(Message message) {
      if (machine == null) {
        if (notice != null) {
          notice.heard(message);
        }
      } else if (message instanceof Message.Holdouts(String clusterId, String members)) {
        if (clusterId.equals(view.map().clusterId())) {
          engine.admission().level().heldBy(members);
        }
      } else if (message instanceof Message.ToNode toNode) {
        handle(new NodeEvent.Received(toNode));
      }
    }

    @Override
    public void unreachable(Address address, LinkException why) {
      if (machine == null) {
        return;
      }
      String text = String.valueOf(why.getMessage());
      if (why.kind() == LinkException.Kind.REFUSED) {
        handle(new NodeEvent.Refused(address));
      } else if (why.kind() == LinkException.Kind.REJECTED
          && !text.equals(rejections.put(address, text))) {
        LOG.warn("{}", text);
      }
    }
  }
}
