package io.holdfast.benchmarks.peers;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.admin.Deadline;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.sentinel.OperatorProof;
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
  private static final String MAX_MEMORY = "4gb";

  final List<Server> masters = new ArrayList<>();

  abstract void start() throws IOException, InterruptedException;

  /** Starts to move slots from the other master to this one. */
  abstract void startMove(int target, SlotRange slots);

  /** Whether the master knows that it has this slot. */
  abstract boolean owns(int master, int slot);

  ServerConnection connection(int master) {
    return masters.get(master).connection();
  }

  void startMaster(String product, Object... flags) throws IOException, InterruptedException {
    masters.add(
        Server.unpinned(
            (dir, port) -> with(Server.respServer(product, MAX_MEMORY, dir, port), flags)));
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
      Thread.sleep(5);
    }
  }

  @Override
  public void close() throws IOException {
    for (Server master : masters) {
      master.close();
    }
  }

  static final class Holdfast extends TwoShards {
    private @Nullable Server sentinel;

    @Override
    void start() throws IOException, InterruptedException {
      sentinel =
          Server.unpinned(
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
      for (int master = 0; master < 2; master++) {
        startMaster("holdfast", "--sentinels", sentinel.address(), "--shard", master);
        int started = master;
        await(() -> !slots(started).isEmpty() || map(started).shards().size() == 2);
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
    boolean owns(int master, int slot) {
      return SlotRange.toBits(slots(master)).get(slot);
    }

    private List<SlotRange> slots(int master) {
      return map(master).shard(String.valueOf(master)).map(Shard::slots).orElse(List.of());
    }

    private ClusterMap map(int master) {
      return Json.read(
          connection(master).call("HF.CLUSTER").asList().getFirst().asBytes(), ClusterMap.class);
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
        startMaster("valkey", "--cluster-enabled", "yes", "--cluster-port", busPort);
      }
      Address second = masters.getLast().address();
      connection(0).call("CLUSTER", "ADDSLOTSRANGE", 0, Slots.COUNT - 1);
      connection(0).call("CLUSTER", "MEET", second.host(), second.port(), busPort);
      for (Server master : masters) {
        await(
            () ->
                master.connection().call("CLUSTER", "INFO").asText().contains("cluster_state:ok"));
      }
    }

    @Override
    void startMove(int target, SlotRange slots) {
      connection(1 - target)
          .call(
              "CLUSTER",
              "MIGRATESLOTS",
              "SLOTSRANGE",
              slots.first(),
              slots.last(),
              "NODE",
              id(target));
    }

    @Override
    boolean owns(int master, int slot) {
      return connection(master).call("CLUSTER", "SLOTS").asList().stream()
          .map(Resp::asList)
          .anyMatch(
              range ->
                  range.get(0).asLong() <= slot
                      && slot <= range.get(1).asLong()
                      && range.get(2).asList().get(1).asLong()
                          == masters.get(master).address().port());
    }

    private String id(int master) {
      return connection(master).call("CLUSTER", "MYID").asText();
    }
  }
}
