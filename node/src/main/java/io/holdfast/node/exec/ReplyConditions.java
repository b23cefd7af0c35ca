package io.holdfast.node.exec;

/**
 * What must hold before a client's next replies may leave. Its connection hands it to the executor,
 * which adds what each command returns.
 */
public final class ReplyConditions {
  private long offset;
  private boolean needsLease;

  /** The log must have committed up to here. */
  public void awaitCommit(long upTo) {
    offset = Math.max(offset, upTo);
  }

  /** A master's store was read, so the master must be seen to hold its lease afterwards. */
  void awaitLease() {
    needsLease = true;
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
