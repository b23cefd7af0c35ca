package io.holdfast.benchmarks.sections;

import static io.holdfast.benchmarks.measure.Traffic.SET;
import static io.holdfast.benchmarks.peers.Product.VALKEY;

import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.peers.Cores;
import io.holdfast.benchmarks.peers.Product;
import io.holdfast.benchmarks.peers.Server;
import io.holdfast.benchmarks.report.Figure;
import io.holdfast.benchmarks.report.Table;
import io.holdfast.client.ServerConnection;
import io.holdfast.ops.bench.Load;
import io.holdfast.ops.bench.Requests;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;

/** The longest that a bystander's GET waits while a server reorganises its memory. */
final class Waits {
  private static final int MEMORY = 256 << 20;
  private static final int WARMING_CALLS = 20_000;

  private interface Work {
    void on(Server server) throws IOException, InterruptedException;
  }

  private record Event(String name, Work preparation, Work work) {
    Event(String name, Work work) {
      this(name, _ -> {}, work);
    }
  }

  private Waits() {}

  static void measure(Bench bench) throws IOException, InterruptedException, ExecutionException {
    int memory = Math.max(bench.scaled(MEMORY), 16 << 20);
    List<Event> events = events(memory).stream().filter(e -> bench.wants(e.name())).toList();
    List<List<Figure>> rows = new ArrayList<>();
    events.forEach(_ -> rows.add(new ArrayList<>()));
    for (Product product : bench.products(VALKEY)) {
      Server server = bench.rig().start(product, String.valueOf(memory));
      try (ServerConnection bystander = server.connectOnceUp()) {
        for (int i = 0; i < WARMING_CALLS; i++) {
          bystander.call("GET", "absent");
        }
        for (int i = 0; i < events.size(); i++) {
          rows.get(i).add(longestWait(server, bystander, events.get(i)));
        }
      }
      bench.rig().stopAll();
    }
    Table table = bench.table("Longest wait, ms", Table.Better.LESS, bench.titles(VALKEY));
    for (int i = 0; i < events.size(); i++) {
      table.add(events.get(i).name(), 1, rows.get(i));
    }
  }

  private static List<Event> events(int memory) {
    return List.of(
        new Event("Idle", _ -> Thread.sleep(1000)),
        new Event("The index grows", server -> write(server, SET, 32, memory / 100)),
        new Event("FLUSHALL ASYNC", Waits::flush),
        new Event("Keys expire together", server -> doom(server, memory / 256), Waits::awaitEmpty),
        displacing("10 KB values displace 100 B", 100, 10_000, memory),
        displacing("500 KB values displace 100 B", 100, 500_000, memory),
        displacing("100 B values displace 500 KB", 500_000, 100, memory));
  }

  private static Event displacing(String name, int oldBytes, int newBytes, int memory) {
    return new Event(
        name,
        server -> {
          flush(server);
          write(server, SET, oldBytes, memory / oldBytes);
        },
        server -> write(server, "SET new:{n} {value}", newBytes, memory / newBytes));
  }

  private static Figure longestWait(Server server, ServerConnection bystander, Event event)
      throws IOException, InterruptedException, ExecutionException {
    event.preparation().on(server);
    System.gc(); // So that no pause of this process is taken for the server's.
    FutureTask<Void> work =
        new FutureTask<>(
            () -> {
              Cores.giveWay();
              event.work().on(server);
              return null;
            });
    Thread.ofPlatform().daemon().start(work);
    long longest = 0;
    while (!work.isDone()) {
      Thread.sleep(1);
      long sent = System.nanoTime();
      bystander.call("GET", "absent");
      longest = Math.max(longest, System.nanoTime() - sent);
    }
    work.get();
    return Figure.of(longest / 1e6);
  }

  private static void write(Server server, String command, int valueBytes, int count)
      throws IOException {
    try (Load load = server.load(4)) {
      int pipeline = valueBytes > 1000 ? 1 : 32;
      load.send(Requests.of(Requests.from(0), valueBytes, command), pipeline, count);
    }
  }

  private static void flush(Server server) throws InterruptedException {
    server.connection().call("FLUSHALL", "ASYNC");
    Thread.sleep(700); // While the memory is freed.
  }

  private static void doom(Server server, int keys) throws IOException {
    write(server, SET + " PXAT " + (System.currentTimeMillis() + 2500), 1, keys);
    server.requireKeys(keys);
  }

  private static void awaitEmpty(Server server) throws InterruptedException {
    server.await("expire its keys", _ -> server.connection().call("DBSIZE").asLong() == 0);
  }
}
