package io.holdfast.benchmarks.peers;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.admin.Deadline;
import io.holdfast.ops.admin.Info;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.sentinel.commands.OperatorProof;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Two masters with no replicas, the first of which starts with every slot. */
abstract class TwoShards implements AutoCloseable {
  static final Duration POLL = Duration.ofMillis(10);

  private static final String MAX_MEMORY = "4gb";

  final List<Server> masters = new ArrayList<>();
  private final List<Address> addresses = new ArrayList<>();
  private final List<ServerConnection> connections = new ArrayList<>();

  abstract void start() throws IOException, InterruptedException;

  /** Starts to move slots from the other master to this one. */
  abstract void startMove(int target, SlotRange slots);

  /** Where the master speaks Redis Cluster. */
  Address address(int master) {
    return addresses.get(master);
  }

  /** To that address. */
  ServerConnection connection(int master) {
    return connections.get(master);
  }

  void reachAt(int port) {
    addresses.add(new Address(Server.HOST, port));
    connections.add(ServerConnection.open(Server.HOST, port));
  }

  static Server startServer(String product, Object... flags)
      throws IOException, InterruptedException {
    return Server.unpinned(
        (dir, port) -> with(Server.respServer(product, MAX_MEMORY, dir, port), flags));
  }

  static Server startSentinel() throws IOException, InterruptedException {
    return Server.unpinned(
        (dir, port) ->
            with(
                List.of("./holdfast", "sentinel", "--log-level", "error"),
                "--dir",
                dir,
                "--port",
                port,
                "--raft-port",
                Server.freePort(),
                "--sentinels",
                new Address(Server.HOST, port)));
  }

  static boolean isMaster(Server server) {
    return Info.of(server.connection(), "replication").text("role").equals("master");
  }

  static List<String> with(List<String> words, Object... more) {
    return Stream.concat(words.stream(), Arrays.stream(more).map(String::valueOf)).toList();
  }

  static void await(BooleanSupplier condition) throws InterruptedException {
    Deadline deadline = Deadline.after(Duration.ofMinutes(2));
    while (!condition.getAsBoolean()) {
      if (deadline.hasPassed()) {
        throw new IllegalStateException("the cluster has not got there in two minutes");
      }
      Thread.sleep(POLL);
    }
  }

  @Override
  public void close() throws IOException {
    connections.forEach(ServerConnection::close);
    for (Server master : masters) {
      master.close();
    }
  }

  static final class Holdfast extends TwoShards {
    private @Nullable Server sentinel;

    @Override
    void start() throws IOException, InterruptedException {
      sentinel = startSentinel();
      Address group = sentinel.address();
      for (int shard = 0; shard < 2; shard++) {
        int port = Server.freePort();
        Server master =
            startServer("holdfast", "--sentinels", group, "--shard", shard, "--cluster-port", port);
        masters.add(master);
        await(() -> isMaster(master));
        reachAt(port);
      }
      OperatorProof.present(sentinel.connection(), Credentials.NONE);
    }

    @Override
    void startMove(int target, SlotRange slots) {
      Objects.requireNonNull(sentinel)
          .connection()
          .call("HOLDFAST", "MOVE", 1 - target, target, slots.first(), slots.last());
    }

    @Override
    public void close() throws IOException {
      super.close();
      if (sentinel != null) {
        sentinel.close();
      }
    }
  }

  static final class Valkey extends TwoShards {
    @Override
    void start() throws IOException, InterruptedException {
      int busPort = 0;
      for (int master = 0; master < 2; master++) {
        busPort = Server.freePort();
        masters.add(startServer("valkey", "--cluster-enabled", "yes", "--cluster-port", busPort));
        reachAt(masters.getLast().address().port());
      }
      connection(0).call("CLUSTER", "ADDSLOTSRANGE", 0, Slots.COUNT - 1);
      connection(0).call("CLUSTER", "MEET", Server.HOST, address(1).port(), busPort);
      await(() -> isUp(0) && isUp(1));
    }

    @Override
    void startMove(int target, SlotRange slots) {
      String id = connection(target).call("CLUSTER", "MYID").asText();
      connection(1 - target)
          .call("CLUSTER", "MIGRATESLOTS", "SLOTSRANGE", slots.first(), slots.last(), "NODE", id);
    }

    private boolean isUp(int master) {
      return connection(master).call("CLUSTER", "INFO").asText().contains("cluster_state:ok");
    }
  }
}
