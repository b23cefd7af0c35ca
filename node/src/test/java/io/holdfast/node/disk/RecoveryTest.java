package io.holdfast.node.disk;

import static io.holdfast.node.TestShard.until;
import static io.holdfast.node.disk.Machines.error;
import static io.holdfast.protocol.cluster.Durability.FLUSH;
import static io.holdfast.protocol.cluster.Durability.LOG;
import static io.holdfast.protocol.cluster.Durability.MEMORY;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.cluster.StoredCopy;
import io.holdfast.node.disk.Machines.Machine;
import io.holdfast.node.store.EvictionPolicy;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What a node that stands alone finds after a crash, a power cut or damage. */
class RecoveryTest {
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
  void aCrashLosesNothingAndTheLogReplaysAtItsOwnTimes() throws IOException {
    AtomicLong clock = new AtomicLong(System.currentTimeMillis());
    ServerConnection client = machines.start(disk, config -> config.wallClock(clock::get)).client();
    String sha = client.call("SCRIPT", "LOAD", "return 7").asText();
    client.call("SET", "short", "a", "PX", 1000);
    client.call("APPEND", "short", "b");
    client.call("SET", "long", "v".repeat(1_000_000), "EX", 100);
    client.call("SELECT", 3);
    client.call("SADD", "set", 1, 2, 3);
    String popped = client.call("SPOP", "set").asText();
    clock.addAndGet(40_000);

    client =
        machines
            .start(disk.afterCrash(), config -> config.threads(1).wallClock(clock::get))
            .client();

    assertThat(client.call("EVALSHA", sha, 0).asLong()).isEqualTo(7);
    assertThat(client.call("EXISTS", "short").asLong()).isZero();
    assertThat(client.call("TTL", "long").asLong()).isEqualTo(60);
    client.call("SELECT", 3);
    assertThat(client.call("SCARD", "set").asLong()).isEqualTo(2);
    assertThat(client.call("SISMEMBER", "set", popped).asLong()).isZero();
  }

  @Test
  void aPopWhoseReplyWasNotSentIsPutBackAndOneThatWasIsNot() throws IOException {
    Machine first = machines.start(disk, FLUSH);
    first.client().call("RPUSH", "jobs", "done", "in doubt", "waiting");
    first.client().call("BLPOP", "jobs", 0);
    first.client().call("SET", "after", "its receipt");
    long before = disk.used();
    disk.stallFlushes(_ -> true);
    first.client().send("BLPOP", "jobs", 0);
    until(() -> disk.used() > before && holds(disk, "HF.POPPED") == 2);

    ServerConnection client = machines.start(disk.afterCrash(), LOG).client();

    assertThat(client.call("LRANGE", "jobs", 0, -1).asList())
        .map(job -> job.asText())
        .containsExactly("in doubt", "waiting");
  }

  /** The images are taken between any two steps of writing, flushing, saving and recovering. */
  @Test
  void underFlushAPowerCutAtAnyStepLosesNoAcknowledgedWrite() throws IOException {
    record Image(FaultyDisk disk, long acknowledged) {}
    Random random = new Random(1);
    AtomicLong acknowledged = new AtomicLong();
    List<Image> images = new ArrayList<>();
    FaultyDisk current = disk;
    for (int run = 0; run < 3; run++) {
      FaultyDisk watched = current;
      watched.afterEachChange(
          () -> images.add(new Image(watched.afterPowerCut(random), acknowledged.get())));
      ServerConnection client = machines.start(watched, FLUSH).client();
      for (int i = 0; i < 6; i++) {
        acknowledged.set(client.call("RPUSH", "list", "x".repeat(random.nextInt(2000))).asLong());
        if (i == 3) {
          assertThat(client.call("SAVE").asText()).isEqualTo("OK");
        }
      }
      watched.afterEachChange(() -> {});
      current = watched.afterPowerCut(random);
    }

    assertThat(images).hasSizeGreaterThan(60);
    Machine inspector = machines.start(new FaultyDisk(), MEMORY);
    for (Image image : images) {
      assertThat(
              inspector.load(image.disk()) ? inspector.client().call("LLEN", "list").asLong() : 0)
          .isBetween(image.acknowledged(), image.acknowledged() + 1);
    }
  }

