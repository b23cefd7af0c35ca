package io.holdfast.benchmarks.client;

import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.measure.Turns;
import io.holdfast.benchmarks.peers.Cores;
import io.holdfast.benchmarks.peers.Product;
import io.holdfast.benchmarks.peers.Rig;
import io.holdfast.benchmarks.peers.Server;
import io.holdfast.benchmarks.report.Figure;
import io.holdfast.benchmarks.report.Table;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** Runs each client, in a JVM of its own, under each load against one node. */
public final class ClientComparison {
  private ClientComparison() {}

  public static void measure(Bench bench) throws IOException, InterruptedException {
    Server node = bench.rig().start(Product.HOLDFAST, Rig.AMPLE);
    Cores.BOTH.take(node.process());
    List<String> clients = bench.wantsPeers() ? Driver.NAMES : Driver.NAMES.subList(0, 1);
    Table table =
        bench.table("Thousands a second (µs of the client's CPU each)", Table.Better.MORE, clients);
    List<Process> trials = new ArrayList<>();
    try {
      for (String client : clients) {
        trials.add(start(Trial.class, node.address(), client));
      }
      for (Trial.Load load : Trial.Load.values()) {
        if (bench.wants(load.title)) {
          Turns.Turn<Process> turn = trial -> ask(trial, load, bench.round().multipliedBy(2));
          for (Process trial : trials) {
            Turns.warmUp(bench, trial, turn);
          }
          table.add(load.title, 1, Turns.take(trials, Turns.ROUNDS, turn));
        }
      }
    } finally {
      trials.forEach(Process::destroy);
    }
  }

  private static Figure ask(Process trial, Trial.Load load, Duration time) throws IOException {
    trial.outputWriter().append(load + " " + time.toMillis() + "\n").flush();
    Trial.Result result = Trial.Result.parse(answer(trial));
    return new Figure(result.perSecond() / 1e3, 1e6 / result.perCpuSecond(), false);
  }

  /** The next line of numbers. Other lines come from the JVM or a profiler. */
  static String answer(Process trial) throws IOException {
    return trial
        .inputReader()
        .lines()
        .filter(line -> line.matches("[0-9 ]+"))
        .findFirst()
        .orElseThrow(() -> new IOException("a client's JVM has ended; its error is above"));
  }

  static Process start(Class<?> main, Object... arguments) throws IOException {
    return new ProcessBuilder(
            Server.words(
                Path.of(System.getProperty("java.home"), "bin", "java"),
                "-Xms256m",
                "-Xmx256m",
                "-XX:+AlwaysPreTouch",
                "--enable-native-access=ALL-UNNAMED",
                "--sun-misc-unsafe-memory-access=allow",
                "-cp",
                System.getProperty("java.class.path"),
                main.getName(),
                List.of(arguments)))
        .redirectError(Redirect.INHERIT)
        .start();
  }
}
