package io.holdfast.node.memory;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class JavaHeapTest {
  private static final long MB = 1 << 20;

  private final JavaHeap heap = new JavaHeap();

  @Test
  void aGrownHeapIsTrimmedOnceWhenClientsHaveFinishedLettingGo() {
    assertThat(heap.isDue(100 * MB, 400 * MB)).isFalse();
    assertThat(heap.isDue(200 * MB, 400 * MB)).isFalse();
    assertThat(heap.isDue(200 * MB, 400 * MB)).isTrue();
    assertThat(heap.isDue(200 * MB, 400 * MB)).isFalse();
  }

  @Test
  void whatWasDroppedFromASmallHeapNeverCausesAPause() {
    assertThat(heap.isDue(500 * MB, 80 * MB)).isFalse();
    assertThat(heap.isDue(500 * MB, 80 * MB)).isFalse();
    assertThat(heap.isDue(500 * MB, 400 * MB)).isFalse();
  }
}
