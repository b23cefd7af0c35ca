package io.holdfast.node.client;

import static io.holdfast.node.TestShard.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.FencedLock;
import io.holdfast.client.HoldfastClient;
import io.holdfast.client.HoldfastException;
import io.holdfast.node.TestNode;
import io.holdfast.node.TestShard;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Locks and bulk loads, on real leases. Clients share nothing, as if in separate processes. */
@Timeout(120)
class ClientLeasesTest {
  private static final Duration LONG = Duration.ofMinutes(10);

  @RegisterExtension final TestNode node = new TestNode();

  private HoldfastClient<String> connect() {
    return Clients.connect("127.0.0.1:" + node.port());
  }

  @Test
  void aLockStaysExclusiveAndItsTokensRiseThroughAFailover(@TempDir Path home) throws Exception {
    try (var cluster = new TestShard(home)) {
      cluster.add("first");
      cluster.add("second");
      try (var one = Clients.connect(cluster);
          var two = Clients.connect(cluster)) {
        FencedLock first = one.lock("lock", LONG);
        Clients.failOver(cluster, two);
        assertThat(two.tryLock("lock", LONG)).isNull();
        assertThat(first.isHeld()).isTrue();
        first.close();
        assertThat(first.isHeld()).isFalse();
        try (FencedLock second = two.tryLock("lock", LONG)) {
          assertThat(second.token()).isGreaterThan(first.token());
        }
      }
    }
  }

  @Test
  void aHolderThatLostItsLockLearnsOfItAndCannotReleaseAnothers() {
    try (var one = connect();
        var two = connect()) {
      FencedLock lost = one.lock("lock", Duration.ofSeconds(1));
      two.del("lock");
      try (FencedLock next = two.lock("lock", LONG)) {
        until(() -> !lost.isHeld());
        lost.close();
        assertThat(next.token()).isGreaterThan(lost.token());
        assertThatThrownBy(() -> one.withTimeout(Duration.ofMillis(200)).lock("lock", LONG))
            .isInstanceOf(HoldfastException.class);
      }
    }
  }

  @Test
  void theLockOfAHolderThatDiedRunsOut() {
    try (var dying = connect()) {
      dying.lock("lock", Duration.ofMillis(200));
    }
    try (var next = connect();
        FencedLock lock = next.lock("lock", LONG)) {
      assertThat(lock.isHeld()).isTrue();
    }
  }

  @Test
  void aBulkLoadTakesOnlyTheKeysThatNobodyHasOrIsLoading() {
    try (var one = connect();
        var two = connect()) {
      one.set("cached", "0");
      var started = new CompletableFuture<Set<String>>();
      var slow = new CompletableFuture<Map<String, String>>();
      var early =
          one.getOrLoadAllAsync(
              List.of("slow", "cached"),
              LONG,
              keys -> {
                started.complete(keys);
                return slow;
              });
      assertThat(started.join()).containsOnly("slow");
      List<Set<String>> asked = new ArrayList<>();
      Map<String, String> late =
          two.getOrLoadAll(
              List.of("new", "slow", "unknown", "cached"),
              LONG,
              keys -> {
                asked.add(keys);
                slow.complete(Map.of("slow", "1"));
                return Map.of("new", "2");
              });
      assertThat(asked).containsExactly(Set.of("new", "unknown"));
      assertThat(late)
          .containsExactly(Map.entry("new", "2"), Map.entry("slow", "1"), Map.entry("cached", "0"));
      assertThat(early.join()).isEqualTo(Map.of("slow", "1", "cached", "0"));
      assertThat(one.mget("new", "unknown")).containsExactly("2", null);
      assertThat(one.tryLock("unknown", LONG)).as("its lease was given back").isNotNull();
    }
  }
}
