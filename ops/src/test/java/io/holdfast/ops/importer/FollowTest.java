package io.holdfast.ops.importer;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.admin.Info;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.Test;

/** Follows real servers as their replica. */
class FollowTest extends WithPeers {
  @Test
  void eachChangeIsAppliedOnceThroughBrokenLinksFailoversMovesAndARestart() throws Exception {
    startCluster("a", "a");
    Peer source = valkey("repl-backlog-size 64mb");
    source.client.call("SET", "from the snapshot", 1);
    Follow follow;
    try (var _ = new Writers(source)) {
      follow = follow(source);
      follow.awaitCopy();
      source.client.call("CLIENT", "KILL", "TYPE", "replica");
      succeed("failover", "a");
      target = connect(join("b"));
      succeed("rebalance");
      assertThat(follow.interrupt()).contains("run this again");

      follow = follow(source);
      follow.await("Going on from");
      succeed("failover", "a");
    }
    follow.await("Safe to switch:");

    assertThat(follow.interrupt()).contains("has every change");
    assertThat(Info.of(source.client).number("sync_full")).isEqualTo(1);
    assertThat(target.call("GET", "counter:0").asText()).isNotEqualTo("0");
    succeed("import", source.url(), "--compare");
    assertThat(target.call("HF.IMPORTS").asList()).isEmpty();
  }

  @Test
  void aKeyOutlivesItsOldTtlIfTheSourceHasExtendedIt() throws Exception {
    startNode();
    Peer source = valkey();
    var first = follow(source);
    first.awaitCopy();
    source.client.call("SET", "session", 1, "PX", 100_000);
    source.client.call("SET", "doomed", 1, "PX", 100_000);
    source.client.call("HSETEX", "hash", "PX", 100_000, "FIELDS", 2, "kept", 1, "doomed", 1);
    first.interrupt();
    // All of this happens while nobody follows, and is applied after the short TTLs have passed.
    source.client.pipeline(
        List.of(
            List.of("PEXPIRE", "session", 300),
            List.of("HPEXPIRE", "hash", 300, "FIELDS", 2, "kept", "doomed"),
            List.of("PEXPIRE", "doomed", 300),
            List.of("FUNCTION", "FLUSH"), // Ends a batch.
            List.of("PERSIST", "session"),
            List.of("HPERSIST", "hash", "FIELDS", 1, "kept")));
    patiently().until(() -> source.client.call("EXISTS", "doomed").asLong() == 0);

    var second = follow(source);
    second.await("Going on from");
    second.interrupt();

    assertThat(target.call("KEYS", "*").asList())
        .containsOnly(Resp.bulk("session"), Resp.bulk("hash"));
    assertThat(target.call("HKEYS", "hash").asList()).containsExactly(Resp.bulk("kept"));
  }

  @Test
  void aSentinelsMasterIsFollowedThroughItsDeath() throws Exception {
    startNode();
    Peer master = valkey("repl-diskless-sync no");
    Peer replica = valkey("replicaof 127.0.0.1 " + master.port);
    patiently().until(() -> Info.of(replica.client).text("master_link_status").equals("up"));
    Peer sentinel =
        peer(
            "valkey/bin/valkey-sentinel",
            "sentinel monitor old 127.0.0.1 " + master.port + " 1",
            "sentinel auth-pass old \"" + Peer.PASSWORD + "\"",
            "sentinel down-after-milliseconds old 1000");
    patiently()
        .until(() -> sentinel.client.call("SENTINEL", "REPLICAS", "old").toString().contains("ok"));
    master.client.call("INCR", "counter");
    var follow = follow(sentinel);
    follow.awaitCopy();
    master.client.call("INCR", "counter");
    patiently().until(() -> replica.client.call("GET", "counter").equals(Resp.bulk("2")));

    try (var _ = new Writers(master)) {
      patiently().until(() -> target.call("EXISTS", "counter:0").asLong() == 1);
    }
    master.close();
    // A promotion closes the connections of its clients.
    patiently()
        .ignoreExceptions()
        .until(
            () -> {
              try (ServerConnection promoted = replica.connect()) {
                return promoted.call("SET", "counter", 3).equals(Resp.Simple.OK);
              }
            });

    patiently().until(() -> target.call("GET", "counter").equals(Resp.bulk("3")));
    follow.interrupt();
    succeed("import", sentinel.url(), "--compare");
  }

