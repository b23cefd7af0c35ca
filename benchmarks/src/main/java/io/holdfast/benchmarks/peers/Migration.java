package io.holdfast.benchmarks.peers;

import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/**
 * Moves a third of 1 GB from one shard to another while 50,000 writes a second hit the moving
 * slots, in Holdfast and in Valkey's atomic migration: there and back. The first move is also the
 * first run of that code in Holdfast's JVMs.
 *
 * <p>Both are driven alike, through the Redis Cluster protocol. A move lasts from the request until
 * the target answers for a moved key. Afterwards each master must hold as many keys as it should,
 * and the target the last write to every key.
 *
 * <p>Run it from the project's root. An argument gives another size of value than 256 bytes.
 */
public final class Migration {
  private static final int MOVES = 2;
  private static final SlotRange THIRD = new SlotRange(0, Slots.COUNT / 3);

  /** For the writes that the switch delayed to be answered. */
  private static final Duration AFTERMATH = Duration.ofMillis(200);

  /** A move, the wait of the writes that met its pause, and the longest of any in its course. */
  record Trial(double seconds, long pauseMillis, long longestWaitMillis) {
    @Override
    public String toString() {
      return "%.2f s; pause %d ms, longest wait %d ms"
          .formatted(seconds, pauseMillis, longestWaitMillis);
    }
  }

  private final DataSet data;
  private final int[] moving;

  Migration(int valueBytes) {
    data = new DataSet(valueBytes);
    moving = data.keys().filter(key -> Slots.of(DataSet.key(key)) <= THIRD.last()).toArray();
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    Migration migration = new Migration(args.length == 0 ? 256 : Integer.parseInt(args[0]));
    List<Trial> ours = migration.measure(new TwoShards.Holdfast());
    List<Trial> theirs = migration.measure(new TwoShards.Valkey());
    System.out.printf(
        "| Moving %,d keys | Holdfast | Valkey | Ratio |%n|---|---|---|---|%n",
        migration.moving.length);
    for (int i = 0; i < MOVES; i++) {
      System.out.printf(
          "| Move %d | %s | %s | %.2f× |%n",
          i + 1, ours.get(i), theirs.get(i), theirs.get(i).seconds() / ours.get(i).seconds());
    }
  }

  List<Trial> measure(TwoShards cluster) throws IOException, InterruptedException {
    try (cluster) {
      cluster.start();
      data.fill(cluster.masters.getFirst());
      List<Trial> trials = new ArrayList<>();
      for (int move = 1; move <= MOVES; move++) {
        int target = move % 2;
        trials.add(move(cluster, target));
        System.err.println(cluster.getClass().getSimpleName() + ": " + trials.getLast());
        check(cluster, target);
      }
      return trials;
    }
  }

  private Trial move(TwoShards cluster, int target) throws InterruptedException {
    byte[] key = DataSet.key(moving[0]);
    ServerConnection asked = cluster.connection(target);
    try (SteadyWriter writer =
        new SteadyWriter(
            List.of(cluster.address(1 - target), cluster.address(target)), data, moving)) {
      writer.takeLatency();
      long start = System.nanoTime();
      cluster.startMove(target, THIRD);
      TwoShards.await(() -> !(asked.tryCall("GET", key) instanceof Resp.Err));
      double seconds = (System.nanoTime() - start) / 1e9;
      TwoShards.await(() -> writer.redirection().isPositive());
      Thread.sleep(AFTERMATH);
      return new Trial(
          seconds, writer.redirection().toMillis(), writer.takeLatency().getMaxValue() / 1000);
    }
  }

  private void check(TwoShards cluster, int target) throws InterruptedException {
    data.check(cluster.connection(target), moving);
    long second = target == 1 ? moving.length : 0;
    TwoShards.await(() -> keys(cluster, 0) == data.size() - second && keys(cluster, 1) == second);
  }

  private static long keys(TwoShards cluster, int master) {
    return cluster.connection(master).call("DBSIZE").asLong();
  }
}
