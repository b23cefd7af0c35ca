package io.holdfast.node.disk;

import static io.holdfast.node.TestShard.until;
import static io.holdfast.node.disk.Machines.error;
import static io.holdfast.protocol.cluster.Durability.FLUSH;
import static io.holdfast.protocol.cluster.Durability.LOG;
import static io.holdfast.protocol.cluster.Durability.MEMORY;
import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.disk.Machines.Machine;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A node that stands alone, while its disk is slow, stalled, full or failing. */
class DiskFaultsTest {
  private static final Duration A_MOMENT = Duration.ofMillis(100);
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final FaultyDisk disk = new FaultyDisk();
  private Machines machines;

  @BeforeEach
  void open(@TempDir Path dir) {
    machines = new Machines(dir);
  }

  @AfterEach
  void close() throws IOException {
    machines.close();
  }

  @Test
  void aStalledDiskHoldsWhatIsUnderWayRefusesNewWritesAndServesReads() throws IOException {
    Machine machine = machines.start(disk, LOG);
    ServerConnection client = machine.client();
    client.call("SET", "old", 1);
    disk.stallWrites(_ -> true);
    try (ServerConnection writer = machine.connect()) {
      writer.send("SET", "held", 1);
      until(() -> machine.info("disk_status").equals("stalled"));

      assertThat(writer.poll(Duration.ofMillis(1))).isEmpty();
      assertThat(error(client, "SET", "new", 1)).startsWith("MISCONF").contains("stalled");
      assertThat(client.call("GET", "old").asText()).isEqualTo("1");

      disk.mend();
      assertThat(writer.poll(PATIENCE).orElseThrow().asText()).isEqualTo("OK");
    }
    until(() -> machine.info("disk_status").equals("ok"));
    assertThat(client.call("SET", "new", 1).asText()).isEqualTo("OK");
  }

  @Test
  void writesWaitForAFlushThatIsLateSoThatLittleCanBeLost() throws Exception {
    ServerConnection client = machines.start(disk, LOG).client();
    disk.stallFlushes(_ -> true);
    assertThat(client.call("SET", "early", 1).asText()).isEqualTo("OK");
    assertThat(client.call("WAITAOF", 1, 0, 250).asList())
        .map(Resp::asLong)
        .containsExactly(0L, 0L);

    client.send("SET", "late", 1);
    assertThat(client.poll(A_MOMENT)).isEmpty();
    disk.mend();

    assertThat(client.poll(PATIENCE).orElseThrow().asText()).isEqualTo("OK");
    assertThat(client.call("WAITAOF", 1, 0, 0).asList()).map(Resp::asLong).containsExactly(1L, 0L);
    assertThat(machines.start(disk.afterWorstPowerCut(), LOG).client().call("DBSIZE").asLong())
        .isEqualTo(2);
  }

  @Test
  void aFullDiskTakesTheDeletesThatFreeItAndResumesByItself() throws IOException {
    Machine machine = machines.start(disk, LOG);
    ServerConnection client = machine.client();
    for (int i = 0; i < 20; i++) {
      client.call("SET", i, "v".repeat(1 << 20));
    }
    until(
        () ->
            disk.list().contains("reserve")
                && disk.get("reserve").length == DiskSpace.RESERVE_BYTES);
    disk.leaveRoomFor(10);

    assertThat(client.call("SET", "last", "out of the reserve").asText()).isEqualTo("OK");
    until(() -> machine.info("disk_status").equals("full"));
    assertThat(error(client, "SET", "more", 1)).startsWith("MISCONF").contains("No space left");
    client.call("MULTI");
    client.call("DEL", 0);
    client.call("SET", "more", 1);
    assertThat(error(client, "EXEC")).startsWith("EXECABORT");
    for (int i = 0; i < 20; i++) {
      assertThat(client.call("DEL", i).asLong()).isEqualTo(1);
    }

    until(() -> machine.info("disk_status").equals("ok"));
    client.call("SET", "more", 1);
    assertThat(machines.start(disk.afterCrash(), LOG).client().call("DBSIZE").asLong())
        .isEqualTo(2);
  }

