package io.holdfast.sentinel.group;

import io.holdfast.sentinel.raft.Raft;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Replaces a Raft server that has failed with a new one on the same files, as soon as the disk
 * takes writes. To the group that is a crash and a restart, which Raft is made to survive. The
 * sentinel counts as faulty until the new server has caught up.
 */
final class RaftSupervisor {
  private static final Logger LOG = LoggerFactory.getLogger(RaftSupervisor.class);
  private static final int TICKS_BETWEEN_ATTEMPTS = 10;
  private static final String CATCHING_UP = "it is catching up after a failure of its Raft server";

  private final LocalPeer local;
  private @Nullable String fault;
  private int ticksFailed;

  RaftSupervisor(LocalPeer local) {
    this.local = local;
  }

  /** Why this sentinel's map may be frozen, in a line for operators; null if all is well. */
  @Nullable String fault() {
    return fault;
  }

  /** Call it ten times a second. It may wait for the disk. */
  void tick() {
    Raft raft = local.raft();
    if (raft == null) {
      return;
    }
    if (raft.fault() == null) {
      raft.check();
    }
    String failure = raft.fault();
    if (failure == null) {
      if (fault != null && raft.caughtUp()) {
        LOG.info("This sentinel has caught up, and takes part again");
        fault = null;
      }
    } else if (ticksFailed++ == 0) {
      report(failure);
    } else if (ticksFailed % TICKS_BETWEEN_ATTEMPTS == 0) {
      restart();
    }
  }

  private void restart() {
    try {
      local.restartRaft();
      ticksFailed = 0;
      fault = CATCHING_UP;
    } catch (IOException e) {
      report(String.valueOf(e.getMessage()));
    }
  }

  private void report(String why) {
    if (!why.equals(fault)) {
      LOG.error("This sentinel is out of service, and keeps trying to resume: {}", why);
    }
    fault = why;
  }
}
