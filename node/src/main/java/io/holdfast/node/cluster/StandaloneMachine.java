package io.holdfast.node.cluster;

import io.holdfast.protocol.cluster.DiskFault;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The decisions of a node that has no sentinels. It treats its disk as the last copy of a shard
 * does. The shell makes one once the files are loaded, and does not start if they are damaged.
 *
 * <p>It takes ticks and {@link DiskEvent}s, and asks only for {@link DiskAction}s, a {@link
 * ServingState} and lines in the log. Not thread-safe.
 */
public final class StandaloneMachine {
  private static final ServingState MASTER =
      new ServingState(ServingState.Mode.MASTER, Long.MAX_VALUE);

  private final Turn turn;
  private final LocalDisk disk;
  private final @Nullable String possibleLoss;
  private ServingState servingState = ServingState.SHUT;

  /** {@code files} is null if the node started with none. */
  public StandaloneMachine(WritePolicy policy, @Nullable StoredCopy files, long now) {
    turn = new Turn(now);
    disk = new LocalDisk(turn, policy);
    possibleLoss = files == null ? null : possibleLoss(files);
  }

  /** Takes one event, and returns what to do about it. */
  public List<NodeAction> handle(NodeEvent event, long now) {
    turn.begin(now);
    if (possibleLoss != null && servingState.equals(ServingState.SHUT)) {
      turn.error(possibleLoss);
    }
    disk.handle(event);
    disk.review(false);
    if (event instanceof NodeEvent.Tick tick) {
      disk.committed(tick.offset()); // No other history can take this one's place.
    }
    ServingState next =
        MASTER.with(
            disk.policy().minReplicas() > 0 ? ServingState.WriteBan.NO_REPLICAS : disk.writeBan());
    if (!next.equals(servingState)) {
      servingState = next;
      turn.actions().addFirst(new NodeAction.SetServingState(next));
    }
    return turn.actions();
  }

  public @Nullable DiskFault diskFault() {
    return disk.fault();
  }

  private static @Nullable String possibleLoss(StoredCopy files) {
    if (files.runs().isEmpty() || !files.inDoubt().contains(files.runs().getLast().member())) {
      return null;
    }
    return "The last run ended with a reboot or a failed disk, so the writes that it had not flushed"
        + " may be lost: about its last 0.2 s. The newest write that is left is "
        + files.ageMillis() / 1000
        + " s old.";
  }
}
