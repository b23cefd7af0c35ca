package io.holdfast.ops.top;

import io.holdfast.client.ServerConnection;
import io.holdfast.client.ServerException;
import io.holdfast.ops.admin.Cluster;
import io.holdfast.ops.admin.Info;
import io.holdfast.ops.top.Report.Client;
import io.holdfast.ops.top.Report.HotKey;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.protocol.resp.RespException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Watches one node's traffic and, on a master, walks its keys at a pace that it hardly feels. */
final class NodeWatch implements AutoCloseable {
  /** The shard is empty for a server that is watched by itself. */
  record Target(Address address, String shard, boolean master) {}

  /** A step measures about a thousand keys. */
  private static final Duration BETWEEN_STEPS = Duration.ofMillis(100);

  /** The node keeps a window of traffic open for a little less than this. */
  static final Duration SHORTEST_TIME = Duration.ofMillis(500);

  private final Cluster cluster;
  private final Target target;
  private final int depth;
  private @Nullable ServerConnection connection;
  private List<DatabaseWalk> pass = List.of();
  private List<DatabaseWalk> lastWholePass = List.of();
  private int steps;

  NodeWatch(Cluster cluster, Target target, int depth) {
    this.cluster = cluster;
    this.target = target;
    this.depth = depth;
  }

  /**
   * Watches for this long. A failure is a line of the report, and the next call starts afresh.
   *
   * @param everyKey first walks all keys, without pausing
   */
  List<Report> watch(Duration time, boolean everyKey) throws InterruptedException {
    try {
      ServerConnection node = connection;
      boolean fresh = node == null;
      if (node == null) {
        node = cluster.open(target.address(), Cluster.TIMEOUT);
        connection = node;
        node.call("CLIENT", "SETNAME", "holdfast-top");
      }
      if (isPassFinished()) {
        beginPass(node);
      }
      while (everyKey && !isPassFinished()) {
        step(node);
      }
      if (fresh || everyKey) {
        node.call("HF.TRAFFIC");
      }
      return observe(node, time);
    } catch (UncheckedIOException | ServerException | RespException e) {
      close();
      String why = String.valueOf(e.getMessage()).replace(target.address() + ": ", "");
      return List.of(Report.problem(target.address() + " is left out: " + why));
    }
  }

  private List<Report> observe(ServerConnection node, Duration time) throws InterruptedException {
    long end = System.nanoTime() + time.toNanos();
    for (long left = time.toNanos(); left > 0; left = end - System.nanoTime()) {
      step(node);
      Thread.sleep(Duration.ofNanos(Math.min(left, BETWEEN_STEPS.toNanos())));
    }
    List<Report> parts = new ArrayList<>(List.of(traffic(node.call("HF.TRAFFIC").asList())));
    if (isPassFinished()) {
      lastWholePass = pass;
    }
    (lastWholePass.isEmpty() ? pass : lastWholePass).forEach(walk -> parts.add(walk.report()));
    return parts;
  }

  private boolean isPassFinished() {
    return pass.stream().allMatch(DatabaseWalk::isFinished);
  }

  private void beginPass(ServerConnection node) {
    if (target.master()) {
      Info info = Info.of(node, "server", "keyspace");
      boolean isProxy = !info.text("proxy_shards").isEmpty();
      pass =
          info.keysByDatabase().entrySet().stream()
              .filter(_ -> !isProxy)
              .map(db -> new DatabaseWalk(target.shard(), db.getKey(), depth, db.getValue()))
              .toList();
    }
  }

  /** The databases take turns. */
  private void step(ServerConnection node) {
    List<DatabaseWalk> open = pass.stream().filter(walk -> !walk.isFinished()).toList();
    if (!open.isEmpty()) {
      open.get(Math.floorMod(steps++, open.size())).step(node);
    }
  }

  private Report traffic(List<Resp> reply) {
    double seconds = Math.max(1, reply.get(0).asLong()) / 1000.0;
    List<Client> clients =
        reply.get(3).asList().stream().map(row -> client(row.asList(), seconds)).toList();
    return new Report(
        hotKeys(reply.get(1), seconds),
        hotKeys(reply.get(2), seconds),
        List.of(),
        List.of(),
        clients,
        0,
        0,
        List.of());
  }

  private List<HotKey> hotKeys(Resp rows, double seconds) {
    return rows.asList().stream()
        .map(Resp::asList)
        .map(
            row ->
                new HotKey(
                    target.shard(),
                    (int) row.get(0).asLong(),
                    Names.key(row),
                    rate(row.get(3), seconds)))
        .toList();
  }

  private Client client(List<Resp> row, double seconds) {
    return new Client(
        target.address().toString(),
        Names.spell(row.get(0).asBytes()),
        Names.spell(row.get(1).asBytes()),
        Names.spell(row.get(2).asBytes()),
        rate(row.get(3), seconds),
        rate(row.get(4), seconds),
        rate(row.get(5), seconds));
  }

  /** To one decimal. */
  private static double rate(Resp amount, double seconds) {
    return Math.round(amount.asLong() / seconds * 10) / 10.0;
  }

  /** A cursor is good only until the node restarts, so the pass goes with the connection. */
  @Override
  public void close() {
    if (connection != null) {
      connection.close();
      connection = null;
    }
    pass = List.of();
    lastWholePass = List.of();
  }
}
