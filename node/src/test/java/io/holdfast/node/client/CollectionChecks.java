package io.holdfast.node.client;

import static io.holdfast.client.Condition.IF_ABSENT;
import static io.holdfast.client.Condition.IF_GREATER;
import static io.holdfast.client.Condition.IF_LESS;
import static io.holdfast.client.Condition.IF_PRESENT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.Combination;
import io.holdfast.client.Extreme;
import io.holdfast.client.Keyed;
import io.holdfast.client.Range;
import io.holdfast.client.Scored;
import io.holdfast.client.Side;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Hashes, lists, sets and sorted sets. */
interface CollectionChecks extends Checks {
  @Test
  default void hashes() {
    var c = client();
    assertThat(c.hset("h", "a", "1") && !c.hsetnx("h", "a", "2") && c.hexists("h", "a")).isTrue();
    assertThat(c.hset("h", Map.of("b", "2"))).isEqualTo(1);
    assertThat(c.hincrBy("h", "a", 2) + c.hincrByFloat("h", "b", 0.5)).isEqualTo(5.5);
    assertThat(c.hgetAll("h")).isEqualTo(Map.of("a", "3", "b", "2.5"));
    assertThat(c.hscan("h", "a*")).containsExactly(Map.entry("a", "3"));
    assertThat(c.hmget("h", "none", "a")).containsExactly(null, c.hget("h", "a"));
    assertThat(c.hdel("h", "b")).isEqualTo(c.hlen("h"));
    assertThat(List.of(c.hkeys("h"), c.hvals("h"))).containsExactly(List.of("a"), List.of("3"));
    assertThat(c.hstrlen("h", "a")).isEqualTo(1);
    assertThat(c.hrandfield("h", -2)).containsExactly("a", "a");
    assertThat(c.hrandfieldWithValues("h", 2)).containsExactly(Map.entry("a", "3"));
  }

  @Test
  default void lists() {
    var c = client();
    c.rpush("l", "c", "d", "e", "f", "g", "h", "i");
    assertThat(c.lpush("l", "a")).isEqualTo(8).isEqualTo(c.llen("l"));
    assertThat(c.linsert("l", Side.RIGHT, "a", "x")).isEqualTo(9);
    c.lset("l", 1, "b");
    assertThat(c.lpos("l", c.lindex("l", 1))).isEqualTo(1);
    assertThat(c.lrem("l", 0, "i")).isEqualTo(1);
    c.ltrim("l", 0, -2);
    assertThat(c.lpop("l") + c.rpop("l") + c.lpop("l", 1) + c.rpop("l", 1)).isEqualTo("ag[b][f]");
    assertThat(c.lmove("l", "m", Side.LEFT, Side.LEFT)).isEqualTo("c");
    assertThat(c.blmove("l", "m", Side.LEFT, Side.RIGHT, HOUR)).isEqualTo("d");
    assertThat(c.lrange("m", 0, -1)).containsExactly("c", "d");
    assertThat(c.brpop(HOUR, "none", "l")).isEqualTo(new Keyed<>("l", "e"));
    assertThat(c.lpop("l", 2)).isEmpty();
    assertThat(c.blpop(BRIEFLY, "l")).isNull();
    CompletableFuture<Keyed<String>> waiting = c.async().blpop(HOUR, "l");
    c.rpush("l", "z");
    assertThat(waiting.join().value()).isEqualTo("z");
  }

  @Test
  default void listOptions() {
    var c = client();
    assertThat(c.lpushx("l", "a")).isZero();
    assertThat(c.lmpop(Side.LEFT, 1, "l")).isNull();
    c.rpush("l", "a", "b", "a");
    assertThat(c.rpushx("l", "a")).isEqualTo(4);
    assertThat(c.lpos("l", "a", -2, 0, 0)).containsExactly(2L, 0L);
    assertThat(c.lmpop(Side.LEFT, 2, "none", "l")).isEqualTo(new Keyed<>("l", List.of("a", "b")));
    assertThat(c.blmpop(HOUR, Side.RIGHT, 5, "l")).isEqualTo(new Keyed<>("l", List.of("a", "a")));
    assertThat(c.blmpop(BRIEFLY, Side.RIGHT, 5, "l")).isNull();
  }

  @Test
  default void sets() {
    var c = client();
    assertThat(c.sadd("s", "a", "b", "c", "d") + c.sadd("t", "b") - c.srem("s", "d")).isEqualTo(4);
    assertThat(c.smove("s", "t", "c") && c.sismember("t", "c")).isTrue();
    assertThat(c.smembers("s")).containsOnly("a", "b").hasSize((int) c.scard("s"));
    assertThat(c.srandmember("s", 5)).containsOnly("a", "b");
    assertThat(c.sinter("s", "t")).containsOnly("b").hasSize((int) c.sinterstore("u", "s", "t"));
    assertThat(c.sunion("s", "t")).hasSize(3).hasSize((int) c.sunionstore("u", "s", "t"));
    assertThat(c.sdiff("s", "t")).containsOnly("a").hasSize((int) c.sdiffstore("u", "s", "t"));
    assertThat(c.spop("u")).isEqualTo("a");
    String[] many = IntStream.range(0, 3000).mapToObj(i -> "m" + i).toArray(String[]::new);
    c.sadd("big", many);
    assertThat(c.sscan("big", "*")).containsOnly(many);
    assertThat(c.smismember("s", "a", "z")).containsExactly(true, false);
    assertThat(c.sintercard(7, "big", "big")).isEqualTo(7);
    assertThat(c.spop("s", 5)).containsOnly("a", "b");
  }

