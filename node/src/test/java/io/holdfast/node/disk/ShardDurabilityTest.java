package io.holdfast.node.disk;

import static io.holdfast.node.TestShard.until;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestShard;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.sentinel.commands.OperatorProof;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The members of a shard on faulty disks. The simulator has the same stories for the decisions. */
class ShardDurabilityTest {
  private final List<FaultyDisk> disks = new ArrayList<>();
  private TestShard shard;

  /** One run of a member. */
  private record Member(Node node, FaultyDisk disk, ServerConnection client) {
    String info(String field) {
      return String.valueOf(node.engine().info().figures().get(field));
    }

    boolean leads() {
      ServingState state = node.engine().admission().servingState();
      return state.mode() == ServingState.Mode.MASTER && state.admits(System.nanoTime());
    }

    /** Ends it with no handover and nothing saved. */
    void kill() throws IOException {
      node.stopped().completeExceptionally(new IOException("killed"));
      node.close();
    }
  }

  @BeforeEach
  void open(@TempDir Path dir) throws IOException {
    shard = new TestShard(dir);
  }

  @AfterEach
  void close() throws IOException {
    disks.forEach(FaultyDisk::mend);
    shard.close();
  }

  @Test
  void aReplicaCatchesUpFromItsMastersDiskAndBothSurviveACrash() throws IOException {
    Member a = join("a", new FaultyDisk());
    Member b = join("b", new FaultyDisk());
    a.client().call("SET", "early", 1);
    assertThat(a.client().call("WAITAOF", 1, 1, 0).asList())
        .map(Resp::asLong)
        .containsExactly(1L, 1L);
    b.node().close();
    for (int i = 0; i < 40; i++) {
      a.client().call("SET", i % 4, i + "v".repeat(1 << 20));
    }
    assertThat(a.node().engine().log().start()).isGreaterThan(1 << 20);

    b = join("b", b.disk().afterWorstPowerCut());
    assertThat(a.info("sync_full")).isEqualTo("1");
    assertThat(shard.assertSameData(a.node(), b.node())).isEqualTo(5);

    a.client().call("SET", "last", 1);
    List<FaultyDisk> left = List.of(a.disk().afterCrash(), b.disk().afterCrash());
    b.kill();
    a.kill();
    Member master = awaitMaster(start("b", left.getLast()), start("a", left.getFirst()));
    assertThat(master.client().call("DBSIZE").asLong()).isEqualTo(6);
  }

  @Test
  @Tag("slow")
  void aDeposedMasterDropsWhatNeverCommittedAndNeedsNoFullSync() throws IOException {
    Member a = join("a", new FaultyDisk());
    Member b = join("b", new FaultyDisk());
    a.client().call("SET", "k", "committed");
    b.node().engine().log().snapshotIsBehind(true); // So it applies nothing more.
    a.client().send("SET", "k", "doubtful");
    until(() -> text(a.disk()).contains("doubtful"));
    FaultyDisk left = a.disk().afterCrash();
    a.kill();
    until(b::leads);
    b.node().engine().log().snapshotIsBehind(false);
    b.client().call("SET", "other", 1);

    Member back = join("a", left);

    assertThat(b.info("sync_full")).isEqualTo("0");
    assertThat(back.client().call("GET", "k").asText()).isEqualTo("committed");
    assertThat(shard.assertSameData(b.node(), back.node())).isEqualTo(2);
    assertThat(left.segments()).noneMatch(name -> text(left, name).contains("doubtful"));
  }

  @Test
  @Tag("slow")
  void aMasterWhoseDiskStallsHandsOverAndTheLastCopyFlushesEachWrite() throws IOException {
    Member a = join("a", new FaultyDisk());
    Member b = join("b", new FaultyDisk());
    a.disk().stallWrites(_ -> true);
    a.client().send("SET", "held", 1);
    until(b::leads);
    b.client().call("SET", "alone", "flushed at once");
    assertThat(text(b.disk().afterWorstPowerCut())).contains("flushed at once");

    a.disk().mend();
    shard.awaitOnline(a.node());
    until(() -> b.info("slave0").contains("online"));
    shard.assertSameData(b.node(), a.node());
  }

  @Test
  @Tag("slow")
  void aDamagedReplicaKeepsItsFilesUntilAFullSyncHasWrittenNewOnes() throws IOException {
    Member a = join("a", new FaultyDisk());
    Member b = join("b", new FaultyDisk());
    a.client().call("SET", "damaged", 1);
    a.client().call("SET", "after", 1);
    b.node().close();
    FaultyDisk left = b.disk().afterCrash();
    String name = left.segments().getLast();
    byte[] bytes = left.get(name);
    bytes[text(left).indexOf("damaged")] ^= 1;
    left.put(name, bytes);
    left.stallFlushes(file -> file.equals("snapshot.tmp"));

    Member back = start("b", left);
    until(() -> left.list().contains("snapshot.tmp"));
    assertThat(left.get(name)).isEqualTo(bytes);
    assertThat(a.info("slave0")).doesNotContain("online");
    left.mend();

    until(() -> a.info("slave0").contains("online"));
    assertThat(shard.assertSameData(a.node(), back.node())).isEqualTo(2);
    assertThat(left.list()).anyMatch(file -> file.matches("aside-\\d+-" + name));
  }

