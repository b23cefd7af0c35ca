package io.holdfast.node.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.Claim;
import io.holdfast.client.Claimed;
import io.holdfast.client.StreamEntry;
import io.holdfast.client.StreamInfo;
import io.holdfast.client.Trim;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Streams and their consumer groups. */
interface StreamChecks extends Checks {
  @Test
  default void streams() {
    var c = client();
    c.xgroupCreate("x", "g", "$");
    StreamEntry<String> a = new StreamEntry<>(c.xadd("x", Map.of("f", "1")), Map.of("f", "1"));
    StreamEntry<String> b = new StreamEntry<>(c.xadd("x", Map.of("f", "2"), 9), Map.of("f", "2"));
    assertThat(c.xrange("x", "-", "+", 5)).containsExactly(a, b);
    assertThat(c.xrevrange("x", "+", "-", 1)).containsExactly(b);
    assertThat(c.xread("x", a.id(), 5, HOUR)).containsExactly(b);
    assertThat(c.xread("x", b.id(), 5, BRIEFLY)).isEmpty();
    assertThat(c.xreadGroup("x", "g", "one", 5, HOUR)).containsExactly(a, b);
    assertThat(c.xack("x", "g", a.id())).isEqualTo(1);
    assertThat(c.xautoclaim("x", "g", "two", Duration.ZERO, 5)).containsExactly(b);
    assertThat(List.of(c.xdel("x", a.id()), c.xlen("x"), c.xtrim("x", 0))).containsOnly(1L);
    assertThat(c.xgroupDestroy("x", "g")).isTrue();
  }

  @Test
  default void streamOptions() {
    var c = client();
    var fields = Map.of("f", "v");
    assertThat(c.xaddIfExists("x", "*", fields, Trim.NONE)).isNull();
    for (int i = 1; i <= 4; i++) {
      c.xadd("x", i + "-0", fields, Trim.maxLength(3));
    }
    assertThat(c.xtrim("x", Trim.minId("3"))).isEqualTo(1);
    assertThat(c.xtrim("x", Trim.maxLength(2).roughly(10))).isZero();
    c.xsetid("x", "9-0");
    assertThat(c.xinfoStream("x")).isEqualTo(new StreamInfo(2, 4, "3-0", "9-0", "0-0", 0));
    assertThat(c.xread(Map.of("x", "3", "none", "0"), 5))
        .isEqualTo(Map.of("x", List.of(new StreamEntry<>("4-0", fields))));
    assertThat(c.xread(Map.of("x", "4"), 5, BRIEFLY)).isEmpty();
  }

  @Test
  default void groups() {
    var c = client();
    var fields = Map.of("f", "v");
    for (int i = 1; i <= 3; i++) {
      c.xadd("x", i + "-0", fields, Trim.NONE);
    }
    c.xgroupCreate("x", "g", "$");
    assertThat(c.xpending("x", "g")).isEqualTo(new StreamInfo.Backlog(0, null, null, Map.of()));
    c.xgroupSetId("x", "g", "0");
    assertThat(c.xgroupCreateConsumer("x", "g", "one")).isTrue();
    assertThat(c.xreadGroup(Map.of("x", ">"), "g", "one", 5, false).get("x")).hasSize(3);
    assertThat(c.xreadGroup(Map.of("x", ">"), "g", "one", 5, true, BRIEFLY)).isEmpty();
    assertThat(c.xinfoGroups("x")).containsExactly(new StreamInfo.Group("g", 1, 3, "3-0", 0L));
    assertThat(c.xinfoConsumers("x", "g")).map(StreamInfo.Member::pending).containsExactly(3L);
    assertThat(c.xclaim("x", "g", "two", Claim.of(HOUR, "1-0"))).isEmpty();
    assertThat(c.xclaim("x", "g", "two", Claim.of(Duration.ZERO, "1-0").idleFor(DAY).deliveries(7)))
        .containsExactly(new StreamEntry<>("1-0", fields));
    assertThat(c.xpending("x", "g", null, HOUR, "-", "+", 5))
        .map(StreamInfo.Pending::deliveries)
        .containsExactly(7L);
    assertThat(
            c.xclaimIds(
                "x",
                "g",
                "two",
                Claim.of(Duration.ZERO, "2-0").deliveredAt(Instant.ofEpochSecond(1)).force()))
        .containsExactly("2-0");
    assertThat(c.xpending("x", "g"))
        .isEqualTo(new StreamInfo.Backlog(3, "1-0", "3-0", Map.of("one", 1L, "two", 2L)));
    assertThat(c.xautoclaimIds("x", "g", "one", Duration.ZERO, Claimed.START, 1))
        .isEqualTo(new Claimed<>("2-0", List.of("1-0"), List.of()));
    c.xdel("x", "2-0");
    assertThat(c.xautoclaim("x", "g", "one", Duration.ZERO, "2-0", 5))
        .isEqualTo(
            new Claimed<>(
                Claimed.START, List.of(new StreamEntry<>("3-0", fields)), List.of("2-0")));
    assertThat(c.xgroupDelConsumer("x", "g", "one")).isEqualTo(2);
  }
}
