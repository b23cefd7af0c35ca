package io.holdfast.node.control;

import io.holdfast.node.cluster.EventSink;
import io.holdfast.node.cluster.NodeAction;
import io.holdfast.node.cluster.NodeEvent;
import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.disk.Storage;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.migration.PopDrain;
import io.holdfast.node.migration.SlotMoves;
import io.holdfast.node.migration.SlotOwnership;
import io.holdfast.node.replication.ClockSync;
import io.holdfast.node.replication.LogReceiver;
import io.holdfast.node.replication.LogSender;
import io.holdfast.node.replication.LogSenders;
import io.holdfast.node.replication.MemoryCap;
import io.holdfast.node.server.Worker;
import io.holdfast.node.server.Workers;
import io.holdfast.node.snapshot.Replayer;
import io.holdfast.protocol.cluster.History;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Position;
import io.holdfast.protocol.cluster.SyncRequest;
import io.holdfast.protocol.link.Channels;
import io.holdfast.protocol.link.LinkAcceptor;
import io.holdfast.protocol.link.LinkDialer;
import io.holdfast.protocol.link.LinkRequest;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Carries out, on the first worker, what the state machine asks of the data: leading, draining,
 * stepping down, and opening and closing links. Each method may be called from the control thread,
 * and reports back with an event.
 */
final class DataPlane {
  private static final Logger LOG = LoggerFactory.getLogger(DataPlane.class);
  private static final String PURPOSE = "stream";
  private static final long LONGEST_EARLY_MILLIS = 250;

  private final Workers workers;
  private final Worker worker;
  private final Engine engine;
  private final ReplicationLog log;
  private final Storage storage;
  private final LinkDialer dialer;
  private final EventSink control;
  private final LogSenders senders;
  private final PopDrain pops;
  private final SlotMoves moves;
  private final Map<Long, LinkRequest> links = new HashMap<>();

  /** Dials for an epoch that this node does not lead yet. The machine has not heard of them. */
  private final Map<Long, SyncRequest> early = new LinkedHashMap<>();

  /** The ids of the replicas whose want of memory has been logged. */
  private final Set<String> tooSmall = new HashSet<>();

  private long ledEpoch;
  private long linkIds;
  private volatile @Nullable LogReceiver receiver;

  DataPlane(
      Workers workers, Storage storage, SlotOwnership slots, LinkDialer dialer, EventSink control) {
    this.workers = workers;
    this.worker = workers.all().getFirst();
    this.engine = worker.engine();
    this.log = engine.log();
    this.storage = storage;
    this.dialer = dialer;
    this.control = control;
    this.senders = new LogSenders(workers, storage);
    storage.onAcknowledged(worker::wake); // A replica, or the target of a move, then acknowledges.
    this.pops = new PopDrain(worker);
    this.moves = new SlotMoves(workers, slots, pops, dialer, control);
  }

  LogSenders senders() {
    return senders;
  }

  SlotMoves moves() {
    return moves;
  }

  void admitLinks(LinkAcceptor acceptor) {
    moves.admitLinks(acceptor);
    acceptor.serve(PURPOSE, worker.loop(), this::requested);
  }

  boolean wasOccupied() {
    LogReceiver current = receiver;
    return current != null && current.wasOccupied();
  }

  /** {@code labels} says what the files are to call a history. */
  void lead(NodeAction.Lead lead, Function<History, SnapshotLabel> labels) {
    workers.atRest(
        executor -> {
          if (lead.wipe()) {
            storage.detach();
            Replayer.wipe(executor);
            log.restartAt(log.tail(), ReplicationLog.Context.NONE);
          }
          senders.awaitReplicas(lead.commits()::committed);
          long start = log.tail();
          storage.attach(labels.apply(lead.history().branch(lead.epoch(), start)));
          log.appendContext(engine.clock().millis());
          moves.end(lead.slots(), executor);
          engine.shardState().popSettler().putBackAll(executor);
          control.raise(new NodeEvent.Leading(start, log.tail()));
          ledEpoch = lead.epoch();
          List.copyOf(early.keySet()).forEach(this::announce);
        });
  }