  @Test
  void afterAFailedFlushNothingIsAcknowledgedUntilTheFilesAreWrittenAnew() throws IOException {
    Machine machine = machines.start(disk, FLUSH);
    machine.client().call("SET", "before", 1);
    List<String> oldLog = disk.segments();
    disk.failFlushes(_ -> true);
    machine.client().send("SET", "unflushed", 1);
    until(
        () ->
            machine.info("disk_status").equals("failed")
                && disk.list().stream().anyMatch(name -> name.endsWith("-failed")));

    assertThat(machine.client().poll(A_MOMENT)).isEmpty();
    FaultyDisk crashed = disk.afterCrash();
    assertThat(StoredFiles.inspect(crashed).describe(crashed.bootId(), 0).certain()).isEmpty();
    Machine next = machines.start(crashed, LOG);
    next.client().call("WAITAOF", 1, 0, 0);
    assertThat(crashed.segments()).doesNotContainAnyElementsOf(oldLog);

    disk.mend();
    assertThat(machine.client().poll(PATIENCE).orElseThrow().asText()).isEqualTo("OK");
    assertThat(disk.segments()).doesNotContainAnyElementsOf(oldLog);
    assertThat(machines.start(disk.afterWorstPowerCut(), LOG).client().call("DBSIZE").asLong())
        .isEqualTo(2);
  }

  @Test
  void aFlushThatFailsAfterItsLogHasEndedIsRecordedToo() throws IOException {
    Machine machine = machines.start(disk, LOG);
    String log = disk.segments().getLast();
    AtomicBoolean flushing = new AtomicBoolean();
    disk.stallFlushes(
        name -> {
          flushing.set(true);
          return true;
        });
    machine.client().call("SET", "k", "v");
    until(flushing::get);
    machine.node().engine().log().noteDivergence();
    machine.client().send("SET", "k", "after");
    until(() -> disk.list().contains("snapshot.tmp"));

    disk.failFlushes(log::equals);
    disk.stallFlushes(name -> !name.equals(log));

    until(() -> StoredFiles.inspect(disk.afterCrash()).flushFailed());
  }

  @Test
  void aSnapshotThatHangsIsGivenUpRatherThanHoldWritersUp() throws IOException {
    Machine machine = machines.start(disk, MEMORY);
    String value = "v".repeat(100_000);
    for (int round = 0; round < 2; round++) {
      for (int i = 0; i < 100; i++) {
        assertThat(machine.client().call("SET", i, value).asText()).isEqualTo("OK");
      }
      if (round == 0) {
        disk.stallWrites(_ -> true);
        machine.client().call("BGSAVE");
        until(() -> disk.list().contains("snapshot.tmp"));
      }
    }
    assertThat(machine.info("rdb_last_bgsave_status")).isEqualTo("err");
  }

  @Test
  void aStopThatCannotSaveIsRefused() throws IOException {
    Machine machine = machines.start(disk, MEMORY);
    machine.client().call("SET", "k", "v");
    disk.leaveRoomFor(10);

    assertThat(machine.node().prepareToStop()).isFalse();
    assertThat(error(machine.client(), "SHUTDOWN")).contains("No space left");
    assertThat(machine.client().call("APPEND", "k", "2").asLong()).isEqualTo(2);

    disk.mend();
    assertThat(machine.node().prepareToStop()).isTrue();
    assertThat(machines.start(disk.afterWorstPowerCut(), LOG).client().call("GET", "k").asText())
        .isEqualTo("v2");
  }

  @Test
  @Tag("slow")
  void aStopThatWasRefusedDoesNotReplaceTheFilesWhenTheDiskAnswers() throws IOException {
    Machine machine = machines.start(disk, LOG);
    ServerConnection client = machine.client();
    disk.stallWrites(name -> name.equals("snapshot.tmp"));
    disk.stallFlushes(_ -> true);
    client.call("BGSAVE");
    client.call("SET", "before", 1);

    assertThat(machine.node().prepareToStop()).isFalse();
    disk.mend();
    until(() -> machine.info("rdb_bgsave_in_progress").equals("0"));
    until(() -> machine.info("disk_status").equals("ok"));
    client.call("SET", "after", 1);

    assertThat(machines.start(disk.afterCrash(), LOG).client().call("DBSIZE").asLong())
        .isEqualTo(2);
  }