  @Test
  void aClusterIsFollowedWholeAndCopiedAgainAfterOneMasterIsFlushed() throws Exception {
    startCluster("a", "b");
    int bus = Ports.free();
    Peer low =
        peer("redis72/bin/redis-server", "cluster-enabled yes", "cluster-port " + Ports.free());
    Peer high = peer("redis72/bin/redis-server", "cluster-enabled yes", "cluster-port " + bus);
    low.client.call("CLUSTER", "ADDSLOTSRANGE", 0, 4999);
    high.client.call("CLUSTER", "ADDSLOTSRANGE", 5000, 16383);
    low.client.call("CLUSTER", "MEET", "127.0.0.1", high.port, bus);
    patiently().until(() -> low.client.tryCall("SET", "{b}kept", 1).equals(Resp.Simple.OK));
    patiently().until(() -> high.client.tryCall("SET", "{a}flushed", 1).equals(Resp.Simple.OK));
    var follow = follow(low);
    follow.await("Copied 2 keys");

    low.client.call("RPUSH", "{b}list", 1);
    high.client.call("FLUSHALL");
    high.client.call("MSET", "{a}1", 1, "{a}2", 2);
    follow.await("Copied 4 keys");
    follow.interrupt();

    assertThat(succeed("import", high.url(), "--compare")).contains("Matched 4 keys");
  }

  @Test
  void aCommandThatSpansShardsStopsTheImportAndIsNamed() throws Exception {
    startCluster("a", "b");
    Peer source = valkey();
    var follow = follow(source);
    follow.awaitCopy();

    source.client.call("SET", "{a}draft", 1);
    source.client.call("RENAME", "{a}draft", "{b}final");

    assertThat(follow.status()).isEqualTo(1);
    assertThat(follow.output()).contains("'rename' uses keys of two shards, '{a}draft'");
  }

  @Test
  void aSourceThatForbidsReplicasIsScannedAndItsDeletionsAreCopied() throws Exception {
    startNode();
    Peer source = valkey("rename-command PSYNC \"\"");
    source.client.call("MSET", "kept", 1, "deleted", 1);
    var follow = follow(source);
    follow.await("Copied 2 keys");

    source.client.call("DEL", "deleted");
    source.client.call("INCR", "kept");

    assertThat(follow.interrupt()).contains("not exact", "Removed 1 key");
    assertThat(succeed("import", source.url(), "--compare")).contains("Matched 1 key ");
  }

  @Test
  void aSourceThatHasLostItsDataDoesNotEmptyItsCopy() throws Exception {
    startNode();
    Peer source = valkey("enable-debug-command yes");
    source.client.call("SET", "only copy", 1);
    var follow = follow(source);
    follow.awaitCopy();

    source.client.pipeline(
        List.of(
            List.of("CLIENT", "KILL", "TYPE", "replica"),
            List.of("DEBUG", "CHANGE-REPL-ID"),
            List.of("FLUSHALL")));

    assertThat(follow.status()).isEqualTo(1);
    assertThat(target.call("GET", "only copy").asText()).isEqualTo("1");
  }

  private Follow follow(Peer source) {
    return own(new Follow(command("import", source.url(), "--follow")));
  }

  /** Writes that give another result if any is lost, repeated or out of order. */
  private static final class Writers implements AutoCloseable {
    private final AtomicBoolean stopping = new AtomicBoolean();
    private final FutureTask<Void> done;

    Writers(Peer source) {
      done =
          new FutureTask<>(
              () -> {
                try (ServerConnection server = source.connect()) {
                  for (int n = 0; !stopping.get(); n++) {
                    assertThat(server.pipeline(round(n))).noneMatch(Resp.Err.class::isInstance);
                    Thread.sleep(1);
                  }
                }
                return null;
              });
      Thread.ofPlatform().daemon().start(done);
    }

    private static List<List<Object>> round(int n) {
      return List.of(
          List.of("INCR", "counter:" + n % 50),
          List.of("MSET", "left:" + n % 97, n, "right:" + n % 89, n),
          List.of("DEL", "left:" + n % 7, "right:" + n % 11),
          List.of("MULTI"),
          List.of("SELECT", 1 + n % 2),
          List.of("RPUSH", "list:" + n % 20, n),
          List.of("SELECT", 0),
          List.of("APPEND", "text:" + n % 30, n),
          List.of("EXEC"));
    }

    @Override
    public void close() throws ExecutionException {
      stopping.set(true);
      try {
        done.get();
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }
}
