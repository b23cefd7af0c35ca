package io.holdfast.node.migration;

import io.holdfast.node.cluster.EventSink;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.cluster.SlotLayout;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.server.BackgroundTask;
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
public final class SlotMoves implements BackgroundTask {
  private static final String PURPOSE = "move";

  private final Workers workers;
  private final Worker worker;
  private final Engine engine;
  private final SlotOwnership slots;
  private final PopDrain pops;
  private final LinkDialer dialer;
  private final EventSink control;

  private @Nullable SlotTransfer transfer;
  private boolean prepared;

  public SlotMoves(
      Workers workers, SlotOwnership slots, PopDrain pops, LinkDialer dialer, EventSink control) {
    this.workers = workers;
    this.worker = workers.all().getFirst();
    this.engine = worker.engine();
    this.slots = slots;
    this.pops = pops;
    this.dialer = dialer;
    this.control = control;
    worker.add(this);
  }

  public void admitLinks(LinkAcceptor acceptor) {
    acceptor.serve(PURPOSE, worker.loop(), this::requested);
  }

  public void begin(Move move, boolean source) {
    workers.atRest(
        _ -> {
          transfer =
              source
                  ? new SlotExporter(move, worker, slots, control)
                  : new SlotImporter(move, worker, slots, control);
          prepared = false;
        });
  }

  public void importSlots() {
    workers.atRest(
        executor -> {
          if (transfer instanceof SlotImporter target) {
            target.begin(executor);
            dialer
                .readingWith(SlotImporter.readAllocator())
                .dial(
                    worker.loop(),
                    target.move.sourceAddress(),
                    PURPOSE,
                    target.move.id(),
                    target::opened,
                    why -> target.fail("cannot reach the source: " + why.getMessage()));
          }
        });
  }

  public void pauseSlots() {
    workers.atRest(
        executor -> {
          if (transfer instanceof SlotExporter source) {
            pops.then(SlotOwnership.keysIn(source.move.slots()), executor, source::pause);
          }
        });
  }

  /** Ends any move, leaving the shard with these slots. The caller holds every partition. */
  public void end(List<SlotRange> owned, Executor executor) {
    stop(executor);
    slots.change(slots.layout().endingWith(owned), executor);
  }

  /** Drops any link and logs nothing. The caller holds every partition. */
  public void stop(Executor executor) {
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
    SlotTransfer current = transfer;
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
        && engine.admission().servingState().mode() == ServingState.Mode.MASTER
        && engine.store().movingKeys().areSwept();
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
          if (prepared && transfer instanceof SlotExporter source && source.move.id() == id) {
            source.open(request, executor);
          } else {
            request.refuse("it is not the source of that move");
          }
        });
  }
}
