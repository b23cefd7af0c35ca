package io.holdfast.benchmarks.peers;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.admin.Info;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.SlotRange;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Moves a third of 1 GB from one shard to another while 50,000 writes a second hit the moving
 * slots, in Holdfast and in Valkey's atomic migration: there and back. The first move is also the
 * first run of that code in Holdfast's JVMs. Run it from the project's root. An argument gives
 * another size of value than 256 bytes.
 */
public final class Migration {
  private static final int DATA_BYTES = 1 << 30;
  private static final int KEY_BYTES = 16;
  private static final int WRITES_PER_SECOND = 50_000;
  private static final Duration WARM_UP = Duration.ofSeconds(1);
  private static final int MOVES = 2;
  private static final SlotRange THIRD = new SlotRange(0, Slots.COUNT / 3);

  private record Trial(double seconds, SteadyWriter.Result writes) {
    @Override
    public String toString() {
      return "%.2f s; %,.0f writes/s, longest wait %d ms"
          .formatted(seconds, writes.perSecond(), writes.longestWait().toMillis());
    }
  }

  private final int valueBytes;
  private final int keys;
  private final List<byte[]> movingKeys;

  private Migration(int valueBytes) {
    this.valueBytes = valueBytes;
    keys = DATA_BYTES / (KEY_BYTES + valueBytes);
    movingKeys =
        IntStream.range(0, keys)
            .mapToObj(
                n ->
                    ("key:" + Long.toString(1_000_000_000_000L + n).substring(1))
                        .getBytes(StandardCharsets.US_ASCII))
            .filter(key -> Slots.of(key) <= THIRD.last())
            .toList();
  }

  public static void main(String[] args) throws IOException, InterruptedException {
    Migration migration = new Migration(args.length == 0 ? 256 : Integer.parseInt(args[0]));
    List<Trial> ours = migration.measure(new TwoShards.Holdfast());
    List<Trial> theirs = migration.measure(new TwoShards.Valkey());
    System.out.printf(
        "| Moving %,d keys | Holdfast | Valkey | Ratio |%n|---|---|---|---|%n",
        migration.movingKeys.size());
    for (int i = 0; i < MOVES; i++) {
      System.out.printf(
          "| Move %d | %s | %s | %.2f× |%n",
          i + 1, ours.get(i), theirs.get(i), theirs.get(i).seconds() / ours.get(i).seconds());
    }
  }

  private List<Trial> measure(TwoShards cluster) throws IOException, InterruptedException {
    try (cluster) {
      cluster.start();
      cluster.masters.getFirst().fill("SET key:{n} {value}", valueBytes, 0, keys);
      List<Trial> trials = new ArrayList<>();
      for (int move = 1; move <= MOVES; move++) {
        if (move > 1) {
          awaitCleanUp(cluster.connection(move % 2));
        }
        trials.add(move(cluster, move % 2));
        System.err.println(cluster.getClass().getSimpleName() + ": " + trials.getLast());
      }
      return trials;
    }
  }

  private Trial move(TwoShards cluster, int target) throws IOException, InterruptedException {
    Trial trial;
    try (SteadyWriter writer =
        new SteadyWriter(cluster, 1 - target, movingKeys, valueBytes, WRITES_PER_SECOND)) {
      Thread.sleep(WARM_UP);
      long start = System.nanoTime();
      cluster.startMove(target, THIRD);
      TwoShards.await(() -> cluster.owns(target, THIRD.first()));
      double seconds = (System.nanoTime() - start) / 1e9;
      writer.switchTo(target);
      Thread.sleep(100);
      trial = new Trial(seconds, writer.finish());
    }
    long held = Info.of(cluster.connection(target)).keys();
    if (held != (target == 0 ? keys : movingKeys.size())) {
      throw new IllegalStateException("the target holds " + held + " keys after the move");
    }

    return trial;
  }

  /** Both products delete the source's copy after the move, which is not timed. */
  private static void awaitCleanUp(ServerConnection source) throws InterruptedException {
    long before;
    long used = Info.of(source).number("used_memory");
    do {
      before = used;
      Thread.sleep(700);
      used = Info.of(source).number("used_memory");
    } while (used < before - (1 << 20));
  }
}