  void drain() {
    workers.atRest(
        executor ->
            pops.then(
                (_, _) -> true, executor, _ -> control.raise(new NodeEvent.Drained(log.tail()))));
  }

  void stopLeading() {
    workers.atRest(
        executor -> {
          pops.cancel();
          moves.stop(executor);
          senders.closeAll();
          // After a handover the successor waits for no lease, but it does wait for this node.
          worker.after(engine.tracking().invalidateAll(), () -> workers.settle(this::stopped));
        });
  }

  private void stopped() {
    senders.awaitReplicas(null);
    control.raise(new NodeEvent.Stopped(log.tail()));
  }

  void releaseReplies() {
    workers.all().forEach(Worker::wake);
  }

  void accept(NodeAction.AcceptLink accept) {
    worker.loop().execute(() -> open(accept));
  }

  void closeLink(long linkId) {
    worker
        .loop()
        .execute(
            () -> {
              LinkRequest request = links.get(linkId);
              if (request != null) {
                Channels.close(request.channel());
              }
            });
  }

  void follow(NodeAction.Follow follow, Function<History, SnapshotLabel> labels) {
    ClockSync clock = new ClockSync(engine, dialer, worker.loop(), follow.master());
    LogReceiver next = new LogReceiver(worker, storage, labels, clock, control);
    receiver = next;
    SyncRequest request = follow.request().withMaxMemory(engine.store().pool().limit());
    dialer
        .readingWith(LogReceiver.readAllocator())
        .dial(worker.loop(), follow.master(), PURPOSE, request, next::opened, next::notOpened);
  }

  void stopFollowing() {
    LogReceiver current = receiver;
    if (current != null) {
      worker.loop().execute(current::finish);
    }
  }

  /** Replicas may hear of a promotion first, and to refuse them would cost a second dial. */
  @SuppressWarnings("FutureReturnValueIgnored") // The timer ends with the worker.
  private void requested(LinkRequest request) {
    SyncRequest opening = request.opening(SyncRequest.class);
    long linkId = ++linkIds;
    links.put(linkId, request);
    early.put(linkId, opening);
    if (opening.epoch() <= ledEpoch) {
      announce(linkId);
    } else {
      worker.loop().schedule(() -> announce(linkId), LONGEST_EARLY_MILLIS, TimeUnit.MILLISECONDS);
    }
    request
        .channel()
        .closeFuture()
        .addListener(
            _ -> {
              links.remove(linkId);
              early.remove(linkId);
              control.raise(new NodeEvent.LinkClosed(linkId));
            });
  }

  private void announce(long linkId) {
    SyncRequest opening = early.remove(linkId);
    if (opening != null) {
      control.raise(
          new NodeEvent.SyncRequested(linkId, opening, senders.resumableFrom(), log.tail()));
    }
  }

  private void open(NodeAction.AcceptLink accept) {
    LinkRequest request = links.get(accept.linkId());
    if (request == null) {
      return;
    }
    SyncRequest opening = request.opening(SyncRequest.class);
    if (!accept.acks().waitedFor() && refusesAsTooSmall(request, accept.replica())) {
      return;
    }
    Position position = accept.answer().fullSync() ? null : opening.position();
    boolean standby = accept.replica().standby();
    long from = position == null ? -1 : position.offset();
    LogSender sender = new LogSender(senders, request.channel(), accept.acks(), standby, from);
    request.channel().pipeline().addLast(sender);
    request.accept(accept.answer());
    senders.add(sender, position == null);
    request.channel().closeFuture().addListener(_ -> senders.remove(sender));
  }

  /**
   * A newcomer must cost the shard no keys. It keeps what it has, and dials until the data fits.
   */
  private boolean refusesAsTooSmall(LinkRequest request, NodeInfo replica) {
    long stated = request.opening(SyncRequest.class).maxMemory();
    long limit = stated > 0 ? stated : replica.maxmemory();
    if (MemoryCap.fits(limit, engine.store())) {
      tooSmall.remove(replica.id());
      return false;
    }
    String why = MemoryCap.shortfall(limit, engine.store());
    if (tooSmall.add(replica.id())) {
      LOG.warn("Replica {} must wait: {}", replica.address(), why);
    }
    request.refuse(why);
    return true;
  }
}
