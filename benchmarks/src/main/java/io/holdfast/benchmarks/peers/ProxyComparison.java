package io.holdfast.benchmarks.peers;

import io.holdfast.ops.bench.Load;
import io.holdfast.ops.bench.Requests;
import io.holdfast.protocol.Address;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/**
 * Prints a Markdown table that sets {@code holdfast proxy} beside twemproxy ({@code nutcracker} on
 * the PATH). Each has the first core to itself in turn. Both stand before the same master, which
 * shares the second core with this load, so run it there, from the project's root.
 */
public final class ProxyComparison {
  private static final int CONNECTIONS = 50;
  private static final int KEYS = 100_000;
  private static final int VALUE_BYTES = 32;
  private static final int ROUNDS = 3;
  private static final Duration ROUND = Duration.ofMillis(600);
  private static final String SET = "SET key:{n} {value}";
  private static final String GET = "GET key:{n}";

  /** Requests a second, and the proxy's processor time for each. */
  private record Round(double perSecond, double micros) {}

  private ProxyComparison() {}

  public static void main(String[] none) throws IOException, InterruptedException {
    try (Server sentinel = Server.onCore(1, ProxyComparison::sentinel);
        Server master = Server.onCore(1, (dir, port) -> node(sentinel.address(), port, dir));
        Server ours = Server.onCore(0, (_, port) -> proxy(sentinel.address(), port));
        Server theirs = Server.onCore(0, (dir, port) -> twemproxy(master.address(), port, dir))) {
      ours.fill(SET, VALUE_BYTES, 0, KEYS);
      for (String command : List.of(GET, SET, GET, SET, GET, SET)) {
        measure(ours, Requests.random(command, VALUE_BYTES, KEYS), 16); // Warms both JITs.
      }
      System.out.println(
          """
          | Thousands a second (µs of the proxy's core each) | Holdfast | twemproxy | Ratio |
          |---|---|---|---|""");
      for (String command : List.of(GET, SET)) {
        for (int depth : List.of(1, 16, 64)) {
          compare(command, depth, ours, theirs);
        }
      }
    }
  }

  private static void compare(String command, int depth, Server ours, Server theirs)
      throws IOException {
    Requests requests = Requests.random(command, VALUE_BYTES, KEYS);
    List<Round> mine = new ArrayList<>();
    List<Round> others = new ArrayList<>();
    for (int round = 0; round < ROUNDS; round++) {
      mine.add(measure(ours, requests, depth));
      others.add(measure(theirs, requests, depth));
    }
    Round a = median(mine);
    Round b = median(others);
    System.out.printf(
        "| %.3s, pipeline %d | %,.0f (%.2f) | %,.0f (%.2f) | %.2f× |%n",
        command,
        depth,
        a.perSecond() / 1e3,
        a.micros(),
        b.perSecond() / 1e3,
        b.micros(),
        a.perSecond() / b.perSecond());
  }

  private static Round measure(Server proxy, Requests requests, int depth) throws IOException {
    try (Load load = proxy.load(CONNECTIONS)) {
      Duration before = proxy.cpuTime();
      Load.Result result = load.run(requests, depth, ROUND, 0);
      double micros = (double) proxy.cpuTime().minus(before).toNanos() / 1e3;
      return new Round(result.perSecond(), micros / (double) result.requests());
    }
  }

  private static Round median(List<Round> rounds) {
    return rounds.stream()
        .sorted(Comparator.comparingDouble(Round::perSecond))
        .toList()
        .get(rounds.size() / 2);
  }

  private static List<String> sentinel(Path dir, int port) throws IOException {
    Address self = new Address(Server.HOST, port);
    return holdfast("sentinel", self, port, "--dir", dir, "--raft-port", Server.freePort());
  }

  private static List<String> node(Address sentinel, int port, Path dir) {
    return holdfast("node", sentinel, port, "--dir", dir, "--shard", "main", "--threads", 1);
  }

  private static List<String> proxy(Address sentinel, int port) {
    return holdfast("proxy", sentinel, port, "--threads", 1);
  }

  private static List<String> holdfast(String verb, Address sentinel, int port, Object... flags) {
    List<Object> words = new ArrayList<>(List.of("./holdfast", verb, "--log-level", "error"));
    words.addAll(List.of("--sentinels", sentinel, "--port", port));
    words.addAll(List.of(flags));
    return words.stream().map(String::valueOf).toList();
  }

  private static List<String> twemproxy(Address master, int port, Path dir) throws IOException {
    Path config = dir.resolve("nutcracker.yml");
    Files.writeString(
        config,
        """
        pool:
          listen: 127.0.0.1:%d
          redis: true
          servers:
            - %s:1
        """
            .formatted(port, master));
    Path log = dir.resolve("log");
    return Stream.of(
            "nutcracker", "-c", config, "-o", log, "-a", Server.HOST, "-s", Server.freePort())
        .map(String::valueOf)
        .toList();
  }
}
