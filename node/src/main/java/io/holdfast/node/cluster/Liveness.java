package io.holdfast.node.cluster;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

/** Tells from the shell's ticks whether this node is working, busy, wedged or was paused. */
final class Liveness {
  private static final long SLUGGISH = MILLISECONDS.toNanos(300);
  private static final long WEDGED = SECONDS.toNanos(5);

  private final Turn turn;
  private long tickedAt;
  private long progress;
  private long progressedAt;
  private boolean busy;

  Liveness(Turn turn) {
    this.turn = turn;
    tickedAt = turn.now();
    progressedAt = turn.now();
  }

  /** Returns for how long the process did not run before this turn, and leaves that time out. */
  long takePause() {
    long gap = turn.since(tickedAt);
    if (gap <= 2 * Turn.TICK) {
      return 0;
    }
    long pause = gap - Turn.TICK;
    tickedAt += pause;
    progressedAt += pause;
    return pause;
  }

  /** Returns the running time since the previous tick. */
  long tick(NodeEvent.Tick tick) {
    long elapsed = turn.since(tickedAt);
    tickedAt = turn.now();
    busy = tick.busy();
    if (tick.progress() != progress) {
      progress = tick.progress();
      progressedAt = turn.now();
    }
    return elapsed;
  }

  boolean wedged() {
    return turn.since(progressedAt) > WEDGED;
  }

  boolean busy() {
    return busy && !wedged();
  }

  /** Whether a link that stands still may be this node's own doing. */
  boolean holdingUpLinks() {
    return busy || turn.since(progressedAt) > SLUGGISH;
  }
}
