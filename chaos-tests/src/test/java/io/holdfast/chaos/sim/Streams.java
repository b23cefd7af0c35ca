package io.holdfast.chaos.sim;

import io.holdfast.node.cluster.CommitTracker;
import io.holdfast.node.cluster.NodeAction;
import io.holdfast.node.cluster.NodeEvent;
import io.holdfast.protocol.cluster.StreamAnswer;
import io.holdfast.protocol.cluster.StreamRequest;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** A node's replication streams, in both directions, as {@link NodeAction} describes them. */
final class Streams {
  private static final class Outbound {
    final Socket socket;
    StreamRequest request;
    CommitTracker.Acks acks;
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

  boolean failsNextRecord;
  boolean failsEverySnapshot;

  Streams(SimNode node, Store store) {
    this.node = node;
    this.store = store;
  }

  void append(UnaryOperator<Contents> record) {
    store.append(record);
    for (Outbound stream : outbound.values()) {
      if (stream.live) {
        stream.socket.send(new Socket.Append(record));
      }
    }
  }

  void dialled(Socket socket) {
    long id = nextStream++;
    Outbound stream = new Outbound(socket);
    outbound.put(id, stream);
    socket.onFrame(
        frame -> {
          switch (frame) {
            case Socket.Open(StreamRequest request) -> {
              stream.request = request;
              node.raise(
                  new NodeEvent.StreamRequested(id, request, store.logStart(), store.tail()));
            }
            case Socket.Ack(long offset) -> {
              if (stream.acks.acknowledge(offset)) {
                node.frontEnd.serve();
              }
            }
            default -> close(id);
          }
        });
  }

  void accept(NodeAction.AcceptStream accept) {
    Outbound stream = outbound.get(accept.stream());
    if (stream == null) {
      return;
    }
    stream.acks = accept.acks();
    stream.socket.send(new Socket.Accepted(accept.answer()));
    if (accept.answer().fullSync()) {
      node.cluster.fullSyncs++;
      Lane lane = node.data;
      node.time.after(node.cluster.fullSyncTime(), () -> lane.run(() -> endFullSync(stream)));
    } else if (stream.request.position().offset() < store.logStart()) {
      close(accept.stream());
    } else {
      for (UnaryOperator<Contents> record : store.recordsFrom(stream.request.position().offset())) {
        stream.socket.send(new Socket.Append(record));
      }
      stream.live = true;
    }
  }

  private void endFullSync(Outbound stream) {
    stream.socket.send(new Socket.Image(store.contents(), store.tail()));
    stream.live = true;
  }

  void close(long id) {
    Outbound stream = outbound.remove(id);
    if (stream != null) {
      stream.socket.close();
      node.raise(new NodeEvent.StreamClosed(id));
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
    if (master.alive()) {
      master.streams.dialled(inbound.peer());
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
      node.raise(new NodeEvent.ReplayFailed());
      inbound.close();
      inboundEnded();
      return;
    }
    switch (frame) {
      case Socket.Accepted(StreamAnswer answer) -> {
        node.raise(new NodeEvent.Following(answer));
        if (answer.fullSync()) {
          store.load(Contents.EMPTY, 0);
          return;
        }
      }
      case Socket.Image(Contents image, long offset) -> {
        store.load(image, offset);
        node.raise(new NodeEvent.Synced(offset));
      }
      case Socket.Append(UnaryOperator<Contents> record) -> store.append(record);
      default -> {
        inboundEnded();
        return;
      }
    }
    inbound.send(new Socket.Ack(store.tail()));
  }

  private void inboundEnded() {
    inbound = null;
    node.raise(new NodeEvent.Stopped(store.tail()));
  }
}
