package io.holdfast.ops.admin;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class DrillLedgerTest {
  private final DrillWriter.Ledger ledger = new DrillWriter.Ledger();

  @Test
  void aWriteThatTookEffectUnacknowledgedIsNoLoss() {
    replies(1, 2, 4, 5);
    assertThat(ledger.lost()).isZero();
    assertThat(ledger.acknowledged()).isEqualTo(4);
  }

  @Test
  void aCounterThatFallsBackCountsWhatWasUndone() {
    replies(1, 2, 3, 4, 5, 4, 5, 6);
    assertThat(ledger.lost()).isEqualTo(2);
  }

  @Test
  void theOutageIsTheLongestWaitBetweenAcknowledgements() {
    ledger.record(1, 1000, 1001);
    ledger.record(2, 1290, 1301);
    ledger.record(3, 1302, 1303);
    assertThat(ledger.longestGap()).isEqualTo(Duration.ofNanos(300));
  }

  private void replies(long... values) {
    for (long value : values) {
      ledger.record(value, 0, 0);
    }
  }
}
