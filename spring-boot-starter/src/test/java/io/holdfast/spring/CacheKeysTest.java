package io.holdfast.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.DayOfWeek;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.springframework.cache.interceptor.SimpleKey;

class CacheKeysTest {
  private record Pair(String left, String right) {}

  private final CacheKeys keys = new CacheKeys("shop:", "users");

  @Test
  void namesAreReadable() {
    assertThat(keys.entry(42)).isEqualTo("shop:users::42");
    assertThat(keys.entry(new SimpleKey(42, DayOfWeek.MONDAY, new int[] {1, 2})))
        .isEqualTo("shop:users::[42,MONDAY,[1,2]]");
    assertThat(keys.entry(new LinkedHashSet<>(List.of("b", "a")))).isEqualTo("shop:users::[a,b]");
  }

  @Test
  void keysWithTheSameTextHaveDifferentNames() {
    Stream<Object> lookAlikes =
        Stream.of(
            new SimpleKey("a, b", "c"),
            new SimpleKey("a", "b, c"),
            new SimpleKey("a,b", "c"),
            new SimpleKey("a", "b", "c"),
            new SimpleKey("a\\", "b", "c"),
            new SimpleKey(List.of("a", "b"), "c"),
            new SimpleKey("[a", "b]", "c"),
            "[a,b,c]",
            "\\[a,b,c]",
            SimpleKey.EMPTY,
            List.of(""),
            Arrays.asList((Object) null),
            List.of("null"),
            List.of("\\null"),
            Map.of("a", "b=c"),
            Map.of("a=b", "c"),
            new Pair("a, right=b", "c"),
            new Pair("a", "b, right=c"));
    assertThat(lookAlikes.map(keys::entry)).doesNotHaveDuplicates();
  }

  @Test
  void aKeyWhoseTextIsItsAddressIsRefused() {
    assertThatThrownBy(() -> keys.entry(new SimpleKey(1, new Object())))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining("java.lang.Object cannot be in a cache key");
  }
}
