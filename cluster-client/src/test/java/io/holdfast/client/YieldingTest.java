package io.holdfast.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

class YieldingTest {
  private final AtomicInteger looks = new AtomicInteger();
  private final CompletableFuture<String> unanswered =
      new CompletableFuture<>() {
        @Override
        public boolean isDone() {
          looks.incrementAndGet();
          return false;
        }
      };

  @Test
  void stopsWhenItBringsNoRepliesAndTriesAgainLater() {
    Yielding yielding = new Yielding();
    long start = System.nanoTime();
    for (int i = 0; i < 100; i++) {
      yielding.briefly(unanswered, start);
    }
    assertThat(looks.getAndSet(0)).isPositive();
    yielding.briefly(unanswered, start);
    assertThat(looks).hasValue(0);

    Fixture.until(
        () -> {
          yielding.briefly(unanswered, System.nanoTime());
          return looks.get() > 0;
        });
  }
}
