package io.holdfast.chaos.load;

import static io.holdfast.chaos.rig.LocalCluster.CREDENTIALS;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import io.holdfast.client.HoldfastClient;
import io.holdfast.client.HoldfastException;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;

/**
 * Reads rising counters through a near cache, and counts each read that is below what had been
 * acknowledged before it began. The accounts are in a mapped file, so it may be in another process.
 */
final class NearReader {
  static final List<String> KEYS = List.of(Workload.STAYING + "near", Workload.MOVING + "near");
  static final Duration PAUSE = Duration.ofMillis(4);

  /** The file's numbers. One for each of the keys follows them. */
  enum Count {
    READS,
    STALE,
    HITS_HERE,
    HITS_THERE
  }

  private static final VarHandle LONG = JAVA_LONG.arrayElementVarHandle();

  private final MemorySegment accounts;

  NearReader(Path file) throws IOException {
    try (FileChannel channel = FileChannel.open(file, READ, WRITE)) {
      long bytes = (long) Long.BYTES * (Count.values().length + KEYS.size());
      accounts = channel.map(FileChannel.MapMode.READ_WRITE, 0, bytes, Arena.ofAuto());
    }
  }

  /** Takes the file and the sentinels, and reads until it is killed. */
  public static void main(String[] args) throws IOException, InterruptedException {
    NearReader reader = new NearReader(Path.of(args[0]));
    HoldfastClient<String> near = nearCacheOf(connect(args[1]));
    for (; ; Thread.sleep(PAUSE)) {
      reader.readEach(near, Count.HITS_THERE);
    }
  }

  static HoldfastClient<String> connect(String sentinels) {
    return HoldfastClient.builder(sentinels)
        .password(CREDENTIALS.password())
        .timeout(Duration.ofSeconds(30))
        .connect();
  }

  /** A miss gives up soon, so that one shard's trouble leaves the other's key under watch. */
  static HoldfastClient<String> nearCacheOf(HoldfastClient<String> client) {
    return client.withNearCache(1 << 20).withTimeout(Duration.ofMillis(100));
  }

  void readEach(HoldfastClient<String> near, Count hits) {
    for (String key : KEYS) {
      try {
        check(key, near::get);
      } catch (HoldfastException _) {
        // It showed nothing.
      }
    }
    LONG.setVolatile(accounts, 0L, (long) hits.ordinal(), near.nearCacheStats().hits());
  }

  void check(String key, UnaryOperator<String> get) {
    long least = (long) LONG.getVolatile(accounts, 0L, placeOf(key));
    String value = get.apply(key);
    add(Count.READS);
    if ((value == null ? 0 : Long.parseLong(value)) < least) {
      add(Count.STALE);
    }
  }

  void acknowledged(String key, long value) {
    LONG.setVolatile(accounts, 0L, placeOf(key), value);
  }

  long count(Count which) {
    return (long) LONG.getVolatile(accounts, 0L, (long) which.ordinal());
  }

  private void add(Count which) {
    long _ = (long) LONG.getAndAdd(accounts, 0L, (long) which.ordinal(), 1L);
  }

  private static long placeOf(String key) {
    return Count.values().length + (long) KEYS.indexOf(key);
  }
}