  @Test
  void changesOfLevelThatQueueBehindASaveLeaveALogThatCounts() throws IOException {
    Machine machine = machines.start(disk, MEMORY);
    ServerConnection client = machine.client();
    disk.stallWrites(_ -> true);
    client.call("BGSAVE");
    until(() -> disk.list().contains("snapshot.tmp"));
    for (String level : List.of("log", "memory", "log")) {
      client.call("CONFIG", "SET", "durability", level);
    }
    disk.mend();
    until(() -> machine.info("rdb_bgsave_in_progress").equals("0"));

    client.call("SET", "k", "logged");
    client.call("WAITAOF", 1, 0, 0);

    assertThat(machines.start(disk.afterCrash(), LOG).client().call("DBSIZE").asLong()).isOne();
  }

  @Test
  void aChangeThatCannotBeLoggedIsAcknowledgedOnlyOnceASnapshotHasIt() throws IOException {
    Machine machine = machines.start(disk, LOG);
    machine.client().call("SET", "k", "v");
    List<String> oldLog = disk.segments();
    disk.stallWrites(name -> name.equals("snapshot.tmp"));

    machine.node().engine().log().noteDivergence();
    machine.client().send("SET", "k", "after");

    assertThat(machine.client().poll(A_MOMENT)).isEmpty();
    assertThat(machines.start(disk.afterCrash(), LOG).client().call("GET", "k").asText())
        .isEqualTo("v");
    disk.mend();
    assertThat(machine.client().poll(PATIENCE)).isPresent();
    assertThat(disk.segments()).doesNotContainAnyElementsOf(oldLog);
    assertThat(machines.start(disk.afterCrash(), LOG).client().call("GET", "k").asText())
        .isEqualTo("after");
  }

  @Test
  void theLevelChangesWhileTheNodeRunsAndTheFilesFollow() throws IOException {
    Machine machine = machines.start(disk, MEMORY);
    ServerConnection client = machine.client();
    client.call("SET", "k", "cached");
    assertThat(disk.list()).isEmpty();
    assertThat(machine.node().engine().log().tail()).isZero();
    assertThat(error(client, "WAITAOF", 1, 0, 0)).contains("appendonly is disabled");
    assertThat(settings(client)).containsExactly("no", "no");

    client.call("CONFIG", "SET", "durability", "FLUSH");
    client.call("WAITAOF", 1, 0, 0);
    client.call("APPEND", "k", "!");
    assertThat(settings(client)).containsExactly("always", "yes");
    client.call("WAITAOF", 1, 0, 0);
    assertThat(machines.start(disk.afterWorstPowerCut(), LOG).client().call("GET", "k").asText())
        .isEqualTo("cached!");

    client.call("CONFIG", "SET", "durability", "memory");
    client.call("DEL", "k");
    assertThat(machines.start(disk.afterWorstPowerCut(), LOG).client().call("DBSIZE").asLong())
        .isZero();
    until(() -> !machine.node().engine().log().isRecording());
    assertThat(disk.list()).isEmpty();
  }

  @Test
  void aClientThatHasShutItsSideGetsAllOfALargeReplyThatWasHeld() throws IOException {
    Machine machine = machines.start(disk, LOG);
    machine.client().call("SET", "large", "v".repeat(8 << 20));
    disk.stallWrites(_ -> true);
    try (Socket socket = new Socket(InetAddress.getLoopbackAddress(), machine.node().port())) {
      socket.getOutputStream().write("APPEND large !\r\nGET large\r\n".getBytes(US_ASCII));
      socket.shutdownOutput();
      until(() -> Long.parseLong(machine.info("disk_wait_usec")) > 100_000);
      disk.mend();

      assertThat(new String(socket.getInputStream().readAllBytes(), US_ASCII).endsWith("v!\r\n"))
          .isTrue();
    }
  }

  @Test
  void minReplicasToWriteStopsANodeThatHasNone() throws IOException {
    ServerConnection client = machines.start(disk, LOG).client();
    client.call("CONFIG", "SET", "min-replicas-to-write", 1);
    assertThat(error(client, "SET", "k", 1)).startsWith("NOREPLICAS");
    assertThat(error(client, "EVAL", "return redis.call('DEL', 'k')", 0)).contains("NOREPLICAS");
    assertThat(client.call("EVAL", "return redis.call('EXISTS', 'k')", 0).asLong()).isZero();
    client.call("CONFIG", "SET", "min-slaves-to-write", 0);
    assertThat(client.call("SET", "k", 1).asText()).isEqualTo("OK");
  }

  private static List<String> settings(ServerConnection client) {
    return List.of("appendfsync", "appendonly").stream()
        .map(name -> client.call("CONFIG", "GET", name).asList().getLast().asText())
        .toList();
  }
}
