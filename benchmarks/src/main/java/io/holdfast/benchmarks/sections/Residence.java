package io.holdfast.benchmarks.sections;

import static io.holdfast.benchmarks.measure.Traffic.SET;
import static io.holdfast.benchmarks.peers.Product.HOLDFAST;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.peers.Server;
import io.holdfast.benchmarks.report.Figure;
import io.holdfast.benchmarks.report.Table;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** How far a full node's resident memory ever gets above {@code maxmemory}. */
final class Residence {
  private static final int AIM_MB = 200;
  private static final int SLOW_CLIENTS = 300;

  private interface Work {
    void on(Server node, long memory) throws IOException, InterruptedException;
  }

  private record Case(String name, int megabytes, Work work) {}

  private static final List<Case> CASES =
      List.of(
          new Case("values of 10 KB, 500 KB and 100 B in turn", 256, Residence::shiftSizes),
          new Case("300 clients that do not read a 5 MB value", 256, (n, _) -> stall(n, 5 << 20)),
          new Case("300 that do not read a 200 KB value", 256, (n, _) -> stall(n, 200 << 10)),
          new Case("SORT of a million numbers", 256, (node, _) -> sort(node)),
          new Case("1,000 B values", 10 << 10, (_, _) -> {}));

  private Residence() {}

  static void measure(Bench bench) throws IOException, InterruptedException {
    List<String> columns = List.of(HOLDFAST.title(), "Aim");
    Table table = bench.table("Peak MB above `--maxmemory`", Table.Better.LESS, columns);
    for (Case each : CASES) {
      int megabytes = Math.max(bench.scaled(each.megabytes()), 256);
      String name = "%,d MB, %s".formatted(megabytes, each.name());
      if (bench.wants(name)) {
        long memory = (long) megabytes << 20;
        Server node = bench.rig().start(HOLDFAST, String.valueOf(memory));
        fill(node, 1000, memory);
        each.work().on(node, memory);
        table.add(name, 1, List.of(Figure.of(peakMegabytes(node) - megabytes), Figure.of(AIM_MB)));
        bench.rig().stopAll();
      }
    }
  }

  private static void fill(Server node, int valueBytes, long memory) throws IOException {
    node.fill(SET, valueBytes, 0, (int) (memory * 1.1 / valueBytes));
  }

  private static void shiftSizes(Server node, long memory) throws IOException {
    for (int valueBytes : new int[] {10_000, 500_000, 100}) {
      fill(node, valueBytes, memory);
    }
  }

  private static void stall(Server node, int valueBytes) throws IOException, InterruptedException {
    node.connection().call("SET", "large", new byte[valueBytes]);
    List<Socket> clients = new ArrayList<>();
    try {
      for (int i = 0; i < SLOW_CLIENTS; i++) {
        clients.add(new Socket(InetAddress.getLoopbackAddress(), node.address().port()));
        clients.getLast().getOutputStream().write("GET large\r\n".repeat(100).getBytes(US_ASCII));
      }
      Thread.sleep(4000); // Past the time when the first are dropped, and others take their room.
    } finally {
      for (Socket client : clients) {
        client.close();
      }
    }
  }

  private static void sort(Server node) throws IOException {
    node.fill("LPUSH numbers {n}", 0, 0, 1_000_000);
    node.connection().call("SORT", "numbers", "LIMIT", 0, 10);
  }

  private static double peakMegabytes(Server node) throws IOException {
    String status = Files.readString(Path.of("/proc/" + node.process().pid(), "status"));
    return Long.parseLong(status.replaceFirst("(?s).*VmHWM:\\s*(\\d+).*", "$1")) / 1024.0;
  }
}
