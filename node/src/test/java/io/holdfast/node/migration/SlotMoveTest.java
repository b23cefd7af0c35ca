package io.holdfast.node.migration;

import static io.holdfast.node.TestShard.until;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.node.TestShard;
import io.holdfast.node.cluster.SlotLayout.Stage;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.exec.KeyObserver;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.PagePool;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.Locks;
import io.holdfast.node.text.RespWriter;
import io.holdfast.protocol.cluster.Durability;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Slot moves between real nodes. A target is held back by telling it that it is behind. */
class SlotMoveTest {
  private static final int HALF = 8192;
  private static final int LAST = 16_383;
  private static final String STAYS = "{b}"; // Slot 3300.
  private static final String MOVES = "{a}"; // Slot 15495.
  private static final long FAR_OFF = 4_000_000_000_000L;

  @TempDir Path dir;
  private TestShard cluster;
  private Node source;
  private Node target;
  private ServerConnection client;

  @BeforeEach
  void start() throws IOException {
    cluster = new TestShard(dir);
    source = cluster.add("source");
    target = cluster.addTo("other", "target");
    client = cluster.connect(source);
    awaitStage(Stage.SETTLED, target);
  }

  @AfterEach
  void stop() throws IOException {
    cluster.close();
  }

  @Test
  void everyKindOfWriteDuringTheCopyArrivesOnTheTargetAndItsReplica() throws IOException {
    // The writes go one at a time, and must end before the source gives up on the held target.
    client.call("CONFIG", "SET", "durability", "memory");
    Node sourceReplica = cluster.add("source-replica");
    Node targetReplica = cluster.addTo("other", "target-replica");
    NodeConfig.Builder plain = NodeConfig.in(dir.resolve("alone")).durability(Durability.MEMORY);
    try (Node alone = Node.start(plain.threads(1).build())) {
      ServerConnection reference = cluster.connect(alone);
      Random random = new Random(1);
      List.of(client, reference).forEach(node -> fill(node, "filler"));
      writeAtRandom(500, random, client, reference);

      holdBack(true);
      cluster.startMove("main", "other", HALF, LAST);
      until(() -> source.engine().store().movingKeys().count(0) > 0);
      writeAtRandom(3000, random, client, reference);
      String library = "#!lua name=l\nredis.register_function('f', function() end)";
      List.of(client, reference).forEach(node -> node.call("FUNCTION", "LOAD", library));
      assertThat(stage(source)).isEqualTo(Stage.SETTLED);
      holdBack(false);
      assertThat(cluster.awaitMove()).isEqualTo("+moved");

      until(
          () ->
              !sourceReplica.engine().admission().slots().isPaused()
                  && !targetReplica.engine().admission().slots().isPaused());
      for (int db = 0; db < 2; db++) {
        assertThat(size(sourceReplica, db) + size(targetReplica, db)).isEqualTo(size(alone, db));
      }
      cluster.move("main", "other", 0, HALF - 1);
      awaitStage(Stage.SETTLED, source, sourceReplica, target, targetReplica);
      assertThat(cluster.assertSameData(source, sourceReplica)).isZero();
      cluster.assertSameData(target, targetReplica);
      assertThat(cluster.digest(target)).isEqualTo(cluster.digest(alone));
    }
  }

  @Test
  void scriptsReplyRecordsAndLifetimesGoAlong() {
    String sha = client.call("SCRIPT", "LOAD", "return 7").asText();
    byte[] token = new byte[24];
    assertThat(client.call("HF.ONCE", token, "INCR", MOVES + "n").asLong()).isEqualTo(1);
    client.call("SET", MOVES + "brief", "x", "PXAT", FAR_OFF);

    cluster.move("main", "other", HALF, LAST);

    awaitStage(Stage.SETTLED, target);
    ServerConnection owner = cluster.connect(target);
    assertThat(owner.call("EVALSHA", sha, 1, MOVES).asLong()).isEqualTo(7);
    assertThat(owner.call("HF.AGAIN", token, "INCR", MOVES + "n").asLong()).isEqualTo(1);
    assertThat(owner.call("PEXPIRETIME", MOVES + "brief").asLong()).isEqualTo(FAR_OFF);
  }

  /** The target would keep it through a rollback, though a failover had undone the write. */
  @Test
  void aReplyRecordLeavesTheSourceOnlyOnceItHasCommitted() throws IOException {
    Node replica = cluster.add("source-replica");
    Locks replicasLocks = new Keyspace(replica.engine().store(), Keyspace.Listener.NONE).locks();
    until(
        () -> {
          replicasLocks.wantAll();
          return replicasLocks.acquire();
        });
    try {
      client.send("HF.ONCE", new byte[24], "INCR", MOVES);
      until(() -> replyRecords(source).length > 0);
      cluster.startMove("main", "other", HALF, LAST);
      awaitStage(Stage.LEAVING, source);
      until(() -> target.engine().store().size() == 1);
      assertThat(replyRecords(source)).isNotEmpty();
      assertThat(replyRecords(target)).isEmpty();
    } finally {
      replicasLocks.release();
    }
    assertThat(cluster.awaitMove()).isEqualTo("+moved");
    assertThat(replyRecords(target)).isEqualTo(replyRecords(source));
  }

