package io.holdfast.benchmarks.peers;

import io.holdfast.ops.bench.Load;
import io.holdfast.ops.bench.Requests;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.IntStream;

/**
 * Prints Markdown tables that set Holdfast beside Valkey and Redis. Run it from the project's root,
 * on the second core, naming any of {@code strings}, {@code commands}, {@code compute} and {@code
 * memory}. Products take turns, and each figure is the median of its rounds.
 */
public final class Comparison {
  private static final int CONNECTIONS = 50;
  private static final int ROUNDS = 3;
  private static final Duration ROUND = Duration.ofMillis(700);
  private static final String SET = "SET key:{n} {value}";
  private static final String GET = "GET key:{n}";

  private static final String PRICE_THE_VARIANCE =
      """
      local total = 0
      local counts = redis.call('ZRANGE', KEYS[1], 0, -1, 'WITHSCORES')
      for at = 1, #counts, 2 do
        local each = redis.call('ZSCORE', KEYS[2], counts[at])
        if each then
          redis.call('ZADD', KEYS[3], each * counts[at + 1], counts[at])
          total = total + 1
        end
      end
      return total
      """;

  private interface Measure {
    double of(Server server) throws IOException, InterruptedException;
  }

  private final List<Server> servers = new ArrayList<>();

  private Comparison() {}

  public static void main(String[] tables) throws IOException, InterruptedException {
    for (String table : tables) {
      Comparison comparison = new Comparison();
      try {
        switch (table) {
          case "strings" -> comparison.strings();
          case "commands" -> comparison.commands();
          case "compute" -> comparison.compute();
          case "memory" -> comparison.memory();
          default -> throw new IllegalArgumentException("there is no table called " + table);
        }
      } finally {
        comparison.stopServers();
      }
    }
  }

  private void strings() throws IOException, InterruptedException {
    heading("Thousands a second");
    startServers();
    for (int[] shape : new int[][] {{32, 3_000_000}, {1024, 300_000}, {100_000, 3000}}) {
      for (Server server : servers) {
        server.connection().call("FLUSHALL", "SYNC");
        server.fill(SET, shape[0], 0, shape[1]);
      }
      for (String command : List.of(GET, SET)) {
        Requests requests = Requests.random(command, shape[0], shape[1]);
        for (int depth : shape[0] == 32 ? List.of(1, 16, 64) : List.of(shape[0] < 2000 ? 16 : 1)) {
          String name = "%.3s, %,d B, pipeline %d".formatted(command, shape[0], depth);
          throughput(name, requests, depth);
        }
      }
    }
  }

  private void commands() throws IOException, InterruptedException {
    heading("Thousands a second, pipeline 16");
    startServers();
    String script = "return redis.call('GET', KEYS[1])";
    String sha = "";
    for (Server server : servers) {
      server.fill(SET, 32, 0, 1_000_000);
      sha = server.connection().call("SCRIPT", "LOAD", script).asText();
    }
    for (String command :
        List.of(
            "MGET" + " key:{n}".repeat(10),
            "SET ttl:{n} {value} EX 600",
            "INCR count:{n}",
            "LPUSH list {value}",
            "LRANGE list 0 99",
            "RPOPLPUSH list list",
            "SADD set {n}",
            "HSET hash {n} {value}",
            "HGET hash {n}",
            "ZADD zset {n} {n}",
            "ZSCORE zset {n}",
            "ZRANGE zset 0 9",
            "EVALSHA " + sha + " 1 key:{n}")) {
      throughput(
          command.split(" ", 2)[0] + (command.contains(" EX ") ? " EX" : ""),
          Requests.random(command, 32, 1_000_000),
          16);
    }
  }

