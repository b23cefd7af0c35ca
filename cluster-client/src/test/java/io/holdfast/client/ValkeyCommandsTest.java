package io.holdfast.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.holdfast.protocol.resp.Resp;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every typed method, against the replies of a real server. */
@Tag("peer")
class ValkeyCommandsTest extends Fixture {
  private static final Duration HOUR = Duration.ofHours(1);
  private static final Duration BRIEFLY = Duration.ofMillis(10);

  record User(String name, int age) {}

  private Valkey server;
  private HoldfastClient<String> c;

  @BeforeEach
  void start(@TempDir Path directory) throws Exception {
    server = open(new Valkey(directory));
    c = connect(server.address);
  }

  @Test
  void aNearCacheIsRefused() {
    assertThatThrownBy(() -> c.withNearCache(1 << 20))
        .isInstanceOf(UnsupportedOperationException.class)
        .hasMessageContaining("needs Holdfast");
  }

  @Test
  void keys() {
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
  void strings() {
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
  void bitsAndPlaces() {
    assertThat(c.setbit("b", 9, true)).isFalse();
    assertThat(c.getbit("b", 9)).isTrue();
    assertThat(List.of(c.bitpos("b", true), c.bitop("NOT", "n", "b"), c.bitcount("n")))
        .containsExactly(9L, 2L, 15L);
    assertThat(c.pfadd("p", "a", "b")).isTrue();
    c.pfmerge("q", "p");
    assertThat(c.pfcount("q")).isEqualTo(2);
    assertThat(c.geoadd("g", 0, 0, "here") && c.geoadd("g", 1, 0, "there")).isTrue();
    assertThat(c.geodist("g", "here", "there")).isCloseTo(111_226, within(10.0));
    assertThat(c.geosearch("g", 1, 0, 2e5, 5)).map(Scored::member).containsExactly("there", "here");
  }

  @Test
  void hashes() {
    assertThat(c.hset("h", "a", "1") && !c.hsetnx("h", "a", "2") && c.hexists("h", "a")).isTrue();
    assertThat(c.hset("h", Map.of("b", "2"))).isEqualTo(1);
    assertThat(c.hincrBy("h", "a", 2) + c.hincrByFloat("h", "b", 0.5)).isEqualTo(5.5);
    assertThat(c.hgetAll("h")).isEqualTo(Map.of("a", "3", "b", "2.5"));
    assertThat(c.hscan("h", "a*")).containsExactly(Map.entry("a", "3"));
    assertThat(c.hmget("h", "none", "a")).containsExactly(null, c.hget("h", "a"));
    assertThat(c.hdel("h", "b")).isEqualTo(c.hlen("h"));
    assertThat(List.of(c.hkeys("h"), c.hvals("h"))).containsExactly(List.of("a"), List.of("3"));
  }

  @Test
  void lists() {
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
  void sets() {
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
  }

  @Test
  void sortedSets() {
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
  void streams() {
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
  void codecsAndLargeValues() {
    HoldfastClient<User> users = c.withCodec(Codec.json(User.class));
    users.set("u", new User("Ada", 36));
    assertThat(users.async().get("u").join()).isEqualTo(new User("Ada", 36));
    byte[] large = new byte[40 << 20];
    new Random(1).nextBytes(large);
    c.withCodec(Codec.BYTES).set("u", large);
    assertThat(c.withCodec(Codec.BYTES).get("u")).isEqualTo(large);
    assertThatThrownBy(() -> users.get("u")).hasMessageContaining("not a JSON");
  }

  @Test
  void scriptsSurviveAFlush() {
    Script add = Script.of("return redis.call('INCRBY', KEYS[1], ARGV[1])");
    for (long sum = 2; sum <= 20; sum += 2) {
      assertThat(c.eval(add, List.of("n"), 2).asLong()).isEqualTo(sum);
      if (sum % 8 == 0) {
        server.call("SCRIPT", "FLUSH");
      }
    }
    assertThat(c.eval(Script.readOnly("return 'hi'"), List.of()).asText()).isEqualTo("hi");
    assertThat(server.call("INFO", "commandstats").asText()).contains("cmdstat_evalsha:");
  }

  @Test
  void pipelinesAndTransactions() {
    Pipeline<String> pipeline = c.pipeline();
    CompletableFuture<Long> last = null;
    for (int i = 0; i < 200_000; i++) {
      last = pipeline.incr("n");
    }
    pipeline.execute();
    assertThat(last).isCompletedWithValue(200_000L);

    try (Transaction<String> raced = c.transaction("n")) {
      CompletableFuture<Long> result = raced.incr("n");
      c.set("n", "0");
      assertThat(raced.execute()).isFalse();
      assertThat(result).isCancelled();
    }
    try (Transaction<String> calm = c.transaction("n")) {
      CompletableFuture<Long> result = calm.incr("n");
      CompletableFuture<Resp> scripted = calm.eval(Script.of("return 7"), List.of());
      assertThat(calm.execute()).isTrue();
      assertThat(result.join() + scripted.join().asLong()).isEqualTo(8);
    }
    Transaction<String> faulty = c.transaction();
    CompletableFuture<Long> sound = faulty.incr("n");
    var unused = faulty.call("GET");
    assertThatThrownBy(faulty::execute).hasMessageContaining("wrong number of arguments");
    assertThat(sound).isCompletedExceptionally();
    assertThat(c.get("n")).isEqualTo("1");
  }

  @Test
  void subscriptionsAreRestoredAndEnd() {
    List<String> heard = new CopyOnWriteArrayList<>();
    Subscription plain = c.subscribe("news", heard::add);
    Subscription pattern = c.psubscribe("n*", (channel, message) -> heard.add(channel + message));
    assertThat(c.publish("news", "1")).isEqualTo(2);
    until(() -> heard.size() == 2);
    server.call("CLIENT", "KILL", "TYPE", "pubsub");
    until(
        () ->
            server.call("PUBSUB", "NUMPAT").asLong() == 1
                && !server.call("PUBSUB", "CHANNELS").asList().isEmpty());
    plain.close();
    c.publish("news", "2");
    until(() -> heard.size() == 3);
    assertThat(heard).containsExactly("1", "news1", "news2");
    pattern.close();
    until(() -> c.publish("news", "3") == 0);
  }
}
