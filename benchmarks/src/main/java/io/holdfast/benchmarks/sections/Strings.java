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
import io.holdfast.benchmarks.measure.Zipf;
import io.holdfast.benchmarks.peers.Server;
import io.holdfast.ops.bench.Requests;
import java.io.IOException;
import java.util.List;
import java.util.function.IntSupplier;

/** GET and SET on a node that stands alone, with one thing varied at a time. */
final class Strings {
  private static final List<String> BOTH = List.of(GET, SET);
  private static final String SET_WITH_TTL = SET + " EX 3600";

  private Strings() {}

  static void plain(Bench bench) throws IOException, InterruptedException {
    int keys = bench.scaled(3_000_000);
    Race race = new Race(bench, bench.start(VALKEY));
    race.givenKeys(keys);
    race.getAndSet(keys, 1, 16, 64);
    IntSupplier skewed = Zipf.keys(keys, 0.99);
    for (String command : BOTH) {
      Requests requests = Requests.of(skewed, VALUE_BYTES, command);
      race.row("%.3s, skewed, pipeline 16".formatted(command), Traffic.of(requests, 16));
    }
    race.given(server -> server.fill(SET_WITH_TTL, VALUE_BYTES, 0, keys));
    race.row("GET, with TTLs, pipeline 16", Traffic.of(keys, 16, GET));
    race.row("SET, with TTLs, pipeline 16", Traffic.of(keys, 16, SET_WITH_TTL));
  }

  static void sizes(Bench bench) throws IOException, InterruptedException {
    Race race = new Race(bench, bench.start(VALKEY, REDIS));
    for (int bytes : List.of(16, 256, 1 << 10, 16 << 10, 128 << 10, 1 << 20)) {
      int keys = bench.scaled(Math.min(1_000_000, (256 << 20) / bytes));
      int pipeline = bytes <= 1 << 10 ? 16 : 1;
      race.given(
          server -> {
            server.connection().call("FLUSHALL", "SYNC");
            server.fill(SET, bytes, 0, keys);
          });
      for (String command : BOTH) {
        race.row(
            "%.3s, %s, pipeline %d".formatted(command, size(bytes), pipeline),
            Traffic.of(Requests.of(Requests.below(keys), bytes, command), pipeline));
      }
    }
  }

  static void keys(Bench bench) throws IOException, InterruptedException {
    Race race = new Race(bench, bench.start(VALKEY));
    for (int count : List.of(10_000, 500_000, 5_000_000, 50_000_000)) {
      int keys = bench.scaled(count);
      race.given(server -> server.fill(SET, VALUE_BYTES, (int) server.info().keys(), keys));
      for (String command : BOTH) {
        race.row(
            "%.3s, %,d keys, pipeline 16".formatted(command, keys), Traffic.of(keys, 16, command));
      }
    }
  }

  static void evicting(Bench bench) throws IOException, InterruptedException {
    int megabytes = Math.max(16, bench.scaled(256));
    int tooMany = (megabytes << 20) / 100;
    List<Server> servers = bench.rig().start(bench.products(VALKEY, REDIS), megabytes + "mb");
    Race race = new Race(bench, servers);
    race.given(
        server -> {
          server.fill(SET, 100, 0, tooMany);
          if (server.info().number("evicted_keys") == 0) {
            throw new IOException(server.name() + " is not evicting");
          }
        });
    Requests mixed = Requests.of(Zipf.keys(2 * tooMany, 0.99), 100, GET, SET);
    race.row("GET and SET, skewed, pipeline 16", Traffic.of(mixed, 16).withMisses());
    for (int pipeline : List.of(1, 16, 64)) {
      Requests fresh = Requests.of(Requests.below(Integer.MAX_VALUE), 100, SET);
      race.row("SET of a new key, pipeline " + pipeline, Traffic.of(fresh, pipeline));
    }
  }

  static void connections(Bench bench) throws IOException, InterruptedException {
    int keys = bench.scaled(1_000_000);
    Race race = new Race(bench, bench.start(VALKEY));
    race.givenKeys(keys);
    for (int pipeline : List.of(1, 16)) {
      for (int connections : List.of(1, 5, 50, 500, 5000)) {
        race.row(
            "GET, %s, pipeline %d".formatted(count(connections, "connection"), pipeline),
            Traffic.of(keys, pipeline, GET).over(connections));
      }
    }
  }

  private static String size(int bytes) {
    return bytes < 1 << 10
        ? bytes + " B"
        : bytes < 1 << 20 ? (bytes >> 10) + " KB" : (bytes >> 20) + " MB";
  }
}
