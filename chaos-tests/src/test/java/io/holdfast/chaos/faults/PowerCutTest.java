package io.holdfast.chaos.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.load.Receipts.Audit;
import io.holdfast.chaos.rig.Disks;
import io.holdfast.chaos.rig.Hosts;
import io.holdfast.chaos.rig.LocalCluster;
import java.nio.file.Path;
import java.util.Random;
import java.util.concurrent.Callable;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;

/** Whole shards lose their power, and with it all that the kernel had not been told to flush. */
@Tag("root")
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class PowerCutTest {
  private static final int MOST_CUTS = 8;

  private static Testbed<LocalCluster> bed;
  private final Random random = new Random(1);

  @BeforeAll
  static void start() throws Exception {
    Path home = Testbed.newHome();
    System.out.println("The logs are in " + home);
    bed = Testbed.holdfast(home, new Disks(Hosts.LOOPBACK));
  }

  @AfterAll
  static void stop() {
    bed.close();
  }

  @BeforeEach
  void mend() {
    bed.mend();
  }

  @Test
  @Order(1)
  void underLogOnlyTheLastMomentIsLostAndThatIsAnnounced() throws Exception {
    Audit audit = untilLoss(() -> Blackout.ofShard(bed, random).measurePowerCut());

    assertThat(audit.faults()).isEmpty();
    bed.mend();
    bed.cluster.run("verify").success();
  }

  @Test
  @Order(2)
  void theCheckSeesALossThatIsNotAnnounced() throws Exception {
    Audit audit =
        untilLoss(() -> Blackout.ofShard(bed, random).measure(bed.disks()::rebootInSecret));

    assertThat(audit.faults()).isNotEmpty().allMatch(fault -> fault.contains("unannounced"));
  }

  @Test
  @Order(3)
  void underFlushNothingIsLostThoughTheSentinelsGoToo() throws Exception {
    Blackout.setDurability(bed, "flush");
    bed.startLoad();

    Blackout.ofEverything(bed, random).cutPower().restart();

    bed.mend(); // Which no announced loss would pass.
    bed.finishLoad().assertSafe();
    bed.cluster.run("verify").success();
  }

  @Test
  @Tag("long")
  @Order(4) // It leaves the nodes unable to flush.
  void theCheckSeesNodesWhoseFlushesDoNothing() throws Exception {
    Blackout.setDurability(bed, "flush");
    for (var node : bed.cluster.nodes()) {
      bed.cluster.server(node).environment().put("LD_PRELOAD", "libeatmydata.so");
    }
    Blackout.ofShard(bed, random).kill();
    bed.mend();
    bed.cluster.nodes().forEach(bed.disks()::flush);

    Audit audit = Blackout.ofShard(bed, random).measurePowerCut();

    assertThat(audit.faults()).anyMatch(fault -> fault.contains("too much"));
  }

  /** A cut that falls just after a flush takes nothing, and so proves nothing. */
  private static Audit untilLoss(Callable<Audit> cut) throws Exception {
    for (int i = 0; i < MOST_CUTS; i++) {
      Audit audit = cut.call();
      System.out.println(audit);
      if (audit.lost() > 0) {
        return audit;
      }
      bed.mend();
    }
    throw new AssertionError("no power cut took anything");
  }
}
