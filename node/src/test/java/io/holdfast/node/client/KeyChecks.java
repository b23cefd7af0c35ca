package io.holdfast.node.client;

import static io.holdfast.client.Condition.IF_ABSENT;
import static io.holdfast.client.Condition.IF_GREATER;
import static io.holdfast.client.Condition.IF_LESS;
import static io.holdfast.client.Condition.IF_PRESENT;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.BitField;
import io.holdfast.client.BitUnit;
import io.holdfast.client.Codec;
import io.holdfast.client.CommonRun;
import io.holdfast.client.Expiry;
import io.holdfast.client.Keys;
import io.holdfast.client.Result;
import io.holdfast.client.Script;
import io.holdfast.client.ServerException;
import io.holdfast.client.Sort;
import io.holdfast.client.Ttl;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

/** Keys, strings, bitmaps and scripts. */
interface KeyChecks extends Checks {
  @Test
  default void keys() {
    var c = client();
    c.mset(Map.of("a", "1", "b", "2"));
    assertThat(c.exists(List.of("a", "b", "c"))).isEqualTo(2);
    assertThat(c.touch("a", "c")).isEqualTo(1);
    assertThat(c.ttl("a")).isNull();
    assertThat(c.expire("a", HOUR) && c.persist("a")).isTrue();
    assertThat(c.expireAt("a", Instant.now().plus(HOUR))).isTrue();
    assertThat(c.ttl("a")).isBetween(HOUR.minusMinutes(1), HOUR);
    c.rename("a", "c");
    assertThat(c.renamenx("c", "b") || c.exists("a")).isFalse();
    assertThat(c.copy("c", "d")).isTrue();
    assertThat(c.type("d")).isEqualTo("string");
    assertThat(c.del("b", "none") + c.unlink("c", "d")).isEqualTo(3);
  }

  @Test
  default void keyOptions() {
    var c = client();
    assertThat(c.pttl("k")).isEqualTo(Ttl.MISSING);
    c.set("k", "v");
    assertThat(c.pttl("k")).isEqualTo(Ttl.LASTING);
    assertThat(c.expireTime("k")).isNull();
    assertThat(c.expire("k", HOUR, IF_PRESENT)).isFalse();
    assertThat(c.expire("k", DAY, IF_ABSENT)).isTrue();
    assertThat(c.pttl("k").remaining()).isBetween(HOUR, DAY);
    Instant later = later();
    assertThat(c.expireAt("k", later, IF_GREATER)).isFalse();
    assertThat(c.expireAt("k", later, IF_PRESENT, IF_LESS)).isTrue();
    assertThat(c.expireTime("k")).isEqualTo(later);
    c.set("other", "w");
    assertThat(c.copy("k", "other", false)).isFalse();
    assertThat(c.copy("k", "other", true)).isTrue();
    assertThat(c.copy("k", "k", 1, false)).isTrue();
    assertThat(c.move("k", 1)).isFalse();
    assertThat(c.move("k", 2)).isTrue();
    assertThat(c.memoryUsage("k")).isNull();
    assertThat(c.memoryUsage("other")).isPositive();
  }

  @Test
  default void binaryKeys() {
    var c = client();
    byte[] bytes = {(byte) 0xFF, 0, (byte) 0xC3};
    String key = Keys.of(bytes);
    c.hset(key, key, "v");
    assertThat(c.call("HGET", bytes, bytes).asText()).isEqualTo("v");
    assertThat(c.scan("*")).containsOnly(key);
    assertThat(c.hgetAll(key)).isEqualTo(Map.of(key, "v"));
    assertThat(c.hkeys(key)).containsExactly(key);
  }

  @Test
  default void sorting() {
    var c = client();
    c.rpush("l", "10", "9", "1");
    c.mset(Map.of("w1", "3", "w9", "2"));
    assertThat(c.sort("l", Sort.NUMERIC)).containsExactly("1", "9", "10");
    assertThat(c.sort("l", Sort.ALPHABETIC.descending().limit(0, 2))).containsExactly("9", "10");
    assertThat(c.sort("l", Sort.NUMERIC.by("w*").get("w*"))).containsExactly(null, "2", "3");
    assertThat(c.sortStore("m", "l", Sort.NUMERIC)).isEqualTo(3);
  }

