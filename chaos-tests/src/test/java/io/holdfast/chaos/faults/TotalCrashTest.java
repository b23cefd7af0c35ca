package io.holdfast.chaos.faults;

import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.protocol.Address;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Every process is killed at once under load, which must cost neither a write nor a full sync. */
@Tag("slow")
class TotalCrashTest extends Scenario {
  @ParameterizedTest
  @CsvSource({
    "sentinels, master, replicas",
    "master, replicas, sentinels",
    "replicas, sentinels, master"
  })
  void theClusterComesBackWhicheverStartsFirstOrLast(String first, String second, String third)
      throws Exception {
    Map<String, List<Address>> groups =
        Map.of(
            "sentinels", cluster.sentinels(),
            "master", List.of(bed.master()),
            "replicas", bed.replicas());

    Blackout.ofEverything(bed, new Random(1)).kill();
    List.of(first, second, third).forEach(name -> start(groups.get(name)));

    cluster.awaitWhole();
    assertThat(shard().losses()).isEmpty();
    assertThat(cluster.fullSyncs()).isZero();
  }

  private void start(List<Address> group) {
    group.forEach(server -> cluster.server(server).start());
    group.forEach(server -> patiently().untilAsserted(() -> cluster.open(server).close()));
  }
}
