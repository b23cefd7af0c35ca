package io.holdfast.node.client;

import static io.holdfast.node.TestShard.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.HoldfastClient;
import io.holdfast.client.HoldfastException;
import io.holdfast.node.Node;
import io.holdfast.node.TestShard;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A shard that is down costs the Java client bounded memory, and the other shard nothing. */
class ClientOutageTest {
  private static final int THREADS = 10_000;
  private static final int WAVES = 5;
  private static final String KEY_OF_LIVE_SHARD = "bar";
  private static final String KEY_OF_DEAD_SHARD = "foo";

  /** Under the 10 MB that one wave of calls would hold if they were never let go. */
  private static final long SLACK_BYTES = 8 << 20;

  @Test
  @Tag("slow")
  void tenThousandThreadsInASmallHeapKeepFlatMemory(@TempDir Path home) throws Exception {
    try (var cluster = new TestShard(home)) {
      cluster.add("live");
      Node doomed = cluster.addTo("other", "doomed");
      cluster.move("main", "other", 8192, 16_383);
      doomed.close();

      Path log = home.resolve("application.log");
      Process application =
          new ProcessBuilder(
                  Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                  "-Xmx128m",
                  "-XX:+ExitOnOutOfMemoryError",
                  "-XX:TieredStopAtLevel=1",
                  "-cp",
                  System.getProperty("java.class.path"),
                  Application.class.getName(),
                  cluster.sentinelAddress().toString())
              .redirectErrorStream(true)
              .redirectOutput(log.toFile())
              .start();
      try {
        assertThat(application.waitFor(3, TimeUnit.MINUTES)).isTrue();
        assertThat(application.exitValue()).as(Files.readString(log)).isZero();
      } finally {
        application.destroyForcibly();
      }
    }
  }

  /** Runs in the small heap. Takes the sentinel's address. */
  static final class Application {
    private static final String VALUE = "v".repeat(1000);
    private static final AtomicInteger FAILURES = new AtomicInteger();

    private Application() {}

    public static void main(String[] args) {
      HoldfastClient<String> client = Clients.connect(args[0]);
      HoldfastClient<String> hasty = client.withTimeout(Duration.ofSeconds(1));
      for (int i = 0; i < THREADS; i++) {
        Thread.startVirtualThread(() -> keepWriting(hasty, KEY_OF_DEAD_SHARD));
      }
      long[] heap = new long[WAVES];
      long served = 0;
      for (int wave = 0; wave < WAVES; wave++) {
        int failures = FAILURES.get() + THREADS;
        until(() -> FAILURES.get() >= failures);
        for (int i = 0; i < 20; i++) {
          assertThat(client.incr(KEY_OF_LIVE_SHARD)).isEqualTo(++served);
        }
        System.gc();
        heap[wave] = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
      }
      // A call that has just timed out lingers for a moment, so single readings can be high.
      assertThat(Math.min(heap[WAVES - 2], heap[WAVES - 1]))
          .as("heap after each wave: %s", Arrays.toString(heap))
          .isLessThan(Math.max(heap[0], heap[1]) + SLACK_BYTES);
    }

    private static void keepWriting(HoldfastClient<String> client, String key) {
      while (true) {
        try {
          client.set(key, VALUE);
        } catch (HoldfastException e) {
          FAILURES.incrementAndGet();
        }
      }
    }
  }
}