  @Test
  void aRunIsCertainAfterACrashOrACleanStopAndInDoubtAfterAReboot() throws IOException {
    Machine machine = machines.start(disk, LOG);
    machine.client().call("SET", "k", "v");
    assertThat(describe(disk.afterCrash()).inDoubt()).isEmpty();
    assertThat(describe(disk.afterWorstPowerCut()).inDoubt()).hasSize(1);

    machine.client().call("CONFIG", "SET", "durability", "flush");
    machine.client().call("SET", "k", "flushed");
    assertThat(describe(disk.afterWorstPowerCut()).certain()).hasSize(1);

    machine.client().call("CONFIG", "SET", "durability", "log");
    machine.client().call("SET", "k", "written");
    assertThat(describe(disk.afterWorstPowerCut()).inDoubt()).hasSize(1);

    machine.node().close();
    assertThat(describe(disk.afterWorstPowerCut()).certain()).hasSize(1);
  }

  @Test
  void aFlushThatFailsAtTheStartIsNotBelievedAtTheNext() throws IOException {
    machines.start(disk, LOG).client().call("SET", "k", "v");
    FaultyDisk crashed = disk.afterCrash();
    crashed.failFlushes(_ -> true);

    assertThatThrownBy(() -> machines.start(crashed, LOG)).hasMessageContaining("Input/output");

    assertThat(describe(crashed).certain()).isEmpty();
  }

  @Test
  void aTornTailIsCutWhereverItEnds() throws IOException {
    Machine machine = machines.start(disk, LOG);
    disk.stallFlushes(_ -> true);
    machine.client().call("SET", "k", "whole");
    String name = disk.segments().getLast();
    machine.client().send("MSET", "k", "torn", "other", "torn");
    until(() -> holds(disk, "torn") == 2);
    byte[] whole = disk.get(name);
    long end = StoredFiles.inspect(disk).offset();

    for (int missing = 1; missing < 80; missing++) {
      FaultyDisk torn = disk.afterCrash();
      torn.put(name, Arrays.copyOf(whole, whole.length - missing));
      StoredFiles files = StoredFiles.inspect(torn);
      assertThat(files.damage()).isNull();
      assertThat(files.offset()).isLessThan(end);
    }
    FaultyDisk torn = disk.afterCrash();
    torn.put(name, Arrays.copyOf(whole, whole.length - 5));
    machines.start(torn, LOG).client().call("APPEND", "k", "!");
    assertThat(machines.start(torn.afterCrash(), LOG).client().call("GET", "k").asText())
        .isEqualTo("whole!");
  }

  @Test
  void damageToAnyFlushedByteIsToldFromATornTail() throws IOException {
    Machine machine = machines.start(disk, FLUSH);
    machine.client().call("SET", "a", 1);
    machine.client().call("SET", "b", "last");
    String name = disk.segments().getLast();
    int records = text(disk).indexOf("last") + "last\r\n".length();
    until(() -> disk.get(name).length > records); // The note that they are flushed.
    disk.openToWrite(name).flush();
    byte[] whole = disk.get(name);

    for (int at = LogFrame.PREAMBLE_BYTES; at < records; at++) {
      FaultyDisk rebooted = disk.afterWorstPowerCut();
      byte[] flipped = whole.clone();
      flipped[at] ^= 1;
      rebooted.put(name, flipped);
      assertThat(StoredFiles.inspect(rebooted).damage())
          .as("byte %d", at)
          .contains(name, "at byte");
    }
  }

