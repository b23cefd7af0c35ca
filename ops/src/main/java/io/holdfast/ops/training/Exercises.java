package io.holdfast.ops.training;

import io.holdfast.ops.bench.Load;
import io.holdfast.ops.bench.Requests;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import java.io.IOException;
import java.time.Duration;
import java.util.List;

/** The traffic of a {@link Training} run: the common commands, each long enough to get hot. */
record Exercises(Address node, Credentials credentials) {
  private static final int CONNECTIONS = 8;
  private static final int KEYS = 200_000;
  private static final int MEMBERS = 30_000;
  private static final int VALUE_BYTES = 40;
  private static final Duration SHORT = Duration.ofMillis(150);
  private static final Duration LONG = Duration.ofMillis(700);

  private static final String GET = "GET key:{n}";
  private static final String SET = "SET key:{n} {value}";

  /** One line for each family, whose commands take turns. */
  private static final List<String> FAMILIES =
      List.of(
          "INCR n:{n}; EXPIRE n:{same} 60; EXISTS n:{n}; DEL n:{n}; PING",
          "MSET a:{n} {value} b:{n} {value}; MGET a:{n} b:{n} c:{n}; SET c:{n} {value} NX PX 50",
          "HSET h:{n} f{n} {value}; HGET h:{n} f{n}; HINCRBY h:{n} count 1; HGETALL h:{n}",
          "LPUSH l:{n} {value} {n}; RPOP l:{n}; LRANGE l:{n} 0 9",
          "SADD s:{n} m{n}; SISMEMBER s:{n} m{n}; SREM s:{n} m{n}; SMEMBERS s:{n}",
          "ZADD z:{n} {n} m{n}; ZSCORE z:{n} m{n}; ZINCRBY z:{n} 1.5 m{n}; ZRANGE z:{n} 0 9",
          "MULTI; INCR n:{n}; GET n:{n}; EXEC; PUBLISH news {value}",
          "EVAL \"return redis.call('INCRBY', KEYS[1], ARGV[1])\" 1 n:{n} 2");

  private static final String SCRIPT =
      "local rows = redis.call('ZRANGE', KEYS[1], 0, -1, 'WITHSCORES') for i = 1, #rows, 2 do"
          + " redis.call('HSET', KEYS[2], rows[i], redis.call('ZSCORE', KEYS[1], rows[i]) * 2)"
          + " redis.call('ZADD', KEYS[3], rows[i + 1] / 4, rows[i]) end";

  void fill() throws IOException {
    fill(KEYS, VALUE_BYTES, SET);
  }

  void strings() throws IOException {
    fill();
    run(KEYS, 1, LONG, GET, SET);
    run(KEYS, 32, LONG, GET, GET, SET);
  }

  void families() throws IOException {
    for (String family : FAMILIES) {
      run(100, 8, SHORT, family.split("; "));
    }
  }

  void computation() throws IOException {
    fill(MEMBERS, 0, "ZADD many {n} m{same}");
    run(2 * MEMBERS, 32, SHORT, "ZADD some {n} m{n}");
    for (String command :
        List.of(
            "ZUNIONSTORE union 2 many some WEIGHTS 2 -1",
            "ZINTERSTORE both 2 many some",
            "EVAL \"" + SCRIPT + "\" 3 many hash result")) {
      try (Load load = new Load(node, credentials, 1)) {
        load.run(Requests.of(() -> 0, 0, "DEL result", command), 1, LONG, 0);
      }
    }
  }

  /** Writes more than the node has room for. */
  void eviction() throws IOException {
    fill(KEYS, 1000, "SET large:{n} {value} EX 60");
    fill(1000, 100_000, "SET huge:{n} {value}");
  }

  static void memcached(Address port) throws IOException {
    String set = "set memo:{n} 0 0 5\r\nvalue\r\n";
    String hit = "VALUE memo:{n} 0 5\r\nvalue\r\nEND\r\n";
    try (Load load = new Load(port, Credentials.NONE, CONNECTIONS)) {
      load.send(Requests.verbatim(Requests.from(0), set, "STORED\r\n"), 16, KEYS);
      load.run(Requests.verbatim(Requests.below(KEYS), "get memo:{n}\r\n", hit), 16, SHORT, 0);
    }
  }

  private void fill(int count, int valueBytes, String command) throws IOException {
    try (Load load = new Load(node, credentials, CONNECTIONS)) {
      load.send(Requests.of(Requests.from(0), valueBytes, command), 16, count);
    }
  }

  private void run(int range, int pipeline, Duration time, String... commands) throws IOException {
    try (Load load = new Load(node, credentials, CONNECTIONS)) {
      load.run(Requests.of(Requests.below(range), VALUE_BYTES, commands), pipeline, time, 0);
    }
  }
}
