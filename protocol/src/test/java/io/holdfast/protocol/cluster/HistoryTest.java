package io.holdfast.protocol.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class HistoryTest {
  private final History history = History.EMPTY.branch(1, 0).branch(3, 100);

  @Test
  void aReplicaOnTheHistoryCanResume() {
    assertThat(history.contains(new Position(1, 40), 150)).isTrue();
    assertThat(history.contains(new Position(1, 100), 150)).isTrue();
    assertThat(history.contains(new Position(3, 150), 150)).isTrue();
  }

  @Test
  void oneThatWentOnUnderAnotherMasterCannot() {
    assertThat(history.contains(new Position(1, 101), 150)).isFalse();
    assertThat(history.contains(new Position(2, 120), 150)).isFalse();
    assertThat(history.contains(new Position(3, 151), 150)).isFalse();
    assertThat(history.contains(new Position(0, 0), 150)).isFalse();
  }

  @Test
  void aBranchDropsTheEpochsThatItsNodeNeverReached() {
    assertThat(history.branch(4, 100).starts())
        .containsExactly(new History.Start(1, 0), new History.Start(4, 100));
  }

  @Test
  void onlyRecentEpochsAreKept() {
    History aged = history;
    for (int epoch = 4; epoch < 100; epoch++) {
      aged = aged.branch(epoch, 100L * epoch);
    }
    assertThat(aged.starts()).hasSize(32);
    assertThat(aged.contains(new Position(1, 40), 10_000)).isFalse();
    assertThat(aged.contains(new Position(98, 9850), 10_000)).isTrue();
  }
}