  @Test
  @Tag("slow")
  void aReplicaWhoseFlushFailsLeavesTheSetUntilItsFilesAreNew() throws IOException {
    Member a = join("a", new FaultyDisk());
    Member b = join("b", new FaultyDisk());
    b.disk().failFlushes(_ -> true);
    a.client().call("SET", "k", 1);
    until(() -> b.info("disk_status").equals("failed"));
    assertThat(a.client().call("INCR", "k").asLong()).isEqualTo(2);

    b.disk().mend();
    until(() -> b.info("disk_status").equals("ok") && a.info("slave0").contains("online"));
    a.client().call("INCR", "k");
    a.client().call("WAITAOF", 1, 1, 0);
    List<FaultyDisk> left = List.of(a.disk().afterWorstPowerCut(), b.disk().afterWorstPowerCut());
    b.kill();
    a.kill();

    Member master = awaitMaster(start("a", left.getFirst()), start("b", left.getLast()));
    assertThat(master.client().call("GET", "k").asText()).isEqualTo("3");
  }

  @Test
  @Tag("slow")
  void aReplicaWhoseLogFillsItsDiskShortensItAndComesBack() throws IOException {
    Member a = join("a", new FaultyDisk());
    Member b = join("b", new FaultyDisk());
    for (int i = 0; i < 12; i++) {
      a.client().call("SET", "k", "v".repeat(1 << 20));
    }
    until(() -> b.disk().list().contains("reserve"));
    until(() -> b.disk().get("reserve").length == DiskSpace.RESERVE_BYTES);
    b.disk().leaveRoomFor(10);

    a.client().call("SET", "k", "short");

    until(() -> b.disk().used() < 8 << 20 && b.info("disk_status").equals("ok"));
    shard.awaitOnline(b.node());
    assertThat(shard.assertSameData(a.node(), b.node())).isOne();
  }

  @Test
  @Tag("slow")
  void theOnlyCopyRefusesAStopThatCannotSaveAndServesAgain() throws IOException {
    Member a = join("a", new FaultyDisk());
    a.client().call("CONFIG", "SET", "durability", "memory");
    a.client().call("SET", "k", "v");
    until(() -> a.disk().list().isEmpty());
    a.disk().leaveRoomFor(10);

    assertThat(a.node().prepareToStop()).isFalse();
    until(a::leads);
    ServerConnection client = shard.connect(a.node());
    client.send("APPEND", "k", "2");
    assertThat(client.poll(Duration.ofSeconds(30)).orElseThrow().asLong()).isEqualTo(2);

    a.disk().mend();
    a.node().close();
    Member back = awaitMaster(start("a", a.disk().afterWorstPowerCut()));
    assertThat(back.client().call("GET", "k").asText()).isEqualTo("v2");
    assertThat(back.info("durability")).isEqualTo("memory");
  }

  @Test
  @Tag("slow")
  void underMemoryRunsThatEndWhileLoadingPassTheirPlaceOn() throws IOException {
    Member a = join("a", new FaultyDisk());
    a.client().call("CONFIG", "SET", "durability", "memory");
    a.client().call("SET", "k", "v");
    until(() -> a.disk().list().isEmpty());
    a.node().close();

    for (int run = 0; run < 2; run++) {
      a.disk().stallReads(_ -> Thread.currentThread().getName().equals("saver"));
      Member loading = start("a", a.disk());
      until(() -> !loading.info("epoch").equals("null"));
      assertThat(loading.node().prepareToStop()).isTrue();
      a.disk().mend();
      loading.node().close();
    }

    assertThat(awaitMaster(start("a", a.disk())).client().call("DBSIZE").asLong()).isOne();
  }

  @Test
  @Tag("slow")
  void aLossyFailoverWaitsForANodeThatIsStillReadingItsLog() throws Exception {
    Member a = join("a", new FaultyDisk());
    ServerConnection operator = shard.connectToSentinel();
    OperatorProof.present(operator, Credentials.NONE);
    operator.call("HOLDFAST", "SET", "lossy-failover", "yes");
    a.client().call("SET", "k", "v");
    FaultyDisk left = a.disk().afterCrash();
    a.kill();
    CountDownLatch reading = new CountDownLatch(1);
    left.stallReads(
        _ -> {
          reading.countDown();
          return true;
        });
    FutureTask<Member> back = new FutureTask<>(() -> start("a", left));
    Thread.startVirtualThread(back);
    reading.await();
    until(() -> String.valueOf(shard.view().waiting()).contains("is loading its files"));

    Member empty = start("b", new FaultyDisk());
    until(() -> shard.view().shard().failingOver());
    await().during(Duration.ofSeconds(2)).until(() -> !empty.leads());
    left.mend();

    assertThat(awaitMaster(back.get(), empty).client().call("DBSIZE").asLong()).isOne();
  }

  private Member start(String name, FaultyDisk disk) throws IOException {
    disks.add(disk);
    Node node = shard.start(name, config -> config.disk(_ -> disk));
    return new Member(node, disk, shard.connect(node));
  }

  private Member join(String name, FaultyDisk disk) throws IOException {
    Member member = start(name, disk);
    until(() -> member.node().engine().admission().servingState().admits(System.nanoTime()));
    shard.awaitOnline(member.node());
    return member;
  }

  private static Member awaitMaster(Member... members) {
    until(() -> List.of(members).stream().anyMatch(Member::leads));
    return List.of(members).stream().filter(Member::leads).findAny().orElseThrow();
  }

  private static String text(FaultyDisk disk) {
    return text(disk, disk.segments().getLast());
  }

  private static String text(FaultyDisk disk, String name) {
    return new String(disk.get(name), StandardCharsets.ISO_8859_1);
  }
}
