package io.holdfast.node.cluster;

import java.util.List;

/**
 * Turns the acknowledgements of a master's replicas into its commit offset. Data threads update and
 * read it without garbage; the machine chooses whom it waits for. One of these serves one epoch.
 */
public final class CommitPoint {
  private Acks[] awaited = {};
  private volatile long committed = Long.MAX_VALUE;

  CommitPoint() {}

  /**
   * A reply may leave once this has reached the end of all that its command wrote or read. Read it
   * after the command has run, and do not keep it: it is {@code Long.MAX_VALUE} while no replica is
   * waited for, and falls when one that is still behind joins.
   */
  public long committed() {
    return committed;
  }

  Acks newReplica() {
    return new Acks();
  }

  /** Returns whether the commit offset rose. */
  synchronized boolean await(List<Acks> replicas) {
    for (Acks acks : awaited) {
      acks.waitedFor = replicas.contains(acks);
    }
    awaited = replicas.toArray(Acks[]::new);
    for (Acks acks : awaited) {
      acks.waitedFor = true;
    }
    return recompute();
  }

  private boolean recompute() {
    long least = Long.MAX_VALUE;
    for (Acks acks : awaited) {
      least = Math.min(least, acks.offset);
    }
    boolean rose = least > committed;
    committed = least;
    return rose;
  }

  /** One replica's acknowledgements. */
  public final class Acks {
    private volatile long offset = -1;
    private volatile boolean waitedFor;
    private volatile boolean trailing;
    private volatile long patience = Long.MAX_VALUE;

    private Acks() {}

    /**
     * Notes that the replica has applied the log up to {@code applied}. During a full sync it has
     * no position, so it acknowledges nothing until the sync ends.
     *
     * @return whether the commit offset rose, so that held replies may now leave
     */
    public boolean acknowledge(long applied) {
      synchronized (CommitPoint.this) {
        offset = Math.max(offset, applied);
        return waitedFor && recompute();
      }
    }

    /** The highest offset acknowledged, or -1. */
    public long offset() {
      return offset;
    }

    /**
     * How long, in nanoseconds, it may take no byte while writers are paused for it to catch up.
     */
    public long patience() {
      return patience;
    }

    void setPatience(long nanos) {
      patience = nanos;
    }

    /** Whether its lag keeps it out of the in-sync set, so that writers must let it catch up. */
    public boolean isTrailing() {
      return trailing;
    }

    void setTrailing(boolean trails) {
      trailing = trails;
    }

    /** Whether replies wait for this replica. The log must keep what such a replica lacks. */
    public boolean waitedFor() {
      return waitedFor;
    }
  }
}
