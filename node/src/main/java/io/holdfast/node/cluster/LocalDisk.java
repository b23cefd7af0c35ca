package io.holdfast.node.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.protocol.cluster.DiskFault;
import io.holdfast.protocol.cluster.Durability;
import java.util.ArrayDeque;
import java.util.Objects;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/** What a node asks of its disk and knows of its health, in a cluster or standing alone. */
final class LocalDisk {
  /** A write or a flush that takes this long explains an acknowledgement that is late. */
  private static final long SLOW = MILLISECONDS.toNanos(100);

  private static final long STALL_SECONDS = 2;
  private static final DiskFault STALL =
      new DiskFault(DiskFault.Kind.STALLED, "no answer for " + STALL_SECONDS + " s");

  private final Turn turn;
  private final Queue<Durability> underWay = new ArrayDeque<>();
  private WritePolicy policy;
  private Durability asked;
  private Durability inForce;
  private long stored = -1;
  private long wait;
  private @Nullable DiskFault reported;
  private @Nullable DiskFault fault;

  private long committed = -1;

  LocalDisk(Turn turn, WritePolicy policy) {
    this.turn = turn;
    this.policy = policy;
    asked = policy.durability();
    inForce = asked;
  }

  WritePolicy policy() {
    return policy;
  }

  void handle(NodeEvent event) {
    switch (event) {
      case NodeEvent.Tick tick -> {
        stored = tick.stored();
        wait = tick.diskWait();
      }
      case NodeEvent.Leading _, NodeEvent.Synced _, DiskEvent.Loaded _ -> {
        stored = -1; // The files may have started afresh.
        committed = -1;
      }

      case DiskEvent.Configured(WritePolicy latest) -> policy = latest;
      // After a refused stop, an answer to the machine before this one may still be on its way.
      case DiskEvent.DurabilitySet _ when !underWay.isEmpty() -> inForce = underWay.remove();
      case DiskEvent.Faulted(DiskFault latest) -> reported = latest;
      case DiskEvent.Recovered _ -> reported = null;
      default -> {}
    }
    reviewFault();
  }

  /**
   * Brings the disk to the level that is set.
   *
   * @param flushEachWrite whether to do more than {@code log} asks
   */
  void review(boolean flushEachWrite) {
    Durability level = policy.durability();
    Durability wanted = level == Durability.LOG && flushEachWrite ? Durability.FLUSH : level;
    if (wanted != asked) {
      asked = wanted;
      underWay.add(wanted);
      turn.act(new DiskAction.SetDurability(wanted));
    }
  }

  void committed(long offset) {
    if (offset != committed && isUsed()) {
      committed = offset;
      turn.act(new DiskAction.Committed(offset));
    }
  }

  /** How far the disk had acknowledged at the last tick. */
  long stored() {
    return isUsed() ? stored : Long.MAX_VALUE;
  }

  /** Whether acknowledgements wait for the disk. */
  boolean keepsLog() {
    return inForce != Durability.MEMORY;
  }

  /** Whether all that the node has acknowledged is flushed, and all that it will. */
  boolean flushesEachWrite() {
    return inForce == Durability.FLUSH && underWay.isEmpty();
  }

  /** Whether it has been asked to flush each write, and has yet to flush the earlier ones. */
  boolean owesFlush() {
    return keepsLog() && asked == Durability.FLUSH && !flushesEachWrite();
  }

  boolean slow() {
    return keepsLog() && wait > SLOW;
  }

  @Nullable DiskFault fault() {
    return fault;
  }

  /** What a node that nobody can take over from answers to writes, if it takes none. */
  ServingState.@Nullable WriteBan writeBan() {
    return fault == null
        ? null
        : new ServingState.WriteBan(
            "MISCONF This node takes no writes, because its disk " + fault,
            fault.kind() == DiskFault.Kind.FULL);
  }

  private boolean isUsed() {
    return keepsLog() || asked != Durability.MEMORY;
  }

  private void reviewFault() {
    boolean stalled = wait > SECONDS.toNanos(STALL_SECONDS);
    DiskFault latest = !isUsed() ? null : stalled ? STALL : reported;
    if (!Objects.equals(latest, fault)) {
      fault = latest;
      if (latest == null) {
        turn.log("The disk has recovered");
      } else {
        turn.error("The disk " + latest);
      }
    }
  }
}
