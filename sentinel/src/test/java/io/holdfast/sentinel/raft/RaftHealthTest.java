package io.holdfast.sentinel.raft;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class RaftHealthTest {
  private final RaftHealth health = new RaftHealth();

  @Test
  void aLogThatIsIdleOrMovesIsWellAndOneThatStandsStillIsNot() {
    for (int i = 0; i < 2 * RaftHealth.STALLED_CHECKS; i++) {
      health.checkLog(0, false);
    }
    for (int i = 0; i < 4 * RaftHealth.STALLED_CHECKS; i++) {
      health.checkLog(i / RaftHealth.STALLED_CHECKS + 1, true);
    }
    assertThat(health.fault()).isNull();
    health.checkLog(4, true);
    assertThat(health.fault()).contains("has not finished a write");
  }

  @Test
  void aVoterThatNeitherFollowsNorStandsHasStopped() {
    for (int i = 0; i < 2 * RaftHealth.SILENT_CHECKS; i++) {
      health.checkElections(false);
    }
    for (int i = 0; i < 2 * RaftHealth.SILENT_CHECKS; i++) {
      health.talked();
      health.checkElections(true);
    }
    assertThat(health.fault()).isNull();
    for (int i = 0; i < RaftHealth.SILENT_CHECKS; i++) {
      health.checkElections(true);
    }
    assertThat(health.fault()).contains("stopped standing");
  }
}
