package io.holdfast.chaos.faults;

import static io.holdfast.chaos.rig.Deployment.SHARD;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.rig.Debugger;
import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Address;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** A master that answers no client for seconds: it stays if it is working, and goes if not. */
@Tag("slow")
class BusyOrWedgedTest extends Scenario {
  /** Runs for ARGV[1] seconds, and writes all the while. */
  private static final String LONG_SCRIPT =
      """
      local stop, rounds = redis.call('TIME')[1] + ARGV[1], 0
      while tonumber(redis.call('TIME')[1]) < stop do
        for _ = 1, 100000 do end
        rounds = redis.call('INCR', KEYS[1])
      end
      return rounds
      """;

  @Test
  void aScriptOfSevenSecondsCausesNoFailoverAndDropsNoReplica() throws Exception {
    long rounds = call(bed.master(), "EVAL", LONG_SCRIPT, 1, "rounds", 8).asLong();

    bed.load().awaitWrites();
    assertNobodyWasAccused();
    assertThat(call(bed.replicas().getFirst(), "GET", "rounds").asLong()).isEqualTo(rounds);
  }

  /** They have to dial it afresh, while its data threads are taken. */
  @Test
  @Tag("long")
  void norDoSentinelsThatStartDuringALongScriptAccuseIt() throws Exception {
    cluster.sentinels().forEach(bed::kill);
    try (ServerConnection master = cluster.open(bed.master())) {
      master.send("EVAL", LONG_SCRIPT, 1, "rounds", 8);
      cluster.sentinels().forEach(sentinel -> cluster.server(sentinel).start());
      assertThat(master.read().asLong()).isPositive();
    }
    bed.mend();
    assertNobodyWasAccused();
  }

  @Test
  void norDoesACommandThatKeepsMasterAndReplicasBusyForSeconds() throws Exception {
    Address master = bed.master();
    call(
        master, "EVAL", "for i = 1, 1000000 do redis.call('ZADD', KEYS[1], i, i) end", 1, "ledger");
    var words = new ArrayList<Object>(List.of("ZUNIONSTORE", "sum", 30));
    words.addAll(Collections.nCopies(30, "ledger"));

    assertThat(call(master, words.toArray()).asLong()).isEqualTo(1_000_000);

    bed.load().awaitWrites();
    assertNobodyWasAccused();
  }

  /** A debugger stops its data threads. The control thread goes on answering every probe. */
  @Test
  void aWedgedMasterIsFailedOver() throws Exception {
    Address victim = bed.replicas().getFirst();
    Address old = bed.master();
    bed.kill(victim);
    var debugger = new Debugger(cluster.server(victim));
    bed.mend();
    cluster.run("failover", SHARD, "--to", victim).success();
    bed.load().awaitSuccessorTo(old);
    cluster.awaitWhole();

    try (var _ = debugger.stopDataThreads()) {
      bed.load().awaitSuccessorTo(victim);
    }
  }
}
