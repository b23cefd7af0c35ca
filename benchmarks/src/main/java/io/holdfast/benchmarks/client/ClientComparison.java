package io.holdfast.benchmarks.client;

import io.holdfast.protocol.Address;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/**
 * Runs each client under each load against one server, and prints a table. It overwrites 10,000
 * keys that begin {@code holdfast-benchmark:}.
 */
public final class ClientComparison {
  static final String ROW = "%-10s %-21s %10s %18s %13s%n";

  private ClientComparison() {}

  /** Takes {@code HOST:PORT [SECONDS [single|threads|pipelined ...]]}. */
  public static void main(String[] args) throws IOException, InterruptedException {
    if (args.length == 0) {
      System.err.println(
          "usage: ClientComparison HOST:PORT [SECONDS [single|threads|pipelined ...]]");
      System.exit(2);
    }
    Address server = Address.parse(args[0]);
    int seconds = args.length > 1 ? Integer.parseInt(args[1]) : 5;
    List<Trial.Load> loads =
        args.length > 2
            ? Arrays.stream(args, 2, args.length)
                .map(name -> Trial.Load.valueOf(name.toUpperCase(Locale.ROOT)))
                .toList()
            : List.of(Trial.Load.values());
    System.out.printf(ROW, "load", "client", "ops/s", "ops/CPU-second", "garbage B/op");
    for (Trial.Load load : loads) {
      for (String client : Driver.NAMES) {
        if (load == Trial.Load.PIPELINED || !client.endsWith("manual-flush")) {
          run(server, client, load, seconds);
        }
      }
    }
  }

  private static void run(Address server, String client, Trial.Load load, int seconds)
      throws IOException, InterruptedException {
    Process trial =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xms512m",
                "-Xmx512m",
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-cp",
                System.getProperty("java.class.path"),
                Trial.class.getName(),
                server.toString(),
                client,
                load.name(),
                Integer.toString(seconds))
            .inheritIO()
            .start();
    if (trial.waitFor() != 0) {
      System.exit(1);
    }
  }
}
