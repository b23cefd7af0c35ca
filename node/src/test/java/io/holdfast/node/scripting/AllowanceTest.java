package io.holdfast.node.scripting;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.memory.PagePool;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class AllowanceTest {
  private static final long MB = 1 << 20;

  @ParameterizedTest
  @CsvSource({"20000, 1024, 1024", "400, 100, 100", "600, 4096, 100", "0, 100, 32"})
  void fitsWhatIsSpareOnceTheStoreHasFilled(long spare, long maxmemory, long limit) {
    try (PagePool pool = new PagePool(maxmemory * MB)) {
      assertThat(new Allowance(pool, () -> spare * MB).limitFor(Long.MAX_VALUE) / MB)
          .isEqualTo(limit);
    }
  }

  @Test
  void asksTheSystemOnceForEachLargeScript() {
    AtomicInteger asked = new AtomicInteger();
    try (PagePool pool = new PagePool(MB)) {
      Allowance allowance = new Allowance(pool, () -> asked.incrementAndGet() * 300L * MB + MB);
      allowance.limitFor(MB);
      assertThat(asked).hasValue(0);
      assertThat(allowance.limitFor(40 * MB) / MB).isEqualTo(100);
      assertThat(allowance.limitFor(90 * MB) / MB).isEqualTo(100);
      allowance.forget();
      assertThat(allowance.limitFor(40 * MB) / MB).isEqualTo(200);
    }
  }
}
