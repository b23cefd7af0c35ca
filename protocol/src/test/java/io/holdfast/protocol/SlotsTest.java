package io.holdfast.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SlotsTest {
  @Test
  void matchesRedisCluster() {
    assertThat(Slots.of("123456789")).isEqualTo(0x31c3);
    assertThat(Slots.of("foo")).isEqualTo(12182);
    assertThat(Slots.of("")).isZero();
    assertThat(Slots.of("{{foo}}".getBytes(UTF_8), 2, 3)).isEqualTo(12182);
  }

  @Test
  void hashesOnlyTheFirstTagThatIsNotEmpty() {
    assertThat(Slots.of("a{foo}b{bar}")).isEqualTo(Slots.of("foo"));
    assertThat(Slots.of("x{{foo}}")).isEqualTo(Slots.of("{foo"));
    assertThat(Slots.of("{}{foo}")).isNotIn(0, Slots.of("foo"));
  }
}
