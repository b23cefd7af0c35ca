package io.holdfast.benchmarks.sections;

import static io.holdfast.benchmarks.peers.Product.REDIS;
import static io.holdfast.benchmarks.peers.Product.VALKEY;

import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.measure.Turns;
import io.holdfast.benchmarks.peers.Server;
import io.holdfast.benchmarks.report.Figure;
import io.holdfast.benchmarks.report.Table;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;

/** Single commands on large sorted sets. They are rare, so a node gets no warm-up for them. */
final class Computation {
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

  private final Bench bench;
  private final int members;
  private final List<Server> servers;
  private final Table table;

  private Computation(Bench bench) throws IOException, InterruptedException {
    this.bench = bench;
    members = bench.scaled(200_000);
    servers = bench.start(VALKEY, REDIS);
    table =
        bench.table(
            "Milliseconds, %,d members".formatted(members),
            Table.Better.LESS,
            Server.names(servers));
  }

  static void sortedSets(Bench bench) throws IOException, InterruptedException {
    new Computation(bench).run();
  }

  private void run() throws IOException, InterruptedException {
    load("ledger", 1, 500);
    load("price", 1, 100_000);
    load("category", 5, 1);
    row("Clone", "ZUNIONSTORE", "out", 2, "ledger", "absent");
    row("Zeroed clone", "ZUNIONSTORE", "out", 2, "ledger", "absent", "WEIGHTS", 0, 0);
    row("Union of two", "ZUNIONSTORE", "out", 2, "ledger", "price", "WEIGHTS", 1, -1);
    row("Intersection with a fifth", "ZINTERSTORE", "out", 2, "ledger", "category");
    row("Lua: ZSCORE and ZADD each", "EVAL", PRICE_THE_VARIANCE, 3, "ledger", "price", "out");
  }

  private void row(String name, Object... command) throws IOException, InterruptedException {
    if (bench.wants(name)) {
      table.add(name, 1, Turns.take(servers, Turns.ROUNDS, server -> millis(server, command)));
    }
  }

  private Figure millis(Server server, Object... command) throws IOException, InterruptedException {
    long start = System.nanoTime();
    long stored = server.connection().call(command).asLong();
    Figure millis = Figure.of((System.nanoTime() - start) / 1e6);
    if (stored < members / 5) {
      throw new IOException(server.name() + " stored only " + stored + " members");
    }
    server.connection().call("DEL", "out");
    Thread.sleep(bench.round()); // It may free them in the background, on the next server's core.
    return millis;
  }

  private void load(String key, int every, int scores) {
    SplittableRandom random = new SplittableRandom(scores);
    for (int from = 0; from < members; from += 1000) {
      List<Object> words = new ArrayList<>(List.of("ZADD", key));
      for (int i = from; i < Math.min(members, from + 1000); i += every) {
        words.add(random.nextInt(scores));
        words.add("%09d".formatted(i * 2_654_435_761L % 1_000_000_007));
      }
      servers.forEach(server -> server.connection().call(words.toArray()));
    }
  }
}
