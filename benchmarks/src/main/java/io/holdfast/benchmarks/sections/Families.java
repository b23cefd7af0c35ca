package io.holdfast.benchmarks.sections;

import static io.holdfast.benchmarks.measure.Traffic.GET;
import static io.holdfast.benchmarks.measure.Traffic.SET;
import static io.holdfast.benchmarks.measure.Traffic.VALUE_BYTES;
import static io.holdfast.benchmarks.peers.Product.REDIS;
import static io.holdfast.benchmarks.peers.Product.VALKEY;
import static io.holdfast.ops.terminal.Text.count;

import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.measure.Race;
import io.holdfast.benchmarks.measure.Traffic;
import io.holdfast.benchmarks.peers.Server;
import java.io.IOException;
import java.util.Collections;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Every family of commands. A row that adds also removes, so that the data stays the same however
 * many requests a server gets through.
 */
final class Families {
  private static final int PIPELINE = 16;
  private static final String HEADING = "Thousands a second, pipeline 16 (µs of CPU each)";
  private static final List<Integer> MEMBERS = List.of(10_000, 100_000, 1_000_000);

  private static final String RATE_LIMITER =
      """
      local used = redis.call('INCR', KEYS[1])
      if used == 1 then redis.call('PEXPIRE', KEYS[1], ARGV[1]) end
      return used <= tonumber(ARGV[2]) and 1 or 0
      """;

  private final Bench bench;
  private final List<Server> servers;
  private final Race race;

  /** Each {n} is below this. */
  private int range;

  private Families(Bench bench) throws IOException, InterruptedException {
    this.bench = bench;
    servers = bench.start(VALKEY, REDIS);
    race = new Race(bench, servers, HEADING);
  }

  /** On many small values. */
  static void commands(Bench bench) throws IOException, InterruptedException {
    Families families = new Families(bench);
    families.strings();
    families.hashesAndLists();
    families.sets();
    families.streams();
    SketchesAndPlaces.addRows(bench, families.race);
  }

  /** On single collections, each ten times the last. */
  static void members(Bench bench) throws IOException, InterruptedException {
    Families families = new Families(bench);
    families.givenEachSize("HSET hash:# {n} {value}");
    families.atEachSize("HGET", "HGET hash:# {n}");
    families.atEachSize("HSET", "HSET hash:# {n} {value}");
    families.atEachSize("HEXPIRE", "HEXPIRE hash:# 3600 FIELDS 1 {n}");
    families.givenEachSize("SADD set:# m{n}");
    families.atEachSize("SREM, SADD", "SREM set:# m{n}", "SADD set:# m{same}");
    families.givenEachSize("RPUSH list:# {n}");
    families.atEachSize("LPUSH, RPOP", "LPUSH list:# {n}", "RPOP list:#");
    families.givenEachSize("ZADD zset:# {n} m{same}");
    families.atEachSize("ZRANK", "ZRANK zset:# m{n}");
    families.atEachSize("ZRANGEBYSCORE of 10", "ZRANGEBYSCORE zset:# {n} +inf LIMIT 0 10");
    families.atEachSize("ZADD of a new score", "ZADD zset:# {n} m{n}");
  }

  static void pubSub(Bench bench) throws IOException, InterruptedException {
    String heading = "Thousands delivered a second (µs of CPU each)";
    Race race = new Race(bench, bench.start(VALKEY, REDIS), heading);
    for (int pipeline : List.of(1, PIPELINE)) {
      for (int subscribers : List.of(1, 10, 100, 1000)) {
        Traffic publish = Traffic.of(1, pipeline, "PUBLISH " + Traffic.CHANNEL + " {value}");
        race.row(
            "%s, pipeline %d".formatted(count(subscribers, "subscriber"), pipeline),
            publish.over(10).heardBy(subscribers));
      }
    }
  }

  private void strings() throws IOException, InterruptedException {
    given(1_000_000, SET, "SET count:{n} 0");
    row("PING", "PING");
    row("DBSIZE", "DBSIZE");
    row("MGET of 10", "MGET" + " key:{n}".repeat(10));
    row("MSET of 10", "MSET" + " key:{n} {value}".repeat(10));
    row("INCR", "INCR count:{n}");
    row("SETRANGE", "SETRANGE key:{n} 8 changed");
    row("SETBIT", "SETBIT key:{n} 100 1");
    row("BITCOUNT", "BITCOUNT key:{n}");
    row("EXISTS", "EXISTS key:{n}");
    row("DEL, SET", "DEL key:{n}", "SET key:{same} {value}");
    row("SCAN of 10", "SCAN 0 COUNT 10");
    row("MULTI, GET, SET, EXEC", "MULTI", GET, SET, "EXEC");
    row("Lua: one GET", "EVALSHA " + load("return redis.call('GET', KEYS[1])") + " 1 key:{n}");
    row("Lua: a rate limiter", "EVALSHA " + load(RATE_LIMITER) + " 1 count:{n} 3600000 100");
    row("EXPIRE", "EXPIRE key:{n} 3600");
  }

