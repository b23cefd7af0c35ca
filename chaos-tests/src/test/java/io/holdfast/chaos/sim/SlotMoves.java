package io.holdfast.chaos.sim;

import io.holdfast.node.cluster.NodeAction;
import io.holdfast.node.cluster.NodeEvent;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.cluster.SlotLayout;
import io.holdfast.node.cluster.SlotLayout.Stage;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.cluster.Move.Phase;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.List;
import java.util.function.UnaryOperator;

/** A master's side of slot moves, as {@link NodeAction} describes it. */
final class SlotMoves {
  private static final long LONGEST_STALL = Timeline.millis(10_000);

  private final SimNode node;
  private final Store store;

  private Move move;
  private boolean source;
  private Socket socket;
  private boolean copying;
  private boolean complete;

  /** Rises whenever what was scheduled before is void. */
  private int turn;

  SlotMoves(SimNode node, Store store) {
    this.node = node;
    this.store = store;
  }

  void begin(NodeAction.BeginMove begin) {
    move = begin.move();
    source = begin.source();
    if (layout().stage() == Stage.SETTLED) {
      finish(Phase.PREPARING, 0);
    }
  }

  void importSlots() {
    change(layout().at(Stage.ARRIVING, move.slots()));
    SimNode other = (SimNode) node.cluster.network.host(move.sourceAddress());
    socket = Socket.connect(node, other);
    socket.onFrame(this::arrived);
    if (other.alive()) {
      Socket far = socket.peer();
      long id = move.id();
      far.onFrame(_ -> other.moves.dialled(far, id));
      socket.send(new Socket.Ack(0));
    } else {
      socket.peer().close();
    }
    later(LONGEST_STALL, this::lost);
    finish(Phase.COPYING, 0);
  }

  void pauseSlots() {
    change(layout().at(Stage.LEAVING, move.slots()));
    long tail = node.cluster.sabotage == Sabotage.PAUSE ? 0 : store.tail();
    var paused = new NodeEvent.MoveStep(move.id(), Phase.SWITCHING, tail);
    node.nearCaches.recallAll(Sabotage.NEAR_MOVE, () -> node.raise(paused));
    socket.send(new Socket.End());
    complete = true;
  }

  void wrote(int slot, long write) {
    if (copying && Contents.covers(move.slots(), slot)) {
      socket.send(new Socket.Append(contents -> contents.write(slot, write)));
    }
  }

  void end(List<SlotRange> slots) {
    stop();
    change(layout().endingWith(slots));
    if (layout().stage() == Stage.SWEEPING) {
      later(node.cluster.fullSyncTime(), this::sweep);
    }
    node.frontEnd.serve();
  }

  void stop() {
    if (socket != null) {
      socket.close();
    }
    socket = null;
    move = null;
    copying = false;
    complete = false;
    turn++;
  }

  /** The move's connection is reset. */
  void reset() {
    if (socket != null) {
      socket.close();
      lost();
    }
  }

  private void dialled(Socket linkId, long id) {
    if (move == null || move.id() != id || !source) {
      linkId.close();
      return;
    }
    socket = linkId;
    copying = true;
    store
        .contents()
        .slots()
        .forEach(
            (slot, image) -> {
              if (Contents.covers(move.slots(), slot)) {
                linkId.send(new Socket.Append(contents -> contents.load(slot, image)));
              }
            });
    later(node.cluster.fullSyncTime(), () -> linkId.send(new Socket.Ack(0)));
    linkId.onFrame(
        frame -> {
          if (frame instanceof Socket.Ack) {
            finish(Phase.COPYING, 0);
          } else {
            lost();
          }
        });
    later(LONGEST_STALL, this::lost);
  }

  private void arrived(Socket.Frame frame) {
    switch (frame) {
      case Socket.Append(UnaryOperator<Contents> record) -> node.links.append(record);
      case Socket.Ack ack -> socket.send(ack);
      case Socket.End _ -> {
        complete = true;
        change(layout().at(Stage.ARRIVED, move.slots()));
        finish(Phase.SWITCHING, node.cluster.sabotage == Sabotage.ARRIVAL ? 0 : store.tail());
      }
      default -> lost();
    }
  }

  private void sweep() {
    if (node.frontEnd.servingState().mode() != ServingState.Mode.MASTER) {
      later(Timeline.millis(100), this::sweep);
      return;
    }
    if (node.cluster.sabotage != Sabotage.SWEEP) {
      node.links.append(Contents::swept);
    }
    change(SlotLayout.settled(layout().owned()));
    if (move != null) {
      finish(Phase.PREPARING, 0);
    }
  }

  private void lost() {
    if (!complete) {
      node.raise(new NodeEvent.MoveFailed(move.id(), "lost its connection"));
    }
  }

  private void change(SlotLayout next) {
    if (!next.equals(layout())) {
      node.links.append(contents -> contents.with(next));
    }
  }

  private void finish(Phase phase, long tail) {
    node.raise(new NodeEvent.MoveStep(move.id(), phase, tail));
  }

  private void later(long delay, Runnable work) {
    int scheduledIn = turn;
    Lane lane = node.data;
    node.time.after(
        delay,
        () ->
            lane.run(
                () -> {
                  if (turn == scheduledIn) {
                    work.run();
                  }
                }));
  }

  private SlotLayout layout() {
    return store.contents().layout();
  }
}