  @Test
  void aDamagedLogIsRefusedAndLeftAloneUntilTheLossIsAccepted() throws IOException {
    FaultyDisk damaged = withDamage();
    String name = damaged.segments().getLast();
    byte[] bytes = damaged.get(name);

    assertThatThrownBy(() -> machines.start(damaged, LOG))
        .hasMessageContainingAll(name, "at byte", "touch /disk/accept-loss");
    assertThat(damaged.get(name)).isEqualTo(bytes);

    damaged.put("accept-loss", new byte[0]);
    ServerConnection client = machines.start(damaged, LOG).client();
    client.call("SET", "new", 1);
    assertThat(damaged.list())
        .doesNotContain("accept-loss")
        .anyMatch(file -> file.matches("aside-\\d+-" + name));
    assertThat(machines.start(damaged.afterCrash(), LOG).client().call("KEYS", "*").asList())
        .map(key -> key.asText())
        .containsExactlyInAnyOrder("before", "new");
  }

  @Test
  void aCrashWhileALossIsBeingAcceptedLosesNoMore() throws IOException {
    FaultyDisk damaged = withAcceptedDamage();
    List<FaultyDisk> images = new ArrayList<>();
    damaged.afterEachChange(
        () -> {
          if (damaged.list().stream().anyMatch(name -> name.startsWith("aside-"))) {
            images.add(damaged.afterCrash());
          }
        });
    machines.start(damaged, LOG).client().call("WAITAOF", 1, 0, 0);
    damaged.afterEachChange(() -> {});

    for (FaultyDisk image : images.subList(0, 5)) {
      assertThat(machines.start(image, LOG).client().call("EXISTS", "before").asLong()).isOne();
      assertThat(image.list()).filteredOn(name -> name.startsWith("aside-")).hasSize(2);
    }
  }

  @Test
  void damagedFilesAreStillSetAsideWhenTheFirstAttemptFails() throws IOException {
    FaultyDisk damaged = withAcceptedDamage();
    String name = damaged.segments().getLast();
    damaged.failRenames(file -> file.equals("snapshot"));
    Machine machine = machines.start(damaged, LOG);
    until(() -> machine.info("disk_status").equals("failed"));

    damaged.mend();
    until(() -> machine.info("disk_status").equals("ok"));

    assertThat(damaged.list()).anyMatch(file -> file.matches("aside-\\d+-" + name));
  }

  @Test
  void aSegmentThatBeginsWhereTheSnapshotEndsMayBeTornToo() throws IOException {
    ServerConnection client = machines.start(disk, FLUSH).client();
    client.call("MULTI");
    client.call("SET", "k", "v".repeat((int) LogWriter.SEGMENT_BYTES));
    client.call("SET", "k", "saved");
    client.call("EXEC");
    client.call("SAVE");
    disk.stallWrites(_ -> disk.segments().size() > 1);
    client.send("SET", "k", "never written");
    until(() -> disk.segments().size() > 1);

    assertThat(machines.start(disk.afterCrash(), LOG).client().call("GET", "k").asText())
        .isEqualTo("saved");
  }

  @Test
  void theLogIsReplacedByASnapshotOnceItHasOutgrownIt() throws IOException {
    Machine machine = machines.start(disk, LOG);
    String value = "v".repeat(1 << 20);
    for (int i = 0; i < 70; i++) {
      machine.client().call("SET", "k" + i % 2, i + value);
    }
    until(() -> disk.used() < 32 << 20);

    FaultyDisk crashed = disk.afterCrash();
    assertThat(machines.start(crashed, LOG).client().call("GETRANGE", "k1", 0, 2).asText())
        .isEqualTo("69v");
  }

  @Test
  void aMissingSegmentIsDamage() throws IOException {
    ServerConnection client = machines.start(disk, FLUSH).client();
    for (int i = 0; i < 3; i++) {
      client.call("SET", "k", "v".repeat(i < 2 ? (int) LogWriter.SEGMENT_BYTES : 1));
    }
    assertThat(disk.segments()).hasSize(3);

    for (String name : disk.segments().subList(0, 2)) {
      FaultyDisk rebooted = disk.afterWorstPowerCut();
      rebooted.delete(name);
      assertThat(StoredFiles.inspect(rebooted).damage()).contains("is damaged");
    }
  }

