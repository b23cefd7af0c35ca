package io.holdfast.ops.load;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.List;
import org.junit.jupiter.api.Test;

class ProgressTest {
  private static final List<SlotRange> LOW = List.of(new SlotRange(0, 99));
  private static final List<SlotRange> HIGH = List.of(new SlotRange(100, 16383));

  private final Progress start =
      Progress.none(SlotRange.toBits(List.of(SlotRange.ALL)))
          .advance(List.of(SlotRange.ALL), at(5));

  @Test
  void mergingTakesTheFurthestForEachSlotInEitherOrder() {
    Progress low = start.advance(LOW, at(9));
    Progress high = start.advance(HIGH, at(7));

    for (Progress merged : List.of(low.merge(high), high.merge(low))) {
      assertThat(merged.groups())
          .containsExactlyInAnyOrder(
              new Progress.Group(LOW, at(9)), new Progress.Group(HIGH, at(7)));
      assertThat(merged.least()).isEqualTo(at(7));
    }
  }

  @Test
  void noSlotGoesBackAndThoseThatMeetAreOneGroup() {
    Progress ahead = start.advance(LOW, at(9)).advance(List.of(SlotRange.ALL), at(6));

    assertThat(ahead.furthest()).isEqualTo(at(9));
    assertThat(ahead.advance(HIGH, at(9)).groups())
        .containsExactly(new Progress.Group(List.of(SlotRange.ALL), at(9)));
    assertThat(Marks.parse(Json.text(ahead))).isEqualTo(ahead);
  }

  private static Cursor at(long offset) {
    return new Cursor("history", offset, 0, 0);
  }
}
