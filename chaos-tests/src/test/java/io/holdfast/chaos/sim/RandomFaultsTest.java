package io.holdfast.chaos.sim;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.Message;
import io.holdfast.sentinel.core.ClusterState;
import java.util.HashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class RandomFaultsTest {
  @Test
  void promisesHoldUnderRandomFaults() {
    Seeds.play(Long.getLong("sim.seeds", 4_000), Mayhem::run);
  }

  @Test
  void promisesHoldWhileSlotsMove() {
    Seeds.play(Long.getLong("sim.seeds", 550), Mayhem::runSharded);
  }

  @Test
  void aSeedAlwaysPlaysTheSame() {
    for (long seed = 0; seed < 10; seed++) {
      assertThat(Cluster.play(seed, Mayhem::run).time.trace())
          .isEqualTo(Cluster.play(seed, Mayhem::run).time.trace());
    }
  }

  @Test
  void everyMessageAndTheReplicatedStateSurviveJson() {
    Set<Message> messages = new HashSet<>();
    for (long seed = 0; seed < 10; seed++) {
      ClusterState state =
          Cluster.play(
                  seed,
                  cluster -> {
                    cluster.network.wiretap(messages::add);
                    Mayhem.runSharded(cluster);
                  })
              .consensus
              .state();
      assertThat(Json.read(Json.bytes(state), ClusterState.class)).isEqualTo(state);
    }
    assertThat(messages.stream().map(Object::getClass).distinct().count())
        .isGreaterThanOrEqualTo(7);
    for (Message message : messages) {
      assertThat(Json.read(Json.bytes(message), Message.class)).isEqualTo(message);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "FENCING, an acknowledged write was lost",
    "WRITE_HOLDING, an acknowledged write was lost",
    "READ_HOLDING, a write that a master had shown was undone",
    "MASTER_LEASE, a master's read was stale",
    "REPLICA_LEASE, a replica's read missed an acknowledged write",
    "FLUSH, an acknowledged write was lost",
    "CHECKSUM, an acknowledged write was lost",
    "BOOT_TEST, an acknowledged write was lost"
  })
  void aBrokenSafeguardIsCaught(Sabotage sabotage, String violation) {
    assertThat(
            LongStream.range(0, 2000)
                .anyMatch(seed -> outcome(seed, sabotage, Mayhem::run).equals(violation)))
        .as("some seed ends in: " + violation)
        .isTrue();
  }

  @ParameterizedTest
  @CsvSource({
    "PAUSED_READS, a master's read was stale",
    "PAUSE, a replica's read missed an acknowledged write",
    "SWEEP, an acknowledged write was lost"
  })
  void aBrokenSafeguardOfMovesIsCaught(Sabotage sabotage, String violation) {
    assertThat(
            LongStream.range(0, 2000)
                .mapToObj(seed -> outcome(seed, sabotage, Mayhem::runSharded))
                .anyMatch(violation::equals))
        .as("some seed ends in: " + violation)
        .isTrue();
  }

  static String outcome(long seed, Sabotage sabotage, Consumer<Cluster> script) {
    try {
      Cluster.play(
          seed,
          cluster -> {
            cluster.sabotage = sabotage;
            script.accept(cluster);
          });
      return "no violation";
    } catch (AssertionError e) {
      return String.valueOf(e.getCause().getMessage());
    }
  }
}
