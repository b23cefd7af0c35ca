package io.holdfast.node.client;

import static io.holdfast.client.Condition.IF_ABSENT;
import static io.holdfast.client.Condition.IF_GREATER;
import static io.holdfast.client.Condition.IF_PRESENT;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.Expiry;
import io.holdfast.client.FieldChange;
import io.holdfast.client.Ttl;
import java.time.Instant;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** The times to live of hash fields. */
interface HashExpiryChecks extends Checks {
  @Test
  default void fieldExpiry() {
    var c = client();
    Instant later = later();
    assertThat(c.hsetex("h", Map.of("a", "1"), Expiry.NEVER, IF_PRESENT)).isFalse();
    assertThat(c.hsetex("h", Map.of("a", "1", "b", "2"), Expiry.at(later), IF_ABSENT)).isTrue();
    assertThat(c.hexpireTime("h", "a", "none")).containsExactly(later, null);
    assertThat(c.hpersist("h", "a", "none"))
        .containsExactly(FieldChange.CHANGED, FieldChange.MISSING);
    assertThat(c.httl("h", "a", "none")).containsExactly(Ttl.LASTING, Ttl.MISSING);
    assertThat(c.hexpire("h", DAY, IF_ABSENT, "a", "b"))
        .containsExactly(FieldChange.CHANGED, FieldChange.UNCHANGED);
    assertThat(c.hexpireAt("h", later, IF_GREATER, "a")).containsExactly(FieldChange.UNCHANGED);
    assertThat(c.hexpire("h", HOUR, "a")).containsExactly(FieldChange.CHANGED);
    assertThat(c.hgetex("h", Expiry.NEVER, "a", "none")).containsExactly("1", null);
    assertThat(c.hexpireAt("h", Instant.ofEpochSecond(1), "b"))
        .containsExactly(FieldChange.DELETED);
    assertThat(c.hgetdel("h", "a", "b")).containsExactly("1", null);
  }
}
