package io.holdfast.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CacheAsideTest extends Fixture {
  private static final Duration TTL = Duration.ofMinutes(1);

  private final FakeNode node = open(new FakeNode(new FakeNode.Data()));
  private final HoldfastClient<String> client = connect(node);

  @Test
  void aThousandCallersOfFourClientsCauseOneLoad() throws Exception {
    List<HoldfastClient<String>> clients = Stream.generate(() -> connect(node)).limit(4).toList();
    AtomicInteger loads = new AtomicInteger();
    var callers =
        inThreads(
            1000,
            i ->
                clients
                    .get(i % 4)
                    .getOrLoad(
                        "k",
                        TTL,
                        key -> {
                          until(() -> node.count("GET") >= 1000 && node.count("HF.RENEW") > 0);
                          return key + loads.incrementAndGet();
                        }));
    assertThat(results(callers)).containsOnly("k1");
  }

  @Test
  void aValueLoadedBeforeAnInvalidationIsNeitherStoredNorShared() throws Exception {
    CompletableFuture<String> slowLoad = new CompletableFuture<>();
    Future<String> early = pool.submit(() -> client.getOrLoad("k", TTL, key -> slowLoad.join()));
    until(() -> node.count("HF.LEASE") == 1);
    client.del("k");
    Future<String> late = pool.submit(() -> client.getOrLoad("k", TTL, key -> "new"));
    until(() -> node.count("GET") == 2);
    slowLoad.complete("old");
    assertThat(early.get()).isEqualTo("old");
    assertThat(late.get()).isEqualTo("new");
    assertThat(client.get("k")).isEqualTo("new");
  }

  @Test
  void aLoaderThatFailsGivesUpItsLease() {
    assertThatThrownBy(() -> client.getOrLoad("k", TTL, key -> null))
        .hasMessageContaining("the loader returned null");
    assertThat(client.withTimeout(Duration.ofSeconds(2)).getOrLoad("k", TTL, key -> "v"))
        .isEqualTo("v");
  }

  @Test
  void aLoaderThatDiedIsReplacedWhenItsLeaseRunsOut() {
    client.call("HF.LEASE", "k", 1000);
    assertThatThrownBy(
            () -> client.withTimeout(Duration.ofMillis(50)).getOrLoad("k", TTL, k -> "early"))
        .isInstanceOf(HoldfastException.class);
    assertThat(client.getOrLoad("k", TTL, key -> "v")).isEqualTo("v");
  }

  @Test
  void asynchronousCallersShareOneLoadAndAFailureReachesOnlyItsOwnCaller() {
    CompletableFuture<String> first = new CompletableFuture<>();
    CompletableFuture<String> failing = client.getOrLoadAsync("k", TTL, key -> first);
    until(() -> node.count("HF.LEASE") == 1);
    AtomicInteger loads = new AtomicInteger();
    List<CompletableFuture<String>> waiting =
        Stream.generate(
                () ->
                    client.getOrLoadAsync(
                        "k",
                        TTL,
                        key -> CompletableFuture.completedFuture(key + loads.incrementAndGet())))
            .limit(100)
            .toList();
    first.completeExceptionally(new IllegalStateException("no database"));
    assertThatThrownBy(failing::join).hasRootCauseMessage("no database");
    assertThat(waiting).map(CompletableFuture::join).containsOnly("k1");
  }

  @Test
  void theLoaderRunsOnTheCallersThread() {
    assertThat(client.getOrLoad("k", TTL, key -> Thread.currentThread().toString()))
        .isEqualTo(Thread.currentThread().toString());
  }
}
