package io.holdfast.sentinel;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.sentinel.TestCluster.Host;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import org.awaitility.Awaitility;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A sentinel whose disk fails says so, misleads nobody, and resumes when the disk does. */
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class DiskFaultTest {
  private final List<Path> mounts = new ArrayList<>();
  @TempDir Path root;
  private TestCluster cluster;

  /** A leader's threads in Ratis die of the log that a full disk closed, at any time afterwards. */
  @BeforeEach
  void letThreadsDie() {
    Awaitility.doNotCatchUncaughtExceptionsByDefault();
  }

  @AfterEach
  void stop() throws Exception {
    Awaitility.catchUncaughtExceptionsByDefault();
    cluster.close();
    for (Path mount : mounts) {
      // Ratis leaves a segment that it could not flush for the garbage collector to close.
      run("umount", "--lazy", mount.toString());
    }
  }

  /** Ratis closes itself when it cannot find the segment that it wants to finish. */
  @Test
  void aLoneSentinelWhoseFilesAreAwayResumesWhenTheyAreBack() throws IOException {
    cluster = new TestCluster(root, 1);
    cluster.start();
    Host host = cluster.sentinels.getFirst();
    FakeNode master = cluster.addNode("a", 1);
    FakeNode replica = cluster.addNode("b", 1);
    String id = host.id();
    Path files = host.dir.resolve("raft-" + id);
    Path away = Files.move(files, root.resolve("away"));
    writeUntilItFails(host, host);

    assertThat(masterPort(host)).isEqualTo(master.address.port());
    master.close();
    await(() -> isRefused(host.call("SENTINEL", "MASTERS")));

    Files.move(away, files);
    await(() -> host.status().waiting() == null && masterPort(host) == replica.address.port());
    assertThat(host.id()).isEqualTo(id);
  }

  /** This is how Ratis leaves the files that it tries to replace on a full disk. */
  @Test
  void aSentinelWhoseVoteAndChecksumWereEmptiedKeepsItsIdAndItsMap() throws IOException {
    cluster = new TestCluster(root, 2);
    cluster.start();
    cluster.addNode("a", 1);
    Host host = cluster.sentinels.getFirst();
    String id = host.id();
    cluster.sentinels.forEach(Host::close);
    Path vote = GroupTest.filesNamed(host, "raft-meta").getFirst();
    String cast = Files.readString(vote);
    List<Path> emptied = GroupTest.filesNamed(host, "raft-meta|.*\\.md5");
    assertThat(emptied).hasSizeGreaterThan(1);
    for (Path file : emptied) {
      Files.write(file, new byte[0]);
    }

    host.start();
    assertThat(host.id()).isEqualTo(id);
    assertThat(vote).hasContent(cast);
    await(() -> host.shard() != null); // From the snapshot, since one of two elects no leader.
  }

  @Tag("root")
  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theOthersCarryOnPastAFullDiskAndItsSentinelCatchesUp(boolean leads) throws Exception {
    cluster = new TestCluster(root, 3);
    for (Host host : cluster.sentinels) {
      run("mount", "-t", "tmpfs", "-o", "size=4m", "tmpfs", host.dir.toString());
      mounts.add(host.dir);
    }
    cluster.start();
    FakeNode master = cluster.addNode("a", 1);
    FakeNode replica = cluster.addNode("b", 1);
    Host full = leads ? cluster.leader() : cluster.others(cluster.leader()).getFirst();
    Host well = cluster.others(full).getFirst();
    Path junk = full.dir.resolve("junk");
    try (ServerConnection subscriber = full.connect()) {
      subscriber.call("SUBSCRIBE", "+switch-master");
      assertThatThrownBy(() -> Files.write(junk, new byte[5 << 20]))
          .isInstanceOf(IOException.class);
      writeUntilItFails(well, full);
      await(
          () ->
              well.status().sentinels().stream()
                  .anyMatch(v -> v.address().equals(full.address) && v.fault() != null));
      assertThat(full.status().waiting()).contains("Raft files");

      master.close();
      await(() -> masterPort(well) == replica.address.port());
      assertThatThrownBy(() -> subscriber.poll(Duration.ofSeconds(30)))
          .isInstanceOf(UncheckedIOException.class);
    }
    assertThat(full.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "main"))
        .matches(DiskFaultTest::isRefused);
    assertThat(full.call("SUBSCRIBE", "+switch-master")).matches(DiskFaultTest::isRefused);
    assertThat(full.call("HOLDFAST", "SET", "slowlog-max-len", 1).toString())
        .contains("out of service");
    assertThat(well.call("HOLDFAST", "SET", "slowlog-max-len", 2)).isEqualTo(Resp.Simple.OK);

    Files.delete(junk);
    cluster.awaitGroup();
    assertThat(masterPort(full)).isEqualTo(replica.address.port());
    assertThat(full.call("HOLDFAST", "SET", "lossy-failover", "no")).isEqualTo(Resp.Simple.OK);
    assertThat(full.status().map().settings()).containsEntry("slowlog-max-len", "2");
  }

  private static void await(Callable<Boolean> condition) {
    TestCluster.patiently().until(condition);
  }

  /** Uses up the segment of the log that is open, and so already has its room. */
  private static void writeUntilItFails(Host writer, Host failing) {
    for (int i = 0; failing.status().ownFault() == null; i++) {
      assertThat(i).isLessThan(1000);
      writer.call("HOLDFAST", "SET", "notify-keyspace-events", "K".repeat(3000 + i));
    }
  }

  /** The port that this sentinel hands out, or -1 if it refuses. */
  private static int masterPort(Host host) {
    Resp reply = host.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", "main");
    return isRefused(reply) ? -1 : Integer.parseInt(reply.asList().getLast().asText());
  }

  private static boolean isRefused(Resp reply) {
    return reply instanceof Resp.Err error && error.code().equals("LOADING");
  }

  private static void run(String... command) throws IOException, InterruptedException {
    assertThat(new ProcessBuilder(command).start().waitFor()).isZero();
  }
}
