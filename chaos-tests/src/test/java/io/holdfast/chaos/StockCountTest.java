package io.holdfast.chaos;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.holdfast.chaos.rig.LocalCluster;
import io.holdfast.chaos.rig.Program;
import io.holdfast.client.ServerConnection;
import java.io.BufferedReader;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs {@code examples/stock-count} as its README says: in peace, then losing two masters. */
@Tag("slow")
class StockCountTest {
  private static final int PRODUCTS = 30_000;
  private static final Path EXAMPLE =
      Path.of(System.getProperty("holdfast.root"), "examples/stock-count/src/stockcount/Main.java");

  @TempDir Path home;

  @Test
  void theCountIsExactThoughTheMasterDiesMidway() throws Exception {
    try (LocalCluster cluster = new LocalCluster(home, 1)) {
      for (int i = 0; i < 3; i++) {
        cluster.addNode("main");
      }
      cluster.awaitWhole();

      List<String> peaceful = count(cluster, Set.of(), "--hash-tags");
      List<String> troubled = count(cluster, Set.of("Scanning the second half", "Pricing"));

      assertThat(cluster.nodes()).filteredOn(node -> cluster.server(node).isAlive()).hasSize(1);
      assertThat(total(troubled)).isEqualTo(total(peaceful));
      LocalCluster.patiently().until(() -> cluster.server(cluster.master("main")).isAlive());
      try (ServerConnection master = cluster.open(cluster.master("main"))) {
        LocalCluster.patiently().until(() -> master.call("DBSIZE").asLong() > 0);
        // No product is more than 2 short, unless a batch of scans was lost or counted twice.
        assertEquals(PRODUCTS, master.call("ZCOUNT", "sc.03211.variance", 0, 2).asLong());
        for (String set : List.of("count", "variance", "in-category", "priced")) {
          assertThat(master.call("ZRANGE", "sc.03211." + set, 0, -1, "WITHSCORES").asList())
              .isNotEmpty()
              .isEqualTo(master.call("ZRANGE", "sc.{03211}." + set, 0, -1, "WITHSCORES").asList());
        }
      }
    }
  }

  /** Kills the master as each fatal step is announced, and returns what the example printed. */
  private List<String> count(LocalCluster cluster, Set<String> fatalSteps, String... flags)
      throws IOException, InterruptedException {
    Process example = start(cluster, flags);
    List<String> lines = new ArrayList<>();
    try (BufferedReader output = example.inputReader()) {
      for (String line = output.readLine(); line != null; line = output.readLine()) {
        lines.add(line);
        if (fatalSteps.contains(line)) {
          LocalCluster.patiently()
              .pollDelay(Duration.ZERO)
              .until(() -> cluster.server(cluster.master("main")), Program::isAlive)
              .kill();
        }
      }
      assertThat(example.waitFor()).as("the example's status after %s", lines).isZero();
    } finally {
      example.destroyForcibly();
    }
    return lines;
  }

  private static String total(List<String> lines) {
    return lines.stream().filter(line -> line.startsWith("Missing")).findAny().orElseThrow();
  }

  private static Process start(LocalCluster cluster, String... flags) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin/java").toString(),
            "--enable-native-access=ALL-UNNAMED",
            "-XX:TieredStopAtLevel=1",
            "-cp",
            System.getProperty("java.class.path"),
            EXAMPLE.toString(),
            "holdfast://:" + LocalCluster.CREDENTIALS.password() + "@" + cluster.sentinels().get(0),
            Integer.toString(PRODUCTS));
    builder.command().addAll(List.of(flags));
    Process example = builder.start();
    Thread.ofVirtual().start(() -> example.errorReader().lines().forEach(System.err::println));
    return example;
  }
}
