package io.holdfast.benchmarks.peers;

import io.holdfast.ops.bench.Load;
import io.holdfast.ops.bench.Requests;
import java.io.IOException;
import java.time.Duration;
import java.util.Arrays;

/**
 * Prints a Markdown table that sets Holdfast's memcached port beside memcached. Run it from the
 * project's root, on the second core. The two take turns, and each figure is a median.
 */
public final class MemcachedComparison {
  private static final int KEYS = 3_000_000;
  private static final int KEYS_PER_MULTI_GET = 32;
  private static final int CONNECTIONS = 50;
  private static final int ROUNDS = 3;
  private static final Duration ROUND = Duration.ofMillis(700);
  private static final String VALUE = "v".repeat(32);
  private static final String SET = "set key:{n} 0 0 32\r\n" + VALUE + "\r\n";
  private static final int STORED = "STORED\r\n".length();
  private static final int HIT = ("VALUE key:000000000000 0 32\r\n" + VALUE + "\r\n").length();

  private MemcachedComparison() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    try (Server ours = Server.speakingMemcached("holdfast");
        Server theirs = Server.speakingMemcached("memcached");
        Load holdfast = ours.load(CONNECTIONS);
        Load memcached = theirs.load(CONNECTIONS)) {
      Requests fill = Requests.countingVerbatim(SET, STORED, KEYS);
      holdfast.sendAll(fill, 32);
      memcached.sendAll(fill, 32);
      System.out.printf(
          "| Thousands of requests a second | Holdfast | memcached | Ratio |%n|---|---|---|---|%n");
      for (int depth : new int[] {1, 16}) {
        row("get, pipeline " + depth, get(1), depth, holdfast, memcached);
        Requests set = Requests.randomVerbatim(SET, STORED, KEYS);
        row("set, pipeline " + depth, set, depth, holdfast, memcached);
      }
      String name = "get of " + KEYS_PER_MULTI_GET + " keys";
      row(name, get(KEYS_PER_MULTI_GET), 1, holdfast, memcached);
    }
  }

  private static Requests get(int keys) {
    String request = "get" + " key:{n}".repeat(keys) + "\r\n";
    return Requests.randomVerbatim(request, keys * HIT + "END\r\n".length(), KEYS);
  }

  private static void row(String name, Requests requests, int depth, Load... loads)
      throws IOException {
    double[][] taken = new double[loads.length][1 + ROUNDS];
    for (int round = 0; round <= ROUNDS; round++) {
      for (int i = 0; i < loads.length; i++) {
        taken[i][round] = loads[i].run(requests, depth, ROUND, 0).perSecond() / 1e3;
      }
    }
    double[] medians =
        Arrays.stream(taken) // The first round only warms the JIT.
            .mapToDouble(all -> Arrays.stream(all).skip(1).sorted().toArray()[ROUNDS / 2])
            .toArray();
    System.out.printf(
        "| %s | %,.0f | %,.0f | %.2f× |%n", name, medians[0], medians[1], medians[0] / medians[1]);
  }
}
