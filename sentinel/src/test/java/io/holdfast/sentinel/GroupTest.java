package io.holdfast.sentinel;

import static io.holdfast.sentinel.TestCluster.CREDENTIALS;
import static io.holdfast.sentinel.TestCluster.await;
import static io.holdfast.sentinel.TestCluster.freeAddress;
import static io.holdfast.sentinel.TestCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.cluster.Accounts;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.sentinel.TestCluster.Host;
import io.holdfast.sentinel.control.Status;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import jdk.jfr.Recording;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Three sentinels, through failovers and changes to their own group. */
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class GroupTest {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  @TempDir Path root;
  private TestCluster cluster;
  private Host first;

  @BeforeEach
  void prepare() throws IOException {
    cluster = new TestCluster(root, 3);
    first = cluster.sentinels.getFirst();
  }

  @AfterEach
  void stop() throws Exception {
    cluster.close();
  }

  @Test
  void theMostAdvancedReplicaTakesOverAlthoughTheLeaderDiesToo() throws IOException {
    cluster.start();
    FakeNode master = cluster.addNode("a", 9);
    FakeNode laggard = cluster.addNode("b", 5);
    FakeNode heir = cluster.addNode("c", 9);
    Host leader = cluster.leader();
    Host witness = cluster.others(leader).getFirst();
    try (ServerConnection subscriber = witness.connect()) {
      subscriber.call("SUBSCRIBE", "+switch-master");
      leader.close();
      master.close();
      assertThat(subscriber.poll(PATIENCE).orElseThrow().asList().getLast().asText())
          .isEqualTo("main 127.0.0.1 %d 127.0.0.1 %d", master.address.port(), heir.address.port());
      assertThat(witness.shard().master().id()).isEqualTo("c");
    }

    laggard.offset = heir.offset;
    assertThat(witness.call("SENTINEL", "FAILOVER", "main")).isEqualTo(Resp.Simple.OK);
    assertThat(witness.shard().master().id()).isEqualTo("b");
    assertThat(witness.call("HOLDFAST", "FORGET", master.address)).isEqualTo(Resp.Simple.OK);
    leader.start();
    await(() -> leader.call("HOLDFAST", "EVENTS", 0).equals(witness.call("HOLDFAST", "EVENTS", 0)));
    assertThat(leader.shard().nodes()).hasSize(2);
  }

  @Test
  void foundingWaitsForEveryListedSentinelAndSaysWhoIsMissing() throws IOException {
    Host last = cluster.sentinels.getLast();
    for (Host host : cluster.others(last)) {
      host.start();
    }
    await(() -> first.status().waiting().contains(last.address + " refused the connection"));
    last.start(cluster.addresses(), new Credentials(CREDENTIALS.password(), "another secret"));
    await(
        () -> first.status().waiting().contains(last.address + " has a different cluster secret"));
    assertThat(first.status().sentinels()).isEmpty();
    last.close();
    last.start();
    cluster.awaitGroup();
  }

  @Test
  @Tag("slow")
  void eachSentinelLosesItsDiskThreeTimesAndThreeVotersRemain() throws IOException {
    cluster.start();
    FakeNode master = cluster.addNode("a", 1);
    cluster.addNode("b", 1);
    for (int round = 0; round < 3; round++) {
      for (Host host : cluster.sentinels) {
        String before = host.id();
        host.close();
        if (round == 0) { // Keeping the id and losing the vote is no better than losing both.
          Files.delete(filesNamed(host, "raft-meta").getFirst());
        } else {
          host.wipe();
        }
        host.start();
        cluster.awaitGroup();
        assertThat(host.id()).isNotEqualTo(before);
      }
    }
    master.close();
    await(() -> first.shard().master().id().equals("b"));
  }

  @Test
  @Tag("slow")
  void twoBlankSentinelsCannotOutvoteTheOneThatRemembers() throws IOException {
    cluster.start();
    FakeNode master = cluster.addNode("a", 1);
    FakeNode replica = cluster.addNode("b", 1);
    ClusterMap before = first.status().map();
    cluster.others(first).forEach(Host::close);
    await(() -> first.status().waiting() != null);
    for (Host host : cluster.others(first)) {
      host.wipe();
      host.start();
      await(() -> host.status().waiting().contains("holdfast recover"));
    }
    assertThat(first.status().waiting()).contains("no leader");

    assertThat(first.call("HOLDFAST", "RECOVER")).isEqualTo(Resp.Simple.OK);
    cluster.awaitGroup();
    assertThat(replica.map().clusterId()).isEqualTo(before.clusterId());
    assertThat(first.shard().epoch()).isGreaterThan(before.version());
    master.close();
    await(() -> first.shard().master().id().equals("b"));
  }

  @Test
  void aNewGroupRecoversFromTheNodesButNotWithoutAnInSyncOneUnlessForced() throws IOException {
    cluster.start();
    FakeNode master = cluster.addNode("a", 1);
    FakeNode replica = cluster.addNode("b", 1);
    // With these the map is larger than any other change may be.
    for (String user : List.of("x", "y", "z")) {
      Change change = new Change.SetUser(user, null, user.repeat(349_400));
      await(
          () -> {
            Host leader = cluster.leader();
            master.send(
                leader.address,
                new Message.Forward(cluster.others(leader).getFirst().address, change, null));
            return Accounts.in(replica.map().settings()).containsKey(user);
          });
    }
    await(() -> replica.map().withoutUsers().equals(first.status().map()));
    cluster.sentinels.forEach(Host::close);
    master.close();
    for (Host host : cluster.sentinels) {
      host.wipe();
      host.address = freeAddress();
    }
    cluster.start();
    Host follower = cluster.others(cluster.leader()).getFirst();

    assertThat(follower.call("HOLDFAST", "RECOVER").toString()).contains("no node with a map");
    assertThat(follower.call("HOLDFAST", "RECOVER", replica.address).toString())
        .contains(master.address + "] do not answer");
    assertThat(follower.call("HOLDFAST", "RECOVER", "FORCE", replica.address))
        .isEqualTo(Resp.Simple.OK);
    assertThat(replica.map().shard("main").orElseThrow().master().id()).isEqualTo("b");
    assertThat(Accounts.in(replica.map().settings())).containsOnlyKeys("x", "y", "z");
  }

  @Test
  void aSentinelJoinsAndAnotherIsForgottenAndCannotComeBack() throws IOException {
    cluster.start();
    cluster.addHost().start();
    cluster.awaitGroup();
    Host leader = cluster.leader();
    Host follower = cluster.others(leader).getFirst();
    assertThat(follower.call("HOLDFAST", "FORGET", leader.address)).isEqualTo(Resp.Simple.OK);
    assertStopsAsRemoved(leader);
    leader.start();
    assertStopsAsRemoved(leader);
    cluster.sentinels.remove(leader);
    cluster.awaitGroup();

    Host next = cluster.leader();
    Host down = cluster.others(next).getFirst();
    down.close();
    long closedAt = System.nanoTime();
    await(() -> next.status().sentinels().stream().anyMatch(Status.Voter::down));
    // Raft counts a follower as running for a second, and heard it later than the votes did.
    await(() -> Duration.ofNanos(System.nanoTime() - closedAt).toMillis() > 1100);
    assertThat(next.call("HOLDFAST", "FORGET", next.address).toString()).contains("too few");
    assertThat(next.call("HOLDFAST", "FORGET", down.address)).isEqualTo(Resp.Simple.OK);
    cluster.sentinels.remove(down);
    cluster.awaitGroup();
  }

  @Test
  void theWholeGroupComesBackAtOtherAddresses() throws IOException {
    cluster.start();
    FakeNode master = cluster.addNode("a", 1);
    cluster.addNode("b", 1);
    for (Host host : cluster.sentinels) {
      host.close();
      host.address = new Address("localhost", Ports.free());
      host.raftPort = Ports.free();
    }
    cluster.start();
    master.close();
    await(() -> first.shard().master().id().equals("b"));
  }

  @Test
  void theLogIsCompactedAndASentinelThatWasAwayGetsTheSnapshot() throws IOException {
    cluster.start();
    FakeNode node = cluster.addNode("a", 1);
    Host leader = cluster.leader();
    Host away = cluster.others(leader).getFirst();
    away.close();
    AtomicInteger sent = new AtomicInteger();
    // An election drops what was being proposed, so this goes on until enough is logged.
    await(
        () -> {
          for (int i = 0; i < 25; i++) {
            Change change = new Change.Announce("+test", "event " + sent.incrementAndGet());
            for (Host host : cluster.others(away)) {
              node.send(host.address, new Message.Forward(away.address, change, null));
            }
          }
          return leader.status().lastEvent() > 600;
        });
    patiently()
        .ignoreExceptionsInstanceOf(UncheckedIOException.class) // A file went during the walk.
        .until(() -> filesNamed(leader, "log_0-.*").isEmpty());
    Callable<Boolean> caughtUp =
        () -> away.call("HOLDFAST", "EVENTS", 0).equals(leader.call("HOLDFAST", "EVENTS", 0));
    Path recorded = root.resolve("flushes.jfr");
    try (Recording flushes = new Recording()) {
      flushes.enable("jdk.FileForce").withoutThreshold();
      flushes.start();
      away.start();
      await(caughtUp);
      flushes.dump(recorded);
    }
    assertThat(RecordingFile.readAllEvents(recorded))
        .map(flush -> String.valueOf(flush.getString("path")))
        .anyMatch(
            path ->
                path.startsWith(away.dir + "/") && path.matches(".*/tmp/.*/snapshot\\.\\d+_\\d+"));
    away.close();
    away.start();
    await(caughtUp);

    away.close();
    for (Path snapshot : filesNamed(away, "snapshot\\.\\d+_\\d+")) {
      Files.writeString(snapshot, Files.readString(snapshot).replace("event ", "Event "));
    }
    assertThatIOException()
        .isThrownBy(away::start)
        .withMessageMatching(".*snapshot\\.\\d+_\\d+ is damaged.*");
  }

  private static void assertStopsAsRemoved(Host host) {
    assertThat(host.process.stopped())
        .failsWithin(PATIENCE)
        .withThrowableThat()
        .withMessageContaining("removed from its group");
  }

  static List<Path> filesNamed(Host host, String pattern) throws IOException {
    try (Stream<Path> files = Files.walk(host.dir)) {
      return files.filter(file -> file.getFileName().toString().matches(pattern)).toList();
    }
  }
}