  @Test
  void recordsMadeDuringTheCopyGoAlong() {
    fill(client, "filler");
    holdBack(true);
    cluster.startMove("main", "other", HALF, LAST);
    until(() -> source.engine().store().movingKeys().count(0) > 0);
    client.call("HF.ONCE", new byte[24], "INCR", MOVES);
    holdBack(false);
    assertThat(cluster.awaitMove()).isEqualTo("+moved");
    assertThat(replyRecords(target)).isNotEmpty().isEqualTo(replyRecords(source));
  }

  @Test
  void aDelayedFlushIsTakenOnlyByAShardThatGetsItsFirstSlots() {
    source.engine().shardState().delayedFlush().setTime(FAR_OFF);
    target.engine().store().pool().setLimit(16 << 20);
    client.call("SETRANGE", MOVES, 20 << 20, "x");
    cluster.startMove("main", "other", HALF, LAST);
    assertThat(cluster.awaitMove()).isEqualTo("shard other " + Move.NO_ROOM);
    awaitStage(Stage.SETTLED, target);
    assertThat(target.engine().shardState().delayedFlush().isPending()).isFalse();

    client.call("DEL", MOVES);
    cluster.move("main", "other", HALF, LAST);
    assertThat(target.engine().shardState().delayedFlush().time()).isEqualTo(FAR_OFF);

    source.engine().shardState().delayedFlush().setTime(FAR_OFF - 1);
    cluster.move("main", "other", 0, HALF - 1);
    awaitStage(Stage.SETTLED, source, target);
    assertThat(target.engine().shardState().delayedFlush().time()).isEqualTo(FAR_OFF);
    until(() -> !source.engine().shardState().delayedFlush().isPending());
  }

  @Test
  void aLargeValueIsSentOnceWhateverItsWritersDo() {
    String large = MOVES + "large";
    int size = 4 << 20;
    client.call("SETRANGE", large, size, "x");
    fill(client, "filler");
    holdBack(true);
    cluster.startMove("main", "other", HALF, LAST);
    until(() -> source.engine().store().movingKeys().count(0) > 0);
    ServerConnection mixer = cluster.connect(source);
    mixer.send("RENAME", large, STAYS);
    holdBack(false);
    for (int i = 0; i < 20; i++) {
      client.send("MULTI");
      client.send("SETRANGE", large, 0, "changed");
      client.send("MSET", STAYS + i, i, MOVES + i, i);
      client.send("EXEC");
    }

    assertThat(cluster.awaitMove()).isEqualTo("+moved");
    assertThat(mixer.read()).isInstanceOf(Resp.Err.class);
    assertThat(cluster.connect(target).call("STRLEN", large).asLong()).isEqualTo(size + 1);
    assertThat(target.engine().log().tail()).isLessThan(400 * 60_000 + size);
  }

  @Test
  void aTargetWithoutRoomRefusesAndEvictsNothing() {
    cluster.move("main", "other", 0, HALF - 1);
    awaitStage(Stage.SETTLED, source, target);
    ServerConnection other = cluster.connect(target);
    target.engine().store().pool().setLimit(16 << 20);
    other.call("SETRANGE", STAYS, 8 << 20, "x");
    client.call("SETRANGE", MOVES + "large", 12 << 20, "x");

    cluster.startMove("main", "other", HALF, LAST);
    assertThat(cluster.awaitMove()).isEqualTo("shard other " + Move.NO_ROOM);
    client.call("DEL", MOVES + "large");
    fill(client, MOVES);
    cluster.startMove("main", "other", HALF, LAST);
    assertThat(cluster.awaitMove()).isEqualTo("shard other " + Move.NO_ROOM);

    assertThat(size(target, 0)).isEqualTo(1);
    awaitStage(Stage.SETTLED, target);
    assertThat(target.engine().store().size()).isEqualTo(1);
    assertThat(target.engine().executors().total(Executor::evictedKeys)).isZero();
  }

