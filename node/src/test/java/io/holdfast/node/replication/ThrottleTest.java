package io.holdfast.node.replication;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** A link that carries {@code STEP} bytes a step, against writers of a given appetite. */
class ThrottleTest {
  private static final long BACKLOG = 16 << 20;
  private static final long STEP = 8 << 10;

  private final Throttle throttle = new Throttle(BACKLOG);

  @Test
  void greedyWritersGetHalfTheLinkUntilTheLagIsGone() {
    long tail = BACKLOG;
    long acknowledged = 0;
    while (acknowledged < 2 * BACKLOG) {
      tail = Math.max(tail, throttle.whileCatchingUp(tail, acknowledged));
      acknowledged += STEP;
    }
    assertThat(tail - acknowledged).isBetween(0L, Throttle.LEAST_LAG);
  }

  @Test
  void writersThatUseLessThanHalfTheLinkNeverPause() {
    long tail = BACKLOG;
    for (long acknowledged = 0; acknowledged < 4 * BACKLOG; tail += STEP / 3) {
      assertThat(throttle.whileCatchingUp(tail, acknowledged)).isGreaterThanOrEqualTo(tail);
      acknowledged = Math.min(tail, acknowledged + STEP);
    }
  }

  @Test
  void aReplicaThatTrailsAgainStartsFromItsNewLag() {
    throttle.whileCatchingUp(100, 0);
    throttle.release();
    assertThat(throttle.whileCatchingUp(3 * BACKLOG, 2 * BACKLOG)).isEqualTo(3 * BACKLOG);
  }

  @Test
  void aFullSyncCarriesNoMoreLogThanSnapshotAndOneBurst() {
    long tail = 0;
    throttle.beginSync(tail);
    for (long sent = 0; sent < 10 * BACKLOG; sent += STEP) {
      throttle.sentSnapshot(STEP, tail);
      tail = throttle.whileSyncing(tail, true);
    }
    assertThat(tail).isBetween(10 * BACKLOG, 11 * BACKLOG);
  }

  @Test
  void writesMadeWhileTheLinkHadRoomAreNotHeldAgainstWriters() {
    throttle.beginSync(0);
    assertThat(throttle.whileSyncing(5 * BACKLOG, false)).isEqualTo(Throttle.NONE);
    assertThat(throttle.whileSyncing(5 * BACKLOG, true)).isEqualTo(5 * BACKLOG);
  }
}
