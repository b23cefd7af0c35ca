package io.holdfast.benchmarks.client;

import io.holdfast.benchmarks.measure.Zipf;
import io.holdfast.protocol.Address;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One client, in a JVM of its own, whose threads read the keys that another process writes. */
final class SkewedReads {
  static final int THREADS = 8;
  static final double SKEW = 0.99;

  /** Readers wait while the writer owes this many, so that writes stay at their share. */
  static final int MOST_OWED = 256;

  private final Function<String, @Nullable String> get;
  private final Scoreboard board;
  private final String[] keys;
  private final int[] draws =
      IntStream.generate(Zipf.ranks(Scoreboard.KEYS, SKEW)).limit(1 << 20).toArray();
  private volatile boolean over;

  private SkewedReads(CachingClient client, Address server, Scoreboard board) {
    this.get = client.open(server, THREADS);
    this.board = board;
    this.keys =
        IntStream.range(0, Scoreboard.KEYS)
            .mapToObj(n -> Scoreboard.key(client, n))
            .toArray(String[]::new);
  }

  /** Takes the address, the client and the board. Runs for each input line's milliseconds. */
  public static void main(String[] args) throws IOException, InterruptedException {
    var reads =
        new SkewedReads(
            CachingClient.valueOf(args[1]),
            Address.parse(args[0]),
            new Scoreboard(Path.of(args[2])));
    Thread.setDefaultUncaughtExceptionHandler(
        (_, failure) -> {
          System.err.println("the trial failed: " + failure);
          System.exit(1);
        });
    for (String line = IO.readln(); line != null; line = IO.readln()) {
      IO.println(reads.run(Long.parseLong(line)));
    }
    System.exit(0);
  }

  /** Returns the reads and writes a second. */
  private long run(long millis) throws InterruptedException {
    over = false;
    long start = System.nanoTime();
    long before = board.reads() + board.writes();
    List<Thread> threads =
        IntStream.range(0, THREADS)
            .mapToObj(
                i ->
                    Thread.ofPlatform()
                        .start(() -> read(before + (long) i * draws.length / THREADS)))
            .toList();
    Thread.sleep(millis);
    over = true;
    for (Thread thread : threads) {
      thread.join();
    }
    return Math.round(
        (board.reads() + board.writes() - before) * 1e9 / (System.nanoTime() - start));
  }

  private void read(long first) {
    for (int at = (int) first; !over; ) {
      if (board.writesOwed() > MOST_OWED) {
        LockSupport.parkNanos(100_000);
        continue;
      }
      int stale = 0;
      for (int i = 0; i < Scoreboard.READS_PER_WRITE; i++) {
        int key = draws[at++ & (draws.length - 1)];
        long least = board.acknowledged(key);
        stale += Scoreboard.versionOf(Objects.requireNonNull(get.apply(keys[key]))) < least ? 1 : 0;
      }
      board.countReads(Scoreboard.READS_PER_WRITE, stale);
    }
  }
}