  @Test
  default void strings() {
    var c = client();
    assertThat(c.replace("k", "v")).isFalse();
    assertThat(c.setnx("k", "é", HOUR) && !c.setnx("k", "v") && c.replace("k", "éa")).isTrue();
    assertThat(c.append("k", "b")).isEqualTo(4).isEqualTo(c.strlen("k"));
    assertThat(c.setrange("k", 3, "c".getBytes(UTF_8))).isEqualTo(4);
    assertThat(c.getrange("k", -2, -1)).asString(UTF_8).isEqualTo("ac");
    assertThat(c.getset("k", "")).isEqualTo("éac");
    assertThat(c.getex("k", HOUR)).isEmpty();
    assertThat(c.getdel("k")).isEmpty();
    c.set("n", "5", HOUR);
    assertThat(List.of(c.incr("n"), c.decr("n"), c.incrBy("n", -7))).containsExactly(6L, 5L, -2L);
    assertThat(c.incrByFloat("n", 1e-5)).isEqualTo(-1.99999);
    assertThat(c.msetnx(Map.of("n", "1", "k", "1"))).isFalse();
    assertThat(c.mget("k", "n")).containsExactly(null, "-1.99999");
    assertThatThrownBy(() -> c.lpop("n"))
        .isInstanceOfSatisfying(
            ServerException.class, e -> assertThat(e.code()).isEqualTo("WRONGTYPE"));
  }

  @Test
  default void stringOptions() {
    var c = client();
    Instant later = later();
    assertThat(c.set("k", "1", Expiry.NEVER, IF_PRESENT)).isFalse();
    assertThat(c.set("k", "1", Expiry.at(later), IF_ABSENT)).isTrue();
    assertThat(c.getset("k", "2", Expiry.KEEP)).isEqualTo("1");
    assertThat(c.getex("k", Expiry.KEEP)).isEqualTo("2");
    assertThat(c.expireTime("k")).isEqualTo(later);
    assertThat(c.getex("k", Expiry.NEVER)).isEqualTo("2");
    assertThat(c.pttl("k")).isEqualTo(Ttl.LASTING);
    assertThat(c.set("k", "3", Expiry.in(HOUR))).isTrue();
    assertThat(c.ttl("k")).isPositive();
    assertThat(c.decrBy("k", 5)).isEqualTo(-2);
    c.mset(Map.of("a", "ohmytext", "b", "mynewtext"));
    assertThat(c.lcs("a", "b")).asString(UTF_8).isEqualTo("mytext");
    assertThat(c.lcsLength("a", "b")).isEqualTo(6);
    assertThat(c.lcsRuns("a", "b", 3)).containsExactly(new CommonRun(4, 5, 4));
  }

  @Test
  default void bits() {
    var c = client();
    assertThat(c.setbit("b", 9, true)).isFalse();
    assertThat(c.getbit("b", 9)).isTrue();
    assertThat(List.of(c.bitpos("b", true), c.bitop("NOT", "n", "b"), c.bitcount("n")))
        .containsExactly(9L, 2L, 15L);
    assertThat(c.bitcount("n", 8, 10, BitUnit.BIT)).isEqualTo(2);
    assertThat(c.bitpos("n", true, 1, -1, BitUnit.BYTE)).isEqualTo(8);
    assertThat(
            c.bitfield(
                "f",
                BitField.set("u4", 0, 14),
                BitField.overflow(BitField.Overflow.FAIL),
                BitField.incrBy("u4", 0, 1),
                BitField.incrBy("u4", 0, 1)))
        .containsExactly(0L, 15L, null);
    assertThat(c.bitfield("f", BitField.get("i4", 0))).containsExactly(-1L);
  }

  @Test
  default void scripts() {
    var c = client();
    Script echo = Script.readOnly("return ARGV");
    Script nothing = Script.of("return false");
    assertThat(c.eval(echo, Result.listOf(Result.LONG), List.of(), 1, 2)).containsExactly(1L, 2L);
    assertThat(c.eval(echo, Result.mapOf(Result.DOUBLE), List.of(), "a", 0.5))
        .isEqualTo(Map.of("a", 0.5));
    assertThat(c.eval(nothing, Result.BOOLEAN, List.of())).isFalse();
    assertThat(c.eval(nothing, Result.orNull(Result.TEXT), List.of())).isNull();
    assertThat(c.eval(Script.of("return KEYS[1]"), Result.of(Codec.STRING), List.of("k")))
        .isEqualTo("k");
    assertThat(c.eval(Script.of("return 7"), List.of()).asLong()).isEqualTo(7);
    assertThat(c.publish("nobody", "listens")).isZero();
  }

  @Test
  default void wholeDatabases() {
    var c = client();
    c.mset(Map.of("a", "1", "b", "2"));
    assertThat(c.keys("a*")).containsExactly("a");
    assertThat(c.randomkey()).isIn("a", "b");
    assertThat(c.dbsize()).isEqualTo(2);
    c.flushdb();
    assertThat(c.randomkey()).isNull();
    c.set("a", "1");
    c.flushall();
    assertThat(c.dbsize()).isZero();
  }
}
