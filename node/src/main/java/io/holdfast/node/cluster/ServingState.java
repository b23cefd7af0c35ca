package io.holdfast.node.cluster;

import org.jspecify.annotations.Nullable;

/**
 * Whether data commands may run. A data thread checks the latest serving state before it runs
 * commands and again, with a fresh clock reading, after they have read and before their replies
 * leave. While the serving state is shut it holds commands and replies, for a bounded time.
 *
 * @param servesUntil the end of the lease, on the machine's clock
 * @param writeBan why a master answers writes with an error, if it does
 */
public record ServingState(Mode mode, long servesUntil, @Nullable WriteBan writeBan) {
  /** The serving state that a node starts with. */
  public static final ServingState SHUT = new ServingState(Mode.NO_ROLE, Long.MIN_VALUE);

  /** What the node is to its clients. */
  public enum Mode {
    /** Starting, or in a failover: every data command waits. */
    NO_ROLE,
    MASTER,
    /**
     * A master that is handing over. It starts no command and appends nothing (no expiry, no
     * eviction), but replies to commands that have run leave as they commit.
     */
    PAUSED,
    /** Writes are answered with READONLY at once; reads need the lease. */
    REPLICA
  }

  /**
   * Refuses writes at once, while reads go on.
   *
   * @param error a RESP error line that starts with its code
   * @param sparesDeletes commands that can only free space still run
   */
  public record WriteBan(String error, boolean sparesDeletes) {
    static final WriteBan NO_REPLICAS =
        new WriteBan("NOREPLICAS Not enough good replicas to write.", false);
  }

  public ServingState(Mode mode, long servesUntil) {
    this(mode, servesUntil, null);
  }

  ServingState with(@Nullable WriteBan ban) {
    return new ServingState(mode, servesUntil, ban);
  }

  /** Whether a command may start. */
  public boolean admits(long now) {
    return mode != Mode.PAUSED && leased(now);
  }

  /** Whether what was read before {@code now} may be shown. */
  public boolean leased(long now) {
    return now < servesUntil;
  }
}