  private void compute() throws IOException, InterruptedException {
    heading("Milliseconds, 200,000 members");
    startServers();
    for (Server server : servers) {
      loadSortedSet(server, "ledger", 1, 500);
      loadSortedSet(server, "price", 1, 100_000);
      loadSortedSet(server, "category", 5, 1);
    }
    step("Clone", "ZUNIONSTORE", "out", 2, "ledger", "absent");
    step("Zeroed clone", "ZUNIONSTORE", "out", 2, "ledger", "absent", "WEIGHTS", 0, 0);
    step("Union of two", "ZUNIONSTORE", "out", 2, "ledger", "price", "WEIGHTS", 1, -1);
    step("Intersection with a fifth", "ZINTERSTORE", "out", 2, "ledger", "category");
    step("Lua: ZSCORE and ZADD each", "EVAL", PRICE_THE_VARIANCE, 3, "ledger", "price", "out");
  }

  /** The growth of the whole process between two fills, less the 16-byte key and the value. */
  private void memory() throws IOException, InterruptedException {
    heading("Overhead for each key, bytes");
    for (int value : List.of(32, 100, 1000)) {
      overhead("%,d B values".formatted(value), SET, value);
    }
    overhead("32 B values with a TTL", SET + " EX 3600", 32);
  }

  private void overhead(String name, String command, int value)
      throws IOException, InterruptedException {
    int keys = value < 1000 ? 6_000_000 : 1_200_000;
    startServers();
    Measure bytesEach =
        server -> {
          server.fill(command, value, 0, keys / 6);
          Thread.sleep(500);
          long before = server.residentBytes();
          server.fill(command, value, keys / 6, keys);
          Thread.sleep(500);
          return (server.residentBytes() - before) / (keys * 5 / 6.0) - 16 - value;
        };
    row(name, 1, false, bytesEach);
    stopServers();
  }

  private void throughput(String name, Requests requests, int depth)
      throws IOException, InterruptedException {
    Measure thousands =
        server -> {
          try (Load load = server.load(CONNECTIONS)) {
            return load.run(requests, depth, ROUND, 0).perSecond() / 1e3;
          }
        };
    for (Server server : servers) {
      thousands.of(server); // Warms the JIT, and gives all three the same keys.
    }
    row(name, ROUNDS, true, thousands);
  }

  private void step(String name, Object... command) throws IOException, InterruptedException {
    Measure millis =
        server -> {
          server.connection().call("DEL", "out");
          Thread.sleep(100);
          long start = System.nanoTime();
          server.connection().call(command);
          return (System.nanoTime() - start) / 1e6;
        };
    row(name, 5, false, millis);
  }

  private static void loadSortedSet(Server server, String key, int every, int scores) {
    SplittableRandom random = new SplittableRandom(scores);
    for (int from = 0; from < 200_000; from += 1000) {
      List<Object> words = new ArrayList<>(List.of("ZADD", key));
      for (int i = from; i < from + 1000; i += every) {
        words.add(random.nextInt(scores));
        words.add("%09d".formatted(i * 2_654_435_761L % 1_000_000_007));
      }
      server.connection().call(words.toArray());
    }
  }

  private void row(String name, int rounds, boolean moreIsBetter, Measure measure)
      throws IOException, InterruptedException {
    double[][] taken = new double[servers.size()][rounds];
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < servers.size(); i++) {
        taken[i][round] = measure.of(servers.get(i));
      }
    }
    double[] medians =
        Arrays.stream(taken)
            .mapToDouble(all -> Arrays.stream(all).sorted().toArray()[rounds / 2])
            .toArray();
    double ratio =
        IntStream.range(1, medians.length)
            .mapToDouble(
                peer -> moreIsBetter ? medians[0] / medians[peer] : medians[peer] / medians[0])
            .min()
            .orElseThrow();
    StringBuilder line = new StringBuilder("| " + name);
    Arrays.stream(medians)
        .forEach(x -> line.append((x < 100 ? " | %.1f" : " | %,.0f").formatted(x)));
    System.out.printf("%s | %.2f× |%n", line, ratio);
  }

  private static void heading(String what) {
    System.out.printf(
        "%n| %s | Holdfast | Valkey | Redis | Against the better |%n|---|---|---|---|---|%n", what);
  }

  private void startServers() throws IOException, InterruptedException {
    for (String product : Server.PRODUCTS) {
      servers.add(new Server(product, "4gb"));
    }
  }

  private void stopServers() throws IOException {
    while (!servers.isEmpty()) {
      servers.removeLast().close();
    }
  }
}
