package io.holdfast.chaos.sim;

import io.holdfast.protocol.cluster.SyncAnswer;
import io.holdfast.protocol.cluster.SyncRequest;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/**
 * One end of a replication link or a slot move's. Like TCP it keeps order, and waits out a
 * partition.
 */
final class Socket {
  /** What crosses a link. */
  sealed interface Frame {}

  record Open(SyncRequest request) implements Frame {}

  record Accepted(SyncAnswer answer) implements Frame {}

  record Image(Contents contents, long offset) implements Frame {}

  record Append(UnaryOperator<Contents> record) implements Frame {}

  record Ack(long offset) implements Frame {}

  /** Ends the link of a slot move. */
  record End() implements Frame {}

  record Closed() implements Frame {}

  private record InFlight(Frame frame, long due) {}

  private final Host host;
  private final Lane lane;
  private final Deque<InFlight> incoming = new ArrayDeque<>();
  private Socket peer;
  private Consumer<Frame> reader = _ -> {};
  private boolean closed;

  private Socket(Host host) {
    this.host = host;
    lane = host.data;
  }

  /** Returns the dialler's end. */
  static Socket connect(Host from, Host to) {
    Socket near = new Socket(from);
    near.peer = new Socket(to);
    near.peer.peer = near;
    return near;
  }

  Socket peer() {
    return peer;
  }

  void onFrame(Consumer<Frame> newReader) {
    reader = newReader;
  }

  void send(Frame frame) {
    if (!closed) {
      peer.enqueue(frame);
    }
  }

  void close() {
    send(new Closed());
    closed = true;
  }

  private void enqueue(Frame frame) {
    long delay = host.cluster.network.delay(peer.host, host);
    incoming.add(new InFlight(frame, host.time.now() + delay));
    if (incoming.size() == 1) {
      host.time.after(delay, this::arrive);
    }
  }

  private void arrive() {
    if (!host.cluster.network.open(peer.host, host)) {
      host.time.after(host.time.between(100, 400), this::arrive);
      return;
    }
    Frame frame = incoming.poll().frame();
    if (!incoming.isEmpty()) {
      host.time.after(incoming.peek().due() - host.time.now(), this::arrive);
    }
    lane.runPromptly(
        () -> {
          if (!closed) {
            closed = frame instanceof Closed;
            reader.accept(frame);
          }
        });
  }
}