  private void hashesAndLists() throws IOException, InterruptedException {
    given(100_000, "HSET hash:{n} visits 0" + each(9, " field# {value}"));
    row("HGET", "HGET hash:{n} field5");
    row("HSET", "HSET hash:{n} field5 {value}");
    row("HINCRBY", "HINCRBY hash:{n} visits 1");
    row("HGETALL of 10", "HGETALL hash:{n}");
    row("DEL, HSET of 10", "DEL fresh:{n}", "HSET fresh:{n}" + each(10, " field# {value}"));
    row("HEXPIRE", "HEXPIRE hash:{n} 3600 FIELDS 1 field5");
    row("HSETEX", "HSETEX hash:{n} EX 3600 FIELDS 1 field5 {value}");
    given(20_000, "RPUSH list:{n}" + each(100, " element#"));
    row("LPUSH, RPOP", "LPUSH list:{n} element", "RPOP list:{same}");
    row("LINDEX", "LINDEX list:{n} 50");
    row("LRANGE of 100", "LRANGE list:{n} 0 99");
  }

  private void sets() throws IOException, InterruptedException {
    given(100_000, "SADD set:{n}" + each(10, " member#"));
    row("SISMEMBER", "SISMEMBER set:{n} member5");
    row("SADD, SREM", "SADD set:{n} another", "SREM set:{same} another");
    row("SMEMBERS of 10", "SMEMBERS set:{n}");
    row("SINTER of 10 and 10", "SINTER set:{n} set:{n}");
    row("SORT of 10", "SORT set:{n} ALPHA");
    given(100_000, "ZADD zset:{n}" + each(10, " #.5 member#"));
    row("ZSCORE", "ZSCORE zset:{n} member5");
    row("ZRANGE of 10, with scores", "ZRANGE zset:{n} 0 9 WITHSCORES");
    row("ZADD, ZPOPMIN", "ZADD zset:{n} -1 another", "ZPOPMIN zset:{same}");
    row("ZINCRBY", "ZINCRBY zset:{n} 1 member5");
  }

  private void streams() throws IOException, InterruptedException {
    String add = "XADD stream:{n} 1-* field {value}";
    Stream<String> group = Stream.of("XGROUP CREATE stream:{n} workers 0");
    given(
        10_000, Stream.concat(Collections.nCopies(10, add).stream(), group).toArray(String[]::new));
    row("XRANGE of 10", "XRANGE stream:{n} - + COUNT 10");
    // Two connections may meet at one stream, and then one of them reads past its end.
    Traffic consume =
        Traffic.of(
            range,
            PIPELINE,
            "XREADGROUP GROUP workers one COUNT 1 STREAMS stream:{n} >",
            "XACK stream:{same} workers 1-0",
            "XGROUP SETID stream:{same} workers 0");
    race.row("XREADGROUP, XACK, XGROUP SETID", consume.withMisses());
    row("XADD", "XADD log:{n} * field {value}");
    row("XADD, capped", "XADD events:{n} MAXLEN ~ 100 * field {value}");
  }

  private void given(int keys, String... commands) {
    int scaled = bench.scaled(keys);
    range = scaled;
    race.given(
        server -> {
          for (String command : commands) {
            server.fill(command, VALUE_BYTES, 0, scaled);
          }
        });
  }

  private void row(String name, String... commands) throws IOException, InterruptedException {
    race.row(name, Traffic.of(range, PIPELINE, commands));
  }

  /** In the command, # stands for the size. */
  private void givenEachSize(String command) {
    race.given(
        server -> {
          for (int members : MEMBERS) {
            server.fill(numbered(command, members), VALUE_BYTES, 0, bench.scaled(members));
          }
        });
  }

  private void atEachSize(String name, String... commands)
      throws IOException, InterruptedException {
    for (int members : MEMBERS) {
      range = bench.scaled(members);
      row(
          "%s, %,d members".formatted(name, range),
          Stream.of(commands).map(command -> numbered(command, members)).toArray(String[]::new));
    }
  }

  /** Returns the script's digest. */
  private String load(String script) {
    String digest = "";
    for (Server server : servers) {
      digest = server.connection().call("SCRIPT", "LOAD", script).asText();
    }
    return digest;
  }

  private static String each(int count, String words) {
    return IntStream.range(0, count)
        .mapToObj(i -> numbered(words, i))
        .collect(Collectors.joining());
  }

  private static String numbered(String words, int number) {
    return words.replace("#", String.valueOf(number));
  }
}
