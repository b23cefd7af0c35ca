package io.holdfast.chaos.sim;

import io.holdfast.node.cluster.CommitPoint;
import io.holdfast.node.cluster.NodeAction;
import io.holdfast.node.cluster.NodeEvent;
import io.holdfast.protocol.cluster.SyncAnswer;
import io.holdfast.protocol.cluster.SyncRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A node's replication links, in both directions, as {@link NodeAction} describes them. */
final class ReplicationLinks {
  private static final class Outbound {
    final Socket socket;
    SyncRequest request;
    CommitPoint.Acks acks;
    boolean live;

    Outbound(Socket socket) {
      this.socket = socket;
    }
  }

  private final SimNode node;
  private final Store store;
  private final Map<Long, Outbound> outbound = new LinkedHashMap<>();
  private long nextStream;
  private Socket inbound;
  private String clusterId;
  private boolean applying;
  private long acknowledged;

  boolean failsNextRecord;
  boolean failsEverySnapshot;

  ReplicationLinks(SimNode node, Store store) {
    this.node = node;
    this.store = store;
  }

  void append(UnaryOperator<Contents> record) {
    store.append(record);
    for (Outbound linkId : outbound.values()) {
      if (linkId.live) {
        linkId.socket.send(new Socket.Append(record));
      }
    }
  }

  void dialled(Socket socket) {
    long id = nextStream++;
    Outbound linkId = new Outbound(socket);
    outbound.put(id, linkId);
    socket.onFrame(
        frame -> {
          switch (frame) {
            case Socket.Open(SyncRequest request) -> {
              linkId.request = request;
              node.raise(new NodeEvent.SyncRequested(id, request, store.logStart(), store.tail()));
            }
            case Socket.Ack(long offset) -> {
              if (linkId.acks.acknowledge(offset)) {
                node.frontEnd.serve();
              }
            }
            default -> close(id);
          }
        });
  }

  void accept(NodeAction.AcceptLink accept) {
    Outbound linkId = outbound.get(accept.linkId());
    if (linkId == null) {
      return;
    }
    linkId.acks = accept.acks();
    linkId.socket.send(new Socket.Accepted(accept.answer()));
    if (accept.answer().fullSync()) {
      node.cluster.fullSyncs++;
      Lane lane = node.data;
      node.time.after(node.cluster.fullSyncTime(), () -> lane.run(() -> endFullSync(linkId)));
    } else if (linkId.request.position().offset() < store.logStart()) {
      close(accept.linkId());
    } else {
      for (UnaryOperator<Contents> record : store.recordsFrom(linkId.request.position().offset())) {
        linkId.socket.send(new Socket.Append(record));
      }
      linkId.live = true;
    }
  }

  private void endFullSync(Outbound linkId) {
    linkId.socket.send(new Socket.Image(store.contents(), store.tail()));
    linkId.live = true;
  }

  void close(long id) {
    Outbound linkId = outbound.remove(id);
    if (linkId != null) {
      linkId.socket.close();
      node.raise(new NodeEvent.LinkClosed(id));
    }
  }

  void closeOutbound() {
    List.copyOf(outbound.keySet()).forEach(this::close);
  }

  /** Every connection is reset, as by a firewall or by the death of the process. */
  void reset() {
    closeOutbound();
    if (inbound != null) {
      inbound.close();
      inboundEnded();
    }
  }

  void follow(NodeAction.Follow follow) {
    SimNode master = (SimNode) node.cluster.network.host(follow.master());
    inbound = Socket.connect(node, master);
    inbound.onFrame(this::apply);
    clusterId = follow.request().clusterId();
    acknowledged = -1;
    if (master.alive()) {
      master.links.dialled(inbound.peer());
      inbound.send(new Socket.Open(follow.request()));
    } else {
      inbound.peer().close();
    }
  }

  void stopFollowing() {
    if (inbound == null) {
      return;
    }
    if (node.cluster.sabotage == Sabotage.FENCING) {
      Socket zombie = inbound;
      zombie.onFrame(_ -> zombie.send(new Socket.Ack(Long.MAX_VALUE - 1)));
    } else {
      inbound.close();
    }
    inboundEnded();
  }

  private void apply(Socket.Frame frame) {
    if ((failsNextRecord && frame instanceof Socket.Append)
        || (failsEverySnapshot && frame instanceof Socket.Image)) {
      failsNextRecord = false;
      node.storage.spoil();
      node.raise(new NodeEvent.ReplayFailed());
      inbound.close();
      inboundEnded();
      return;
    }
    switch (frame) {
      case Socket.Accepted(SyncAnswer answer) -> {
        node.raise(new NodeEvent.Following(answer));
        if (answer.fullSync()) {
          store.load(Contents.EMPTY, 0);
          node.storage.reloaded(false);
        }
        node.storage.follow(clusterId, answer.history());
        applying = !answer.fullSync();
      }
      case Socket.Image(Contents image, long offset) -> {
        store.load(image, offset);
        node.storage.reloaded(true);
        applying = true;
        node.raise(new NodeEvent.Synced(offset));
      }
      case Socket.Append(UnaryOperator<Contents> record) -> store.append(record);
      default -> {
        inboundEnded();
        return;
      }
    }
    acknowledge();
  }

  /** Tells the master of what is both applied and stored. */
  void acknowledge() {
    long offset = Math.min(store.tail(), node.storage.stored());
    if (applying && offset > acknowledged) {
      acknowledged = offset;
      inbound.send(new Socket.Ack(offset));
    }
  }

  private void inboundEnded() {
    applying = false;
    inbound = null;
    node.raise(new NodeEvent.Stopped(store.tail()));
  }
}
