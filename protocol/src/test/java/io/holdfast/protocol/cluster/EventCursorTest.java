package io.holdfast.protocol.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.ArrayList;
import java.util.List;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;

class EventCursorTest {
  private final EventCursor cursor = new EventCursor(2);
  private final List<String> heard = new ArrayList<>();

  @Test
  void repeatsAreDroppedAndAGapIsReportedOnce() {
    List.of(1, 2, 3, 3).forEach(number -> offer(event(number, number)));
    assertThat(cursor.offer(event(6, 6), missed -> heard.add("missed " + missed), e -> false))
        .isFalse();
    offer(event(6, 6));
    assertThat(heard).containsExactly("3", "missed 2", "6");
    assertThat(cursor.isAt(event(6, 6))).isTrue();
    assertThat(cursor.isAt(event(6, 7))).isFalse();
  }

  @Test
  void aLaterFirstEventBeginsANewGroupButALeadersSlowClockDoesNot() {
    assertThat(cursor.beginsNewGroup(event(1, 100))).isFalse();
    offer(event(1, 100));
    offer(event(2, 50));
    assertThat(cursor.beginsNewGroup(event(1, 100))).isFalse();
    assertThat(cursor.beginsNewGroup(event(1, 200))).isTrue();
  }

  private void offer(ClusterEvent event) {
    cursor.offer(event, missed -> heard.add("missed " + missed), e -> heard.add("" + e.number()));
  }

  private static ClusterEvent event(long number, long timeMillis) {
    return new ClusterEvent(number, timeMillis, "+set", "", new TreeMap<>());
  }
}
