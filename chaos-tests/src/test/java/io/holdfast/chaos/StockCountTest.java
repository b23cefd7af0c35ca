package io.holdfast.chaos;

import static java.util.stream.Collectors.toMap;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.holdfast.chaos.rig.LocalCluster;
import io.holdfast.chaos.rig.Program;
import io.holdfast.client.HoldfastClient;
import io.holdfast.client.Scored;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import stockcount.Main;
import stockcount.Shop;
import stockcount.StockCount;

/** The example in {@code examples/stock-count}, with its master killed twice. */
class StockCountTest {
  private static final Set<String> FATAL_STEPS = Set.of("Scanning the second half", "Pricing");

  @TempDir Path home;
  private final Shop shop = Shop.of(30_000);
  private final List<CompletableFuture<Void>> kills = new ArrayList<>();

  @Test
  void theCountIsExact() throws InterruptedException {
    try (LocalCluster cluster = new LocalCluster(home, 1)) {
      for (int i = 0; i < 3; i++) {
        cluster.addNode("main");
      }
      cluster.awaitWhole();
      try (HoldfastClient<String> client =
          HoldfastClient.builder("holdfast://" + cluster.sentinels().getFirst())
              .password(LocalCluster.CREDENTIALS.password())
              .timeout(Duration.ofSeconds(30))
              .connect()) {
        StockCount count = StockCount.onOneShard(client, "03211");

        long cents = Main.run(count, shop, killingMasters(cluster));

        kills.forEach(CompletableFuture::join);
        assertThat(cluster.nodes()).filteredOn(node -> cluster.server(node).isAlive()).hasSize(1);
        check(client, count, cents);
      }
    }
  }

  /** Each kill comes a moment after its step has begun, to catch a command in flight. */
  private Consumer<String> killingMasters(LocalCluster cluster) {
    return step -> {
      if (FATAL_STEPS.contains(step)) {
        kills.forEach(CompletableFuture::join);
        Program master =
            LocalCluster.patiently()
                .until(() -> cluster.server(cluster.master("main")), Program::isAlive);
        kills.add(
            CompletableFuture.runAsync(
                master::kill, CompletableFuture.delayedExecutor(10, TimeUnit.MILLISECONDS)));
      }
    };
  }

  private void check(HoldfastClient<String> client, StockCount count, long cents) {
    Map<String, Double> counted = scores(shop.scans().stream().flatMap(List::stream).toList());
    Map<String, Double> variance = scores(shop.ledger());
    variance.replaceAll((product, level) -> level - counted.get(product));
    Map<String, Double> priced = scores(shop.prices());
    priced.keySet().retainAll(scores(shop.category()).keySet());
    priced.replaceAll((product, price) -> price * variance.get(product));

    assertEquals(counted, scores(client.zrange("sc.03211.count", 0, -1)));
    assertEquals(variance, scores(client.zrange(count.key("variance"), 0, -1)));
    assertEquals(priced, scores(client.zrange(count.key("priced"), 0, -1)));
    assertThat(cents).isPositive().isEqualTo(priced.values().stream().mapToLong(Math::round).sum());
  }

  private static Map<String, Double> scores(List<Scored<String>> rows) {
    return rows.stream().collect(toMap(Scored::member, Scored::score, Double::sum, HashMap::new));
  }
}
