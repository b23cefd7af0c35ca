package io.holdfast.node.exec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import io.holdfast.node.state.Clock;
import org.junit.jupiter.api.Test;

class ClockTest {
  private static final long MINUTE = 60_000;
  private static final long HOUR = 60 * MINUTE;
  private static final long HOST = 1000 * HOUR;

  private final Clock clock = new Clock(() -> HOST);

  @Test
  void aReadingThatWaitedThroughAFreezeSetsNothingBack() {
    assertThat(clock.advanceTo(HOST - HOUR)).isFalse();
    assertThat(clock.millis()).isEqualTo(HOST);
    clock.follow(HOST - HOUR, HOUR + 1);
    assertThat(clock.millis()).isEqualTo(HOST);
  }

  @Test
  void anyReadingSetsASlowClockForwardAndALateOneDoesNotUndoThat() {
    assertThat(clock.advanceTo(HOST + HOUR)).isTrue();
    assertThat(clock.advanceTo(HOST)).isFalse();
    assertThat(clock.millis()).isCloseTo(HOST + HOUR, within(MINUTE));
  }

  @Test
  void aFastClockGoesBackOnlyAsFarAsAReadingsAgeProves() {
    clock.follow(HOST - 3 * HOUR, HOUR);
    assertThat(clock.millis()).isCloseTo(HOST - 2 * HOUR, within(MINUTE));
    clock.follow(HOST - 3 * HOUR, 1);
    assertThat(clock.millis()).isCloseTo(HOST - 3 * HOUR, within(MINUTE));
  }
}
