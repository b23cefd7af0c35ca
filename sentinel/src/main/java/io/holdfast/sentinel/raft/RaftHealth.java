package io.holdfast.sentinel.raft;

import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * Whether one Raft server still works.
 *
 * <p>Ratis seldom says that it has stopped. After one failed write it fails all later ones, yet
 * stays alive and sends heartbeats. It waits for a hung disk for ever, and a candidate that cannot
 * store its vote never stands again. So failures are gathered here from wherever they show, and the
 * rest is told from a lack of progress. A fault is final: only a new server is rid of it.
 *
 * <p>Patience is counted in checks, ten a second, so that a pause of the process is no fault.
 */
final class RaftHealth {
  static final int STALLED_CHECKS = 50;
  static final int SILENT_CHECKS = 100;

  private final AtomicReference<@Nullable String> fault = new AtomicReference<>();
  private volatile long leaderCommit = Long.MAX_VALUE;
  private volatile boolean talked;
  private long progress;
  private int stalledChecks;
  private int silentChecks;

  /** The first thing that went wrong, in a line for operators. */
  @Nullable String fault() {
    return fault.get();
  }

  void fail(String why) {
    fault.compareAndSet(null, why);
  }

  void fail(Throwable failure) {
    fail(describe(failure));
  }

  static String describe(Throwable failure) {
    return "it cannot use its Raft files: " + rootCause(failure);
  }

  static String rootCause(Throwable failure) {
    Throwable cause = failure;
    while (cause.getCause() != null) {
      cause = cause.getCause();
    }
    return cause.getMessage() == null ? cause.toString() : cause.getMessage();
  }

  /** The server has made a call, or got one. */
  void talked() {
    talked = true;
  }

  void leaderCommitted(long index) {
    leaderCommit = index;
  }

  /** Whether a leader has been heard, and has committed no more than this. */
  boolean hasReachedLeader(long applied) {
    return applied >= leaderCommit;
  }

  /**
   * Checks the log. For one thread.
   *
   * @param done moves whenever an entry is flushed or applied
   * @param backlog some entry waits to be flushed or applied
   */
  void checkLog(long done, boolean backlog) {
    stalledChecks = backlog && done == progress ? stalledChecks + 1 : 0;
    progress = done;
    if (stalledChecks == STALLED_CHECKS) {
      fail("its disk has not finished a write in 5 s");
    }
  }

  /** A voter that does not lead either hears from a leader or asks for votes. For one thread. */
  void checkElections(boolean followingVoter) {
    silentChecks = followingVoter && !talked ? silentChecks + 1 : 0;
    talked = false;
    if (silentChecks == SILENT_CHECKS) {
      fail("its Raft server has stopped standing for election");
    }
  }
}
