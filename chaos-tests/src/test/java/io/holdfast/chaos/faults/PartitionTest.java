package io.holdfast.chaos.faults;

import static io.holdfast.chaos.rig.Deployment.SHARD;
import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.rig.Sites;
import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Optional;
import java.util.function.BiConsumer;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Three sites, each with a node, a sentinel and clients of its own, and a network that fails. */
@Tag("root")
class PartitionTest extends Scenario {
  /** Long enough for every lease to run out, and for the clients left behind to keep trying. */
  private static final Duration LINGER = Duration.ofSeconds(1);

  @Test
  void theMasterIsCutOffWithASentinelAndSomeClients() {
    assertMasterIsReplaced(Sites::isolate);
  }

  @Test
  void theMasterIsCutOffWithTheRaftLeader() throws Exception {
    Address beside = nodeBeside(cluster.leader());
    if (!beside.equals(bed.master())) {
      Address old = bed.master();
      cluster.run("failover", SHARD, "--to", beside).success();
      bed.load().awaitSuccessorTo(old);
      cluster.awaitWhole();
    }
    assertMasterIsReplaced(Sites::isolate);
  }

  @Test
  void theMasterHearsNothingButIsHeard() {
    assertMasterIsReplaced(Sites::deafen);
  }

  @Test
  void theMasterHearsAllButIsNotHeard() {
    assertMasterIsReplaced(Sites::mute);
  }

  @Test
  void theMasterCanDialButCannotBeDialled() {
    assertMasterIsReplaced(Sites::wallIn);
  }

  /** It never learns of the failover, so only the replicas' fence stops its writes. */
  @Test
  void theMasterLosesTheSentinelsButNotItsReplicas() {
    assertMasterIsReplaced(
        (sites, master) -> cluster.sentinels().forEach(sentinel -> sites.forbid(sentinel, master)));
  }

  @Test
  void aReplicaThatIsCutOffIsDroppedAndServesNothingStale() throws Exception {
    Address master = bed.master();

    bed.sites().isolate(bed.replicas().getFirst());

    patiently().until(() -> shard().inSync().size() == 2);
    bed.load().awaitWrites();
    Thread.sleep(LINGER);
    assertThat(bed.master()).isEqualTo(master);
  }

  @Test
  void theSitesOfTheMasterAndAReplicaLoseOnlyEachOther() throws Exception {
    bed.sites().separate(bed.master(), bed.replicas().getFirst());

    patiently().until(() -> shard().inSync().size() == 2);
    bed.load().awaitWrites();
    Thread.sleep(LINGER);
  }

  @Test
  void everySiteIsAloneForAWhile() throws Exception {
    cluster.nodes().forEach(bed.sites()::isolate);
    Thread.sleep(LINGER.multipliedBy(3));
  }

  @Test
  void oneOfThreeDistantSitesIsLost() throws Exception {
    bed.sites().slowDown();
    bed.load().awaitWrites();
    assertMasterIsReplaced(Sites::lose);
  }

  private void assertMasterIsReplaced(BiConsumer<Sites, Address> fault) {
    Address master = bed.master();
    try (ServerConnection leftBehind = cluster.open(master)) {
      leftBehind.call("SET", "quiet", "old");
      fault.accept(bed.sites(), master);
      bed.load().awaitSuccessorTo(master);
      call(bed.master(), "SET", "quiet", "new");

      // A write in flight holds up reads of the load's keys. Only the lease can stop this one.
      assertThat(ask(leftBehind, LINGER, "GET", "quiet"))
          .isNotEqualTo(Optional.of(Resp.bulk("old")));
    }
  }

  private static Optional<Resp> ask(ServerConnection node, Duration wait, Object... words) {
    try {
      node.send(words);
      return node.poll(wait);
    } catch (UncheckedIOException _) {
      return Optional.empty();
    }
  }

  private Address nodeBeside(Address sentinel) {
    return cluster.nodes().stream()
        .filter(node -> node.host().equals(sentinel.host()))
        .findAny()
        .orElseThrow();
  }
}
