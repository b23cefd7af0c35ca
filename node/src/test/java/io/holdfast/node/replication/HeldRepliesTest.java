package io.holdfast.node.replication;

import static io.holdfast.node.TestShard.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestShard;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.Locks;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A replica that grants leases but acknowledges nothing, as when its partitions are held. */
class HeldRepliesTest {
  private TestShard shard;
  private Node master;
  private Node replica;
  private Locks replicasLocks;

  @BeforeEach
  void start(@TempDir Path dir) throws IOException {
    shard = new TestShard(dir);
    master = shard.add("a");
    replica = shard.add("b");
    replicasLocks = new Keyspace(replica.engine().store(), Keyspace.Listener.NONE).locks();
  }

  @AfterEach
  void stop() throws IOException {
    replicasLocks.release();
    shard.close();
  }

  @Test
  void whateverShowsAnUnacknowledgedChangeWaitsAndAQuietKeyDoesNot() {
    shard.connect(master).call("MSET", "doomed", "v", "quiet", "q", "calm", "q");
    ServerConnection subscriber = shard.connect(master);
    subscriber.call("SUBSCRIBE", "news");
    stopAcknowledgements();

    ServerConnection write = run("SET", "k", "new");
    ServerConnection delete = run("DEL", "doomed");
    ServerConnection read = run("GET", "k");
    ServerConnection miss = run("GET", "doomed");
    ServerConnection size = run("DBSIZE");
    ServerConnection publish = run("PUBLISH", "news", "m");

    // Changes are tracked by hash, so one quiet key in thousands waits with a busy one.
    assertThat(List.of(run("GET", "quiet"), run("GET", "calm")))
        .anyMatch(quiet -> quiet.poll(Duration.ofSeconds(5)).isPresent());
    assertThat(List.of(write, delete, read, miss, size, publish, subscriber))
        .allMatch(client -> client.poll(Duration.ofMillis(30)).isEmpty());

    replicasLocks.release();
    assertThat(write.read().asText()).isEqualTo("OK");
    assertThat(delete.read().asLong()).isEqualTo(1);
    assertThat(read.read().asText()).isEqualTo("new");
    assertThat(miss.read().isNil()).isTrue();
    assertThat(size.read().asLong()).isEqualTo(3);
    assertThat(publish.read().asLong()).isEqualTo(1);
    assertThat(subscriber.read()).isEqualTo(Resp.array("message", "news", "m"));
  }

  @Test
  void theNextReplyWaitsForAWriteThatAskedForNone() {
    stopAcknowledgements();
    ServerConnection client = run("CLIENT", "REPLY", "SKIP");
    runOn(client, "SET", "k", "v");
    runOn(client, "PING");
    assertThat(client.poll(Duration.ofMillis(200))).isEmpty();

    replicasLocks.release();
    assertThat(client.read().asText()).isEqualTo("PONG");
  }

  @Test
  void aReplicaWhoseSaveIsBehindAppliesNothingMore() {
    replica.engine().log().snapshotIsBehind(true);
    ServerConnection write = run("SET", "k", "v");
    write.poll(Duration.ofMillis(200));
    long applied = replica.engine().store().size();

    replica.engine().log().snapshotIsBehind(false);
    assertThat(applied).isZero();
    until(() -> replica.engine().store().size() == 1);
  }

  private void stopAcknowledgements() {
    until(
        () -> {
          replicasLocks.wantAll();
          return replicasLocks.acquire();
        });
  }

  private ServerConnection run(Object... words) {
    return runOn(shard.connect(master), words);
  }

  /** Returns once the master has run the command, whether or not it has answered. */
  private ServerConnection runOn(ServerConnection client, Object... words) {
    long before = commandsRun();
    client.send(words);
    until(() -> commandsRun() > before);
    return client;
  }

  private long commandsRun() {
    return master.engine().executors().total(executor -> executor.commands());
  }
}
