package io.holdfast.chaos.faults;

import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.rig.Debugger;
import io.holdfast.client.ServerConnection;
import io.holdfast.node.store.StringLoader;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

/** A replica that starts from nothing, beside a master that holds hundreds of megabytes. */
@Tag("slow")
class FullSyncTest extends Scenario {
  private static final String VALUE = "v".repeat(1000);
  private static final String GAVE_UP = "it has stopped reading while writers wait for it";
  private static final int BATCH = 500;
  private static final Duration OFTEN = Duration.ofMillis(20);

  @Test
  void theMasterDiesDuringIt() throws Exception {
    Address master = bed.master();
    Address blank = bed.replicas().getFirst();
    Address heir = bed.replicas().getLast();
    bed.kill(blank);
    fill(master, 150_000);
    patiently().until(() -> shard().inSync().size() == 2);

    try (var _ = stallInFullSync(blank)) {
      bed.kill(master);
    }

    bed.load().awaitSuccessorTo(master);
    assertThat(bed.master()).isEqualTo(heir);
    assertThat(call(heir, "EXISTS", "key:0", "key:149999").asLong()).isEqualTo(2);
  }

  @Test
  void aReplicaThatStallsIsWaitedForButOneThatFreezesIsNot() throws Exception {
    Address master = bed.master();
    Address blank = bed.replicas().getFirst();
    bed.kill(blank);
    fill(master, 150_000);

    int logged;
    try (var _ = stallInFullSync(blank)) {
      logged = cluster.server(master).output().length();
      var overwrite =
          CompletableFuture.runAsync(() -> fill(master, 30_000), Thread.ofPlatform()::start);
      Thread.sleep(Duration.ofMillis(2500));
      assertThat(cluster.server(master).output().substring(logged)).doesNotContain(GAVE_UP);

      bed.freeze(blank);
      overwrite.get();
      cluster.server(blank).revive();
    }

    assertThat(cluster.server(master).output().substring(logged)).contains(GAVE_UP);
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void itEndsWhileKeysChangeAndTheMastersMemoryGrowsByUnderATenth() throws Exception {
    Address master = bed.master();
    Address blank = bed.replicas().getFirst();
    bed.finishLoad().assertSafe(); // Its keys would be evicted.
    bed.kill(blank);
    fill(master, 300_000);
    var done = new AtomicBoolean();
    var churn = CompletableFuture.runAsync(() -> churn(master, done), Thread.ofPlatform()::start);
    try {
      patiently().until(() -> info(master).number("expired_keys") > 10_000);
      long syncs = info(master).number("sync_full");
      long before = info(master).number("used_memory_rss");

      bed.restartEmpty(blank);
      long peak = peakMemoryUntilSynced(master, blank);

      System.out.printf("The master's resident memory went from %,d to %,d bytes%n", before, peak);
      assertThat(peak).isLessThan(before + before / 10);
      assertThat(info(master).number("sync_full")).isEqualTo(syncs + 1);
      assertThat(info(master).number("evicted_keys")).isPositive();
    } finally {
      done.set(true);
      churn.get();
    }
  }

  private long peakMemoryUntilSynced(Address master, Address replica) {
    var peak = new AtomicLong();
    patiently()
        .pollInterval(OFTEN)
        .until(
            () -> {
              peak.accumulateAndGet(info(master).number("used_memory_rss"), Math::max);
              return info(replica).text("master_link_status").equals("up");
            });
    return peak.get();
  }

  /** Starts the replica empty, and stops its data thread when it has some of the keys. */
  private AutoCloseable stallInFullSync(Address replica) throws InterruptedException {
    bed.wipe(replica);
    return Debugger.runUntil(cluster.server(replica), StringLoader.class, "load", 10);
  }

  private void fill(Address master, int keys) {
    try (ServerConnection connection = cluster.open(master)) {
      for (int from = 0; from < keys; from += BATCH) {
        write(connection, from, i -> List.of("SET", "key:" + i, VALUE));
      }
    }
  }

  /** Overwrites, adds and expires keys as fast as one client can. */
  private void churn(Address master, AtomicBoolean done) {
    var random = new Random(1);
    try (ServerConnection connection = cluster.open(master)) {
      while (!done.get()) {
        write(
            connection,
            0,
            i ->
                i % 4 == 0
                    ? List.of("SET", "brief:" + random.nextInt(), "v", "PX", 100)
                    : List.of("SET", "key:" + random.nextInt(400_000), VALUE + i));
      }
    }
  }

  private static void write(ServerConnection connection, int from, IntFunction<List<?>> command) {
    assertThat(connection.pipeline(IntStream.range(from, from + BATCH).mapToObj(command).toList()))
        .containsOnly(Resp.Simple.OK);
  }
}
