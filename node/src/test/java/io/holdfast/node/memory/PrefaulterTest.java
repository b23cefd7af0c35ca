package io.holdfast.node.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import org.junit.jupiter.api.Test;

class PrefaulterTest {
  private static final int PAGE = 4 << 10;

  @Test
  void itStopsAtTheRegionsEndAndKeepsWhatIsWrittenMeanwhile() {
    try (Region region = new Region(8 * Region.HUGE_PAGE)) {
      long end = region.start + region.bytes;
      long half = region.start + region.bytes / 2;
      try (Prefaulter prefaulter = new Prefaulter(region)) {
        prefaulter.reach(Long.MAX_VALUE);
        for (long at = region.start; at < half; at += PAGE) {
          region.openThrough(at + PAGE);
          Mem.putLong(at, at);
        }
        await().until(() -> region.openEnd() >= end);
      }

      assertThat(region.openEnd()).isEqualTo(end);
      for (long at = region.start; at < half; at += PAGE) {
        assertThat(Mem.getLong(at)).isEqualTo(at);
      }
    }
  }
}
