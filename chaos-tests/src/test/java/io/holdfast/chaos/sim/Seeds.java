package io.holdfast.chaos.sim;

import io.holdfast.protocol.cluster.Durability;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/** Chooses the seeds to run: {@code -Dsim.seed=N} replays one, and prints its whole trace. */
final class Seeds {
  private static final Long REPLAY = Long.getLong("sim.seed");

  private Seeds() {}

  static void play(long count, Consumer<Cluster> script) {
    if (REPLAY == null) {
      LongStream.range(0, count).parallel().forEach(seed -> Cluster.play(seed, script));
      return;
    }
    Cluster.play(
        REPLAY,
        cluster -> {
          try {
            script.accept(cluster);
          } finally {
            cluster.time.trace().forEach(System.out::println);
          }
        });
  }

  /** Tells a story about a master with two replicas, under several timings. All must end well. */
  static void story(Consumer<Cluster> plot) {
    story(2, plot);
  }

  static void story(int replicas, Consumer<Cluster> plot) {
    story(Durability.LOG, replicas, plot);
  }

  static void story(Durability level, int replicas, Consumer<Cluster> plot) {
    play(
        Long.getLong("sim.tellings", 10),
        cluster -> {
          cluster.durability = level;
          cluster.start(replicas);
          plot.accept(cluster);
          cluster.repairEverything();
          cluster.awaitHealth();
        });
  }
}
