package io.holdfast.node.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.HoldfastClient;
import io.holdfast.node.TestShard;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The Java client's writes, plain and in transactions, while their slot changes hands. */
class ClientMovesTest {
  private static final int THREADS = 64;
  private static final String KEY = "foo"; // In slot 12182.

  private final CountDownLatch started = new CountDownLatch(THREADS);
  private volatile boolean over;

  @Test
  void countsEveryIncrementThroughAHandoverAndSlotMoves(@TempDir Path home) throws Exception {
    try (var cluster = new TestShard(home)) {
      cluster.add("first");
      cluster.add("second");
      cluster.addTo("other", "third");
      try (var client = Clients.connect(cluster);
          var threads = Executors.newFixedThreadPool(THREADS)) {
        List<Future<Long>> callers =
            IntStream.range(0, THREADS)
                .mapToObj(n -> threads.submit(() -> increment(client, n % 16 == 0)))
                .toList();
        try {
          TestShard.until(() -> started.getCount() == 0);
          Clients.failOver(cluster, client);
          client.get(KEY); // A move needs a master that serves.
          cluster.move("main", "other", 8192, 16_383);
          cluster.move("other", "main", 12_000, 13_000);
        } finally {
          over = true;
        }
        long calls = 0;
        for (Future<Long> caller : callers) {
          calls += caller.get();
        }
        assertThat(client.get(KEY)).isEqualTo(Long.toString(calls));

        client.set("bar", "in slot 5061");
        client.set("a", "in slot 15495");
        assertThat(client.keys("*")).containsExactlyInAnyOrder(KEY, "bar", "a");
        assertThat(client.dbsize()).isEqualTo(3);
        client.flushdb();
        assertThat(client.exists(List.of(KEY, "bar", "a"))).isZero();
      }
    }
  }

  private long increment(HoldfastClient<String> client, boolean inTransactions) {
    client.incr(KEY);
    started.countDown();
    long calls = 1;
    for (; !over; calls++) {
      if (inTransactions) {
        var transaction = client.transaction();
        var _ = transaction.incr(KEY);
        assertThat(transaction.execute()).isTrue();
      } else {
        client.incr(KEY);
      }
    }
    return calls;
  }
}
