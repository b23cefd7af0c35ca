package io.holdfast.benchmarks.client;

import io.holdfast.protocol.Address;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToLongFunction;

/**
 * Runs each client under each load against one server, and prints a table. Each client has a JVM of
 * its own. They take turns in short rounds, so that a change in the machine's speed touches all
 * alike, and each figure is the median of the rounds after the warm-up.
 *
 * <p>It overwrites 10,000 keys that begin {@code holdfast-benchmark:}.
 */
public final class ClientComparison {
  private static final String ROW = "%-10s %-21s %10s %18s %13s%n";
  private static final int WARM_UP_ROUNDS = 4;
  private static final int ROUNDS = 5;

  private ClientComparison() {}

  /** Takes {@code HOST:PORT [ROUND_MILLIS [pipelined|threads|single ...]]}. */
  public static void main(String[] args) throws IOException {
    if (args.length == 0) {
      System.err.println(
          "usage: ClientComparison HOST:PORT [ROUND_MILLIS [pipelined|threads|single ...]]");
      System.exit(2);
    }
    Address server = Address.parse(args[0]);
    int millis = args.length > 1 ? Integer.parseInt(args[1]) : 400;
    List<Trial.Load> loads =
        args.length > 2
            ? Arrays.stream(args, 2, args.length)
                .map(name -> Trial.Load.valueOf(name.toUpperCase(Locale.ROOT)))
                .toList()
            : List.of(Trial.Load.values());
    Map<String, Process> trials = new LinkedHashMap<>();
    for (String client : Driver.NAMES) {
      trials.put(client, start(server, client));
    }
    System.out.printf(ROW, "load", "client", "ops/s", "ops/CPU-second", "garbage B/op");
    for (Trial.Load load : loads) {
      compare(trials, load, millis);
    }
  }

  private static void compare(Map<String, Process> trials, Trial.Load load, int millis)
      throws IOException {
    Map<String, List<Trial.Result>> results = new LinkedHashMap<>();
    for (int round = -WARM_UP_ROUNDS; round < ROUNDS; round++) {
      for (Map.Entry<String, Process> trial : trials.entrySet()) {
        if (load == Trial.Load.PIPELINED || !trial.getKey().endsWith("manual-flush")) {
          Trial.Result result = ask(trial.getValue(), load, millis);
          if (round >= 0) {
            results.computeIfAbsent(trial.getKey(), _ -> new ArrayList<>()).add(result);
          }
        }
      }
    }
    results.forEach(
        (client, rounds) ->
            System.out.printf(
                ROW,
                load,
                client,
                median(rounds, Trial.Result::perSecond),
                median(rounds, Trial.Result::perCpuSecond),
                median(rounds, Trial.Result::garbageBytes)));
  }

  private static long median(List<Trial.Result> rounds, ToLongFunction<Trial.Result> figure) {
    return rounds.stream().mapToLong(figure).sorted().toArray()[rounds.size() / 2];
  }

  private static Trial.Result ask(Process trial, Trial.Load load, int millis) throws IOException {
    trial.outputWriter().append(load + " " + millis + "\n").flush();
    // Other lines come from the JVM or a profiler.
    return trial
        .inputReader()
        .lines()
        .filter(line -> line.matches("[0-9 ]+"))
        .findFirst()
        .map(Trial.Result::parse)
        .orElseThrow(() -> new IOException("a client's JVM has ended; its error is above"));
  }

  /** The JVM ends when its input does, which is when this one ends. */
  private static Process start(Address server, String client) throws IOException {
    return new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-Xms256m",
            "-Xmx256m",
            "-XX:+AlwaysPreTouch",
            "--enable-native-access=ALL-UNNAMED",
            "--sun-misc-unsafe-memory-access=allow",
            "-cp",
            System.getProperty("java.class.path"),
            Trial.class.getName(),
            server.toString(),
            client)
        .redirectError(Redirect.INHERIT)
        .start();
  }
}
