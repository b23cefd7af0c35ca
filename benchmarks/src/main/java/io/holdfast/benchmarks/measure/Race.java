package io.holdfast.benchmarks.measure;

import io.holdfast.benchmarks.peers.Cores;
import io.holdfast.benchmarks.peers.Server;
import io.holdfast.benchmarks.report.Figure;
import io.holdfast.benchmarks.report.Table;
import io.holdfast.ops.bench.Load;
import io.holdfast.ops.bench.Requests;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** A table of throughputs: running servers, Holdfast first, take turns under the same load. */
public final class Race {
  public static final String HEADING = "Thousands a second (µs of CPU each)";

  /** A server that is busy for less of a round than this did not set the pace. */
  private static final double BUSY = 0.85;

  /** Something done to each server, untimed. */
  public interface Preparation {
    void apply(Server server) throws IOException, InterruptedException;
  }

  private final Bench bench;
  private final List<Server> servers;
  private final Table table;
  private Preparation pending = _ -> {};
  private Preparation settling = _ -> {};
  private Duration turnLength;

  public Race(Bench bench, List<Server> servers) {
    this(bench, servers, HEADING);
  }

  public Race(Bench bench, List<Server> servers, String heading) {
    this.bench = bench;
    this.servers = servers;
    turnLength = bench.round();
    table = bench.table(heading, Table.Better.MORE, Server.names(servers));
  }

  /** Says what the rows from here to the next call need. It is not done unless one is wanted. */
  public void given(Preparation preparation) {
    pending = preparation;
  }

  /** The same for keys that {@link Traffic#GET} will find. */
  public void givenKeys(int keys) {
    given(server -> server.fill(Traffic.SET, Traffic.VALUE_BYTES, 0, keys));
  }

  /** Says how to wait for work that a turn leaves behind, which would slow the next server's. */
  public void afterEachTurn(Preparation settling) {
    this.settling = settling;
  }

  public void turnsOf(Duration length) {
    turnLength = length;
  }

  /** Rows for GET and SET at each of these depths. */
  public void getAndSet(int keys, int... pipelines) throws IOException, InterruptedException {
    for (String command : List.of(Traffic.GET, Traffic.SET)) {
      for (int pipeline : pipelines) {
        row("%.3s, pipeline %d".formatted(command, pipeline), Traffic.of(keys, pipeline, command));
      }
    }
  }

  public void row(String name, Traffic traffic) throws IOException, InterruptedException {
    if (!bench.wants(name)) {
      return;
    }
    for (Server server : servers) {
      pending.apply(server);
    }
    pending = _ -> {};
    Map<Server, Load> loads = new LinkedHashMap<>();
    try {
      for (Server server : servers) {
        Load load = server.load(traffic.connections());
        loads.put(server, load);
        load.subscribe(traffic.subscribers(), Traffic.CHANNEL, Traffic.VALUE_BYTES);
      }
      table.add(name, traffic.target(), measure(List.copyOf(loads.entrySet()), traffic));
    } catch (IOException | IllegalArgumentException e) {
      throw new IOException(name + ": " + e.getMessage(), e);
    } finally {
      for (Load load : loads.values()) {
        load.close();
      }
    }
  }

  private List<Figure> measure(List<Map.Entry<Server, Load>> lanes, Traffic traffic)
      throws IOException, InterruptedException {
    Turns.Turn<Map.Entry<Server, Load>> turn =
        lane -> {
          Figure figure = thousands(lane.getKey(), lane.getValue(), traffic, turnLength);
          settling.apply(lane.getKey());
          return figure;
        };
    Turns.warmUp(bench, lanes.getFirst(), turn);
    return Turns.take(lanes, Turns.ROUNDS, turn);
  }

  /** Thousands of requests a second, or of messages received if there are subscribers. */
  public static Figure thousands(Server server, Load load, Traffic traffic, Duration time)
      throws IOException {
    Requests requests = server.isHoldfast() ? traffic.ours() : traffic.theirs();
    long before = Cores.nanosUsed(server.process());
    Load.Result result = load.run(requests, traffic.pipeline(), time, 0);
    double cpuSeconds = (Cores.nanosUsed(server.process()) - before) / 1e9;
    if (result.misses() > 0 && !traffic.mayMiss()) {
      throw new IOException(server.name() + " found nothing " + result.misses() + " times");
    }
    double operations = (double) result.requests() * Math.max(1, traffic.subscribers());
    return new Figure(
        operations / result.seconds() / 1e3,
        cpuSeconds * 1e6 / operations,
        cpuSeconds < BUSY * result.seconds());
  }
}