  @Test
  void filesLargerThanMaxmemoryLoadWholeAndThePolicyThenApplies() throws IOException {
    String value = "v".repeat(10_000);
    machines
        .start(disk, LOG)
        .client()
        .pipeline(IntStream.range(0, 600).mapToObj(i -> List.of("SET", i, value)).toList());

    ServerConnection client =
        machines
            .start(
                disk.afterCrash(),
                config -> config.maxMemory(2 << 20).policy(EvictionPolicy.NOEVICTION))
            .client();

    assertThat(client.call("DBSIZE").asLong()).isEqualTo(600);
    assertThat(error(client, "SET", "more", value)).startsWith("OOM");
    client.call("CONFIG", "SET", "maxmemory-policy", "allkeys-lru");
    assertThat(client.call("SET", "more", value).asText()).isEqualTo("OK");
    assertThat(client.call("DBSIZE").asLong()).isLessThan(300);
  }

  @Test
  void subscribersDoNotHearTheLogAgain() throws IOException {
    machines.start(disk, LOG).client().call("PUBLISH", "news", "old");
    Machine next = machines.start(new FaultyDisk(), MEMORY);
    try (ServerConnection subscriber = next.connect()) {
      subscriber.call("SUBSCRIBE", "news");

      next.load(disk.afterCrash());
      next.client().call("PUBLISH", "news", "new");

      assertThat(subscriber.poll(Duration.ofSeconds(30)).orElseThrow().asList().getLast().asText())
          .isEqualTo("new");
    }
  }

  @Test
  void aLogIsCutBackToAnyRecordAndACrashMeanwhileKeepsAllBeforeIt() throws IOException {
    Machine machine = machines.start(disk, FLUSH);
    machine.client().call("SET", "first", 1);
    machine.client().call("EVAL", "return redis.call('SET', 'kept', 1)", 0);
    long kept = machine.node().engine().log().tail();
    machine
        .client()
        .pipeline(IntStream.range(0, 50).mapToObj(i -> List.of("SET", "cut" + i, 1)).toList());
    String log = text(disk);
    long secondRecord =
        kept + log.indexOf("*3", log.indexOf("cut0")) - log.indexOf("*3", log.indexOf("kept"));
    Random random = new Random(2);

    for (long offset : List.of(kept, secondRecord)) {
      FaultyDisk cut = disk.afterCrash();
      StoredFiles before = StoredFiles.inspect(cut);
      List<FaultyDisk> images = new ArrayList<>();
      cut.afterEachChange(
          () -> images.addAll(List.of(cut.afterCrash(), cut.afterPowerCut(random))));
      LogRepair.cut(cut, before.segments(), offset, before.mark());

      assertThat(StoredFiles.inspect(cut.afterWorstPowerCut()).offset()).isEqualTo(offset);
      for (FaultyDisk image : images) {
        assertThat(StoredFiles.inspect(image).damage()).isNull();
        assertThat(StoredFiles.inspect(image).offset()).isGreaterThanOrEqualTo(offset);
      }
    }
  }

  /** Files whose log sets "before", "damaged" and "after", with a bit flipped in the second. */
  private FaultyDisk withDamage() throws IOException {
    ServerConnection writer = machines.start(disk, FLUSH).client();
    List.of("before", "damaged", "after").forEach(key -> writer.call("SET", key, 1));
    FaultyDisk damaged = disk.afterCrash();
    String name = damaged.segments().getLast();
    byte[] bytes = damaged.get(name);
    bytes[text(damaged).indexOf("damaged")] ^= 1;
    damaged.put(name, bytes);
    return damaged;
  }

  private FaultyDisk withAcceptedDamage() throws IOException {
    FaultyDisk damaged = withDamage();
    damaged.put("accept-loss", new byte[0]);
    return damaged;
  }

  private static StoredCopy describe(FaultyDisk disk) throws IOException {
    return StoredFiles.inspect(disk).describe(disk.bootId(), 0);
  }

  private static String text(FaultyDisk disk) {
    return new String(disk.get(disk.segments().getLast()), StandardCharsets.ISO_8859_1);
  }

  private static int holds(FaultyDisk disk, String word) {
    return text(disk).split(word, -1).length - 1;
  }
}
