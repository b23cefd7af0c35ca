package io.holdfast.node.client;

import static io.holdfast.node.TestShard.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.HoldfastClient;
import io.holdfast.node.TestShard;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/**
 * {@code getOrLoad} on a real shard's leases. Clients share nothing, as if in separate processes.
 */
@Timeout(120)
class ClientCacheAsideTest {
  private static final Duration TTL = Duration.ofMinutes(10);
  private static final ExecutorService THREADS = Executors.newVirtualThreadPerTaskExecutor();

  private static TestShard cluster;
  private static List<HoldfastClient<String>> clients = List.of();

  private final CompletableFuture<String> slowResult = new CompletableFuture<>();

  @BeforeAll
  static void start(@TempDir Path home) throws Exception {
    cluster = new TestShard(home);
    cluster.add("first");
    cluster.add("second");
    clients = Stream.generate(() -> Clients.connect(cluster)).limit(8).toList();
  }

  @AfterAll
  static void stop() throws Exception {
    clients.forEach(HoldfastClient::close);
    cluster.close();
  }

  @Test
  void aThousandCallersOfEightClientsCauseOneLoad() throws Exception {
    var arrived = new AtomicInteger();
    var loads = new AtomicInteger();
    List<Future<String>> callers =
        IntStream.range(0, 1000)
            .mapToObj(
                n ->
                    THREADS.submit(
                        () -> {
                          arrived.incrementAndGet();
                          return clients
                              .get(n % clients.size())
                              .getOrLoad(
                                  "hot", TTL, _ -> loads.incrementAndGet() + slowResult.join());
                        }))
            .toList();
    until(() -> arrived.get() == callers.size() && loads.get() > 0);
    Thread.sleep(3500); // Longer than a lease, which must therefore be renewed.
    slowResult.complete(" load");
    for (Future<String> caller : callers) {
      assertThat(caller.get()).isEqualTo("1 load");
    }
    assertThat(loads).hasValue(1);
  }

  @Test
  void aLoaderThatDiesIsReplaced() {
    try (var doomed = Clients.connect(cluster)) {
      var _ = startSlowLoad(doomed, "orphan");
    }
    assertThat(clients.get(0).getOrLoad("orphan", TTL, _ -> "heir")).isEqualTo("heir");
    assertThat(clients.get(1).get("orphan")).isEqualTo("heir");
    slowResult.complete("too late");
  }

  @Test
  void aValueLoadedBeforeAnInvalidationIsNotStored() throws Exception {
    Future<String> early = startSlowLoad(clients.get(0), "changed");
    clients.get(1).del("changed");
    slowResult.complete("old");
    assertThat(early.get()).isEqualTo("old");
    assertThat(clients.get(1).get("changed")).isNull();
  }

  @Test
  void norDoesItTakeTheLeaseThatANewMasterGaveOut() throws Exception {
    Future<String> early = startSlowLoad(clients.get(0), "moved");
    clients.get(1).del("moved");
    Clients.failOver(cluster, clients.get(1));
    String fresh =
        clients
            .get(1)
            .getOrLoad(
                "moved",
                TTL,
                _ -> {
                  slowResult.complete("old");
                  until(early::isDone);
                  return "new";
                });
    assertThat(fresh).isEqualTo("new");
    assertThat(clients.get(2).get("moved")).isEqualTo("new");
  }

  /** Returns once the client holds the key's lease and is in its loader. */
  private Future<String> startSlowLoad(HoldfastClient<String> client, String key) {
    var loading = new CompletableFuture<String>();
    Future<String> result =
        THREADS.submit(
            () ->
                client.getOrLoad(
                    key,
                    TTL,
                    _ -> {
                      loading.complete(key);
                      return slowResult.join();
                    }));
    until(loading::isDone);
    return result;
  }
}
