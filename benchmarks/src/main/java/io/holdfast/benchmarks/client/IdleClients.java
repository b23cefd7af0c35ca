package io.holdfast.benchmarks.client;

import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.measure.Turns;
import io.holdfast.benchmarks.peers.Cores;
import io.holdfast.benchmarks.peers.Product;
import io.holdfast.benchmarks.peers.Rig;
import io.holdfast.benchmarks.peers.Server;
import io.holdfast.benchmarks.report.Figure;
import io.holdfast.benchmarks.report.Table;
import io.holdfast.client.HoldfastClient;
import io.holdfast.client.UnavailableException;
import io.holdfast.protocol.Address;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What a master spends on a thousand clients that have near caches and do not read. */
public final class IdleClients {
  /** Longer than a client goes on renewing its lease. */
  private static final Duration SETTLING = Duration.ofSeconds(3);

  private static final int ATTEMPTS = 5;

  private IdleClients() {}

  public static void measure(Bench bench) throws IOException, InterruptedException {
    Address sentinel = bench.rig().startSentinel();
    Server master =
        bench
            .rig()
            .start(
                Product.HOLDFAST.title(),
                Cores.SERVER,
                (dir, port) ->
                    Server.words(
                        Product.HOLDFAST.server(Rig.AMPLE, dir, port),
                        "--sentinels",
                        sentinel,
                        "--shard",
                        "main"));
    master.awaitServing();
    List<HoldfastClient<String>> clients = new ArrayList<>();
    try {
      for (int n = bench.scaled(1000); n > 0; n--) {
        clients.add(connect(sentinel));
        HoldfastClient<String> near = clients.getLast().withNearCache(CachingClient.CACHE_BYTES);
        while (near.get("key" + n) == null && near.nearCacheStats().hits() == 0) {
          Thread.sleep(1);
        }
      }
      Thread.sleep(SETTLING);
      List<Figure> share =
          Turns.take(List.of(master), Turns.ROUNDS, server -> percentOfACore(server, bench));
      bench
          .table("Percent of a core", Table.Better.LESS, List.of("The master", "The limit"))
          .add(
              "%,d idle clients with near caches".formatted(clients.size()),
              1,
              List.of(share.getFirst(), Figure.of(10)));
    } finally {
      clients.parallelStream().forEach(HoldfastClient::close);
    }
  }

  private static Figure percentOfACore(Server server, Bench bench) throws InterruptedException {
    long start = System.nanoTime();
    long before = Cores.nanosUsed(server.process());
    Thread.sleep(bench.round().multipliedBy(20));
    return Figure.of(
        100.0 * (Cores.nanosUsed(server.process()) - before) / (System.nanoTime() - start));
  }

  /** The clients' own threads crowd this process, so one may miss its time to connect. */
  private static HoldfastClient<String> connect(Address sentinel) throws InterruptedException {
    for (int attempt = 1; ; attempt++) {
      try {
        return HoldfastClient.connect(sentinel.toString());
      } catch (UnavailableException e) {
        if (attempt == ATTEMPTS) {
          throw e;
        }
        Thread.sleep(SETTLING);
      }
    }
  }
}
