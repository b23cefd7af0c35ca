package io.holdfast.chaos.faults;

import static io.holdfast.chaos.rig.Deployment.SHARD;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.rig.Program;
import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Handovers and clean stops, which must cost neither a write nor a full sync. */
@Tag("slow")
class PlannedStopTest extends Scenario {
  @Test
  void handoversUnderLoadNeedNoFullSync() throws Exception {
    long before = cluster.fullSyncs();

    for (int i = 0; i < 5; i++) {
      Address old = bed.master();
      cluster.handOver();
      bed.load().awaitSuccessorTo(old);
      cluster.awaitWhole();
    }

    assertThat(cluster.fullSyncs()).isEqualTo(before);
  }

  @Test
  void aHandoverIsRolledBackWhenItsTargetDiesMidway() throws Exception {
    Address master = bed.master();
    Address target = bed.replicas().getFirst();
    Address leader = cluster.leader();
    try (ServerConnection operator = cluster.open(leader)) {
      firstMap(
          leader,
          () -> {
            bed.freeze(target); // So that it cannot finish before it dies.
            operator.send("HOLDFAST", "FAILOVER", SHARD, "TO", target);
          },
          shard -> shard.successor() != null);

      bed.kill(target);

      assertThat(operator.read()).isInstanceOf(Resp.Err.class);
    }
    bed.load().awaitWrites();
    assertThat(events()).contains("+handover");
    assertThat(bed.master()).isEqualTo(master);
  }

  @Test
  void aWholeClusterStoppedAtOnceKeepsEveryKey() throws Exception {
    List<Program> all = cluster.addresses().map(cluster::server).toList();

    all.forEach(server -> server.signal("TERM"));

    assertThat(cluster.nodes()).extracting(node -> cluster.server(node).exit()).containsOnly(0);
    all.forEach(Program::exit);
    bed.mend();
    assertThat(events()).doesNotContain("+lossy-failover", "+empty-start");
  }

  @Test
  void nodesStoppedOneByOneUnderLoadKeepEveryKey() throws Exception {
    for (int left = 3; left > 0; left--) {
      Address master = bed.master();
      assertThat(cluster.server(master).stop()).isZero();
      if (left > 1) {
        bed.load().awaitSuccessorTo(master);
      }
    }

    bed.mend();

    assertThat(events()).doesNotContain("+lossy-failover", "+empty-start");
  }
}
