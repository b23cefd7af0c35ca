package io.holdfast.node.exec;

import io.holdfast.node.cluster.Recall;
import org.jspecify.annotations.Nullable;

/**
 * What must hold before a client's next replies may leave. Its connection hands it to the executor,
 * which adds what each command returns.
 */
public final class ReplyConditions {
  private long offset;
  private boolean needsLease;
  private @Nullable Recall recall;

  /** The log must have committed up to here. */
  public void awaitCommit(long upTo) {
    offset = Math.max(offset, upTo);
  }

  /** A master's store was read, so the master must be seen to hold its lease afterwards. */
  void awaitLease() {
    needsLease = true;
  }

  /** Near caches must have given up what these replies outdate. */
  void awaitRecall(@Nullable Recall next) {
    if (next != null) {
      recall = Recall.both(recall, next, System.nanoTime());
    }
  }

  public @Nullable Recall recall() {
    return recall;
  }

  public long offset() {
    return offset;
  }

  public boolean needsLease() {
    return needsLease;
  }

  /** The replies so far are on their way, with these conditions. */
  public void clear() {
    offset = 0;
    recall = null;
    needsLease = false;
  }

  /**
   * There were no replies. The offset stays, since the next reply vouches for writes that asked for
   * none.
   */
  public void clearLease() {
    needsLease = false;
  }
}
