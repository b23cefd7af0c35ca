package io.holdfast.node.replication;

import io.holdfast.node.cluster.Gate;
import io.holdfast.node.cluster.SlotLayout;
import io.holdfast.node.command.Engine;
import io.holdfast.node.command.Executor;
import io.holdfast.node.server.Chore;
import io.holdfast.node.server.Worker;
import io.holdfast.node.server.Workers;
import io.holdfast.node.store.Locks;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.protocol.link.LinkAcceptor;
import io.holdfast.protocol.link.LinkDialer;
import io.holdfast.protocol.link.LinkRequest;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Carries out, on the first worker, what the state machine asks about slot moves, and notes in the
 * log when a move's leftovers have been deleted.
 */
final class Moves implements Chore {
  private static final String STREAM = "move";

  private final Workers workers;
  private final Worker worker;
  private final Engine engine;
  private final SlotKeeper slots;
  private final PopDrain pops;
  private final LinkDialer dialer;
  private final Control control;

  private @Nullable Transfer transfer;
  private boolean prepared;

  Moves(Workers workers, SlotKeeper slots, PopDrain pops, LinkDialer dialer, Control control) {
    this.workers = workers;
    this.worker = workers.all().getFirst();
    this.engine = worker.engine();
    this.slots = slots;
    this.pops = pops;
    this.dialer = dialer;
    this.control = control;
    worker.add(this);
  }

  void admitStreams(LinkAcceptor acceptor) {
    acceptor.serve(STREAM, worker.loop(), this::requested);
  }

  void begin(Move move, boolean source) {
    workers.atRest(
        _ -> {
          transfer =
              source
                  ? new Export(move, worker, slots, control)
                  : new Import(move, worker, slots, control);
          prepared = false;
        });
  }

  void importSlots() {
    workers.atRest(
        executor -> {
          if (transfer instanceof Import target) {
            target.begin(executor);
            dialer.dial(
                worker.loop(),
                target.move.sourceAddress(),
                STREAM,
                target.move.id(),
                target::opened,
                why -> target.fail("cannot reach the source: " + why.getMessage()));
          }
        });
  }

  void pauseSlots() {
    workers.atRest(
        executor -> {
          if (transfer instanceof Export source) {
            pops.then(SlotKeeper.keysIn(source.move.slots()), executor, source::pause);
          }
        });
  }

  /** Ends any move, leaving the shard with these slots. The caller holds every partition. */
  void end(List<SlotRange> owned, Executor executor) {
    stop(executor);
    slots.change(slots.layout().endingWith(owned), executor);
  }

  /** Drops any stream and logs nothing. The caller holds every partition. */
  void stop(Executor executor) {
    if (transfer != null) {
      transfer.close(executor);
      transfer = null;
    }
  }

  @Override
  public Next run(Executor executor) {
    if (isSwept() && !executor.withLocks(Locks::wantAll, () -> settle(executor))) {
      return Next.SOON;
    }
    Transfer current = transfer;
    if (current == null) {
      return Next.IDLE;
    }
    if (!prepared && slots.layout().stage() == SlotLayout.Stage.SETTLED) {
      prepared = true;
      current.finish(Move.Phase.PREPARING, 0);
    }
    return current.run(executor);
  }

  private boolean isSwept() {
    return slots.layout().stage() == SlotLayout.Stage.SWEEPING
        && engine.gate().mode() == Gate.Mode.MASTER
        && engine.store().strangers().areSwept();
  }

  private void settle(Executor executor) {
    if (isSwept()) {
      slots.change(SlotLayout.settled(slots.layout().owned()), executor);
      worker.wake();
    }
  }

  private void requested(LinkRequest request) {
    long id = request.opening(Long.class);
    workers.atRest(
        executor -> {
          if (prepared && transfer instanceof Export source && source.move.id() == id) {
            source.open(request, executor);
          } else {
            request.refuse("it is not the source of that move");
          }
        });
  }
}