  @Test
  default void sortedSets() {
    var c = client();
    List<Scored<String>> all =
        IntStream.range(0, 9).mapToObj(i -> new Scored<>("m" + i, i + 0.5)).toList();
    assertThat(c.zadd("z", all)).isEqualTo(9).isEqualTo(c.zcard("z"));
    assertThat(c.zrange("z", 0, -1)).isEqualTo(all).containsAll(c.zscan("z", "*"));
    assertThat(c.zrevrange("z", 0, 0)).containsExactly(all.get(8));
    assertThat(c.zrangeByScore("z", Double.NEGATIVE_INFINITY, 9, 2)).isEqualTo(all.subList(0, 2));
    assertThat(List.of(c.zrank("z", "m1"), c.zrevrank("z", "m1"), c.zcount("z", 1, 3)))
        .containsExactly(1L, 7L, 2L);
    assertThat(c.zadd("y", 1, "m0")).isTrue();
    assertThat(c.zincrBy("y", 1, "m0")).isEqualTo(2).isEqualTo(c.zscore("y", "m0"));
    assertThat(c.zunionstore("x", "y", "z") - c.zinterstore("x", "y", "z")).isEqualTo(8);
    assertThat(c.zpopmin("z", 1)).containsExactly(all.get(0));
    assertThat(c.zpopmax("z", 1)).containsExactly(all.get(8));
    assertThat(c.bzpopmin(HOUR, "z")).isEqualTo(new Keyed<>("z", all.get(1)));
    assertThat(c.bzpopmax(HOUR, "z")).isEqualTo(new Keyed<>("z", all.get(7)));
    assertThat(c.zrem("z", "m2") + c.zremrangeByRank("z", 0, 0) + c.zremrangeByScore("z", 0, 6))
        .isEqualTo(4);
  }

  @Test
  default void sortedSetOptions() {
    var c = client();
    var a = new Scored<>("a", 2);
    var b = new Scored<>("b", 5);
    assertThat(c.zaddIf("z", 1, "a", IF_PRESENT)).isFalse();
    assertThat(c.zaddIf("z", 1, "a", IF_ABSENT)).isTrue();
    assertThat(c.zaddIf("z", 0, "a", IF_GREATER)).isFalse();
    assertThat(c.zaddIf("z", List.of(a, b), IF_GREATER)).isEqualTo(2);
    assertThat(c.zincrByIf("z", 1, "a", IF_LESS)).isNull();
    assertThat(c.zmscore("z", "a", "none")).containsExactly(2.0, null);
    assertThat(c.zrankWithScore("z", "b")).isEqualTo(new Scored<>(1L, 5));
    assertThat(c.zrevrankWithScore("z", "b")).isEqualTo(new Scored<>(0L, 5));
    assertThat(c.zrandmember("z", 5)).containsOnly(a, b);
    c.zadd("y", 3, "a");
    assertThat(c.zunion(Combination.of("z", "y").weights(1, 2)))
        .containsExactly(b, new Scored<>("a", 8));
    assertThat(c.zinter(Combination.of("z", "y").keeping(Extreme.MIN))).containsExactly(a);
    assertThat(c.zdiff("z", "y")).containsExactly(b);
    assertThat(c.zunionstore("x", Combination.of("z", "y"))).isEqualTo(2);
    assertThat(c.zinterstore("x", Combination.of("z", "y"))).isEqualTo(1);
    assertThat(c.zdiffstore("x", "y", "z")).isZero();
    assertThat(c.zintercard(0, "z", "y")).isEqualTo(1);
    assertThat(c.zmpop(Extreme.MAX, 1, "x", "z")).isEqualTo(new Keyed<>("z", List.of(b)));
    assertThat(c.bzmpop(HOUR, Extreme.MIN, 2, "z")).isEqualTo(new Keyed<>("z", List.of(a)));
  }

  @Test
  default void ranges() {
    var c = client();
    for (String name : List.of("a", "b", "c", "d")) {
      c.zadd("lex", 0, name);
      c.zadd("z", name.charAt(0) - 'a', name);
    }
    assertThat(c.zrange("z", Range.byScore(0, 3).excludingMax().reversed().limit(1, 1)))
        .containsExactly(new Scored<>("b", 1));
    assertThat(c.zrangeMembers("z", Range.byRank(0, 1).reversed())).containsExactly("d", "c");
    assertThat(c.zrangeMembers("lex", Range.byLex("b", null).excludingMin()))
        .containsExactly("c", "d");
    assertThat(c.zrangestore("copy", "lex", Range.byLex(null, "c").reversed())).isEqualTo(3);
    assertThat(c.zcount("lex", Range.byLex("b", "c"))).isEqualTo(2);
    assertThat(c.zcount("z", Range.byScore(0, Double.POSITIVE_INFINITY).excludingMin()))
        .isEqualTo(3);
    assertThat(c.zremrange("lex", Range.byLex("a", "b"))).isEqualTo(2);
    assertThat(c.zremrange("z", Range.byRank(0, 0)) + c.zremrange("z", Range.byScore(0, 2)))
        .isEqualTo(3);
    assertThatThrownBy(() -> c.zremrange("z", Range.byScore(0, 9).limit(0, 1)))
        .isInstanceOf(IllegalArgumentException.class);
  }
}
