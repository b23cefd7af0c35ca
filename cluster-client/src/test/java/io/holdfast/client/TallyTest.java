package io.holdfast.client;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.HashMap;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Test;

class TallyTest {
  @Test
  void agreesWithAMap() {
    Random random = new Random(1);
    Tally tally = new Tally();
    Map<Long, Integer> model = new HashMap<>();
    for (int step = 1; step <= 200_000; step++) {
      long key = random.nextInt(step % 40_000 < 20_000 ? 20 : 9000);
      assertThat(tally.contains(key)).isEqualTo(model.containsKey(key));
      int amount = model.containsKey(key) && random.nextInt(3) > 0 ? -1 : 1;
      tally.add(key, amount);
      model.merge(key, amount, (a, b) -> a + b == 0 ? null : a + b);
      if (step % 30_000 == 0) {
        tally.clear();
        model.clear();
      }
    }
  }
}
