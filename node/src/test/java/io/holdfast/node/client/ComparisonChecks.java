package io.holdfast.node.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.Condition;
import io.holdfast.client.Expiry;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Valkey's additions: SET IFEQ, DELIFEQ and MSETEX. */
interface ComparisonChecks extends Checks {
  @Test
  default void comparisons() {
    var c = client();
    c.set("k", "1");
    assertThat(c.setIfEqual("k", "0", "2", Expiry.KEEP)).isFalse();
    assertThat(c.setIfEqual("k", "1", "2", Expiry.in(HOUR))).isTrue();
    assertThat(c.delIfEqual("k", "1")).isFalse();
    assertThat(c.delIfEqual("k", "2")).isTrue();
  }

  @Test
  default void manyKeysWithOneExpiry() {
    var c = client();
    assertThat(c.msetex(Map.of("a", "1", "b", "2"), Expiry.in(HOUR))).isTrue();
    assertThat(c.msetex(Map.of("b", "3", "c", "4"), Expiry.NEVER, Condition.IF_ABSENT)).isFalse();
    assertThat(c.msetex(Map.of("a", "5"), Expiry.KEEP, Condition.IF_PRESENT)).isTrue();
    assertThat(c.mget("a", "b", "c")).containsExactly("5", "2", null);
    assertThat(c.ttl("a")).isBetween(HOUR.dividedBy(2), HOUR);
  }
}