  @Test
  void aShortCommandThatMakesALargeValueDoesNotOverfillTheTarget() {
    PagePool pool = target.engine().store().pool();
    pool.setLimit(32 << 20);
    AtomicLong peak = new AtomicLong();
    target
        .engine()
        .keyEvents()
        .observe(
            new KeyObserver() {
              @Override
              public void changed(int db, long key, int length, long hash) {
                peak.accumulateAndGet(pool.used(), Math::max);
              }

              @Override
              public void changedAll(int db) {}
            });
    fill(client, "filler");
    holdBack(true);
    cluster.startMove("main", "other", HALF, LAST);
    until(() -> source.engine().store().movingKeys().count(0) > 0);

    client.call("SETRANGE", MOVES, 32 << 20, "x");
    holdBack(false);

    assertThat(cluster.awaitMove()).isEqualTo("shard other " + Move.NO_ROOM);
    assertThat(peak.get()).isBetween(1L, pool.limit());
  }

  @Test
  void aFlushRollsTheMoveBackAndItsLeftoversNeverReturn() {
    fill(client, "filler");
    holdBack(true);
    cluster.startMove("main", "other", HALF, LAST);
    until(() -> source.engine().store().movingKeys().count(0) > 0);
    client.call("HF.HELLO");
    client.call("SWAPDB", 0, 1);
    holdBack(false);
    assertThat(cluster.awaitMove()).isEqualTo("shard main had a database flushed or swapped");
    assertThat(size(target, 0)).isZero();

    cluster.move("main", "other", HALF, LAST);

    awaitStage(Stage.SETTLED, source, target);
    assertThat(size(source, 0) + size(target, 0)).isZero();
    assertThat(size(source, 1) + size(target, 1)).isEqualTo(400);
  }

  @Test
  void aShardsSnapshotKeepsItsLeftoversFromANodeThatStandsAlone() throws IOException {
    client.call("MSET", STAYS, "1", MOVES, "2");
    source.engine().log().snapshotIsBehind(true); // Which stops its sweep.
    cluster.move("main", "other", HALF, LAST);
    awaitStage(Stage.SWEEPING, source);
    assertThat(source.engine().store().size()).isEqualTo(2);
    assertThat(size(source, 0)).isEqualTo(1);
    source.close();

    try (Node alone = Node.start(NodeConfig.in(dir.resolve("source")).threads(1).build())) {
      assertThat(cluster.connect(alone).call("KEYS", "*").asList())
          .map(Resp::asText)
          .containsExactly(STAYS);
    }
  }

  /** 400 keys of 60 kB, which is more than a stream takes at once. */
  private static void fill(ServerConnection node, String prefix) {
    for (int i = 0; i < 400; i++) {
      node.call("SETRANGE", prefix + i, 60_000, "x");
    }
  }

  private static void writeAtRandom(int count, Random random, ServerConnection... nodes) {
    for (int i = 0; i < count; i++) {
      for (String line : randomWrite(random).split("; ", -1)) {
        for (ServerConnection node : nodes) {
          node.call((Object[]) line.split(" ", -1));
        }
      }
    }
  }

  /** The keys are of both halves, so half of the commands with two keys mix them. */
  private static String randomWrite(Random random) {
    List<String> forms =
        List.of(
            "INCR n@",
            "MSET n@ # n@ #",
            "DEL n@ l@",
            "PEXPIREAT n@ " + FAR_OFF,
            "RPUSH l@ # #",
            "LMOVE l@ l@ LEFT RIGHT",
            "SORT l@ STORE sorted@",
            "ZINCRBY z@ # m@",
            "ZUNIONSTORE u@ 2 z@ z@",
            "SADD s@ # # #",
            "HINCRBY h@ f@ #",
            "COPY n@ copy@ DB 1 REPLACE",
            "MOVE h@ 1",
            "MULTI; INCR n@; SELECT 1; INCR n@; SELECT 0; RPUSH l@ #; EXEC",
            "MULTI; MSETNX x@ # x@ #; APPEND x@ #; DEL x@; EXEC",
            "MULTI; MSET y@ # y@ #; RENAME y@ y@; COPY y@ y@ REPLACE; EXEC",
            "EVAL redis.call('incr',KEYS[1]);redis.call('incr',KEYS[2]) 2 n@ n@");
    String form = forms.get(random.nextInt(forms.size()));
    return Pattern.compile("[@#]").matcher(form).replaceAll(_ -> "" + random.nextInt(40));
  }

  private static byte[] replyRecords(Node node) {
    try (Buffer records = new Buffer()) {
      node.engine().shardState().replyRecords().writeTo(new RespWriter(records));
      return records.toBytes();
    }
  }

  private void holdBack(boolean held) {
    target.engine().log().snapshotIsBehind(held);
  }

  private static long size(Node node, int db) {
    return node.engine().store().size(db);
  }

  private static Stage stage(Node node) {
    return node.engine().admission().slots().layout().stage();
  }

  private static void awaitStage(Stage stage, Node... nodes) {
    until(() -> Arrays.stream(nodes).allMatch(node -> stage(node) == stage));
  }
}
