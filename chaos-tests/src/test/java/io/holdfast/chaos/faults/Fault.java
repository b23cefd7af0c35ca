package io.holdfast.chaos.faults;

import io.holdfast.protocol.Address;
import java.util.EnumSet;
import java.util.Random;
import java.util.Set;

/**
 * What a {@link RandomRun} can do to a shard: to its master, unless the name says otherwise. {@link
 * Testbed#mend} undoes any of them.
 */
enum Fault {
  CRASH,
  FREEZE,
  HANDOVER,
  SIGTERM,
  RESTART_EMPTY,
  CRASH_WITH_LEADER,
  REPLICA_CRASH,
  REPLICA_FREEZE,

  // These need Sites.
  PARTITION,
  HOST_LOSS,
  DEAF,
  MUTE,
  SENTINELS_CUT_OFF,
  REPLICA_CUT_OFF,
  DELAY,

  // These need a WideTestbed.
  MOVE,
  CRASH_DURING_MOVE,
  CRASH_WITH_LEADERS_DISK_FULL,
  DISK_FULL,
  DISK_STALL,
  POWER_CUT,
  REPLICA_DISK_FULL,
  REPLICA_DISK_STALL,
  SHARD_DISKS_FULL,

  // So do these, which end every node of the shard, or every process, and start them again.
  SHARD_CRASH_DURING_MOVE,
  TOTAL_CRASH,
  TOTAL_CRASH_DURING_SNAPSHOT,
  TOTAL_CRASH_DURING_RECOVERY,
  SHARD_POWER_CUT,
  TOTAL_POWER_CUT,
  FLUSHED_SHARD_POWER_CUT,
  FLUSHED_TOTAL_POWER_CUT_DURING_SNAPSHOT,
  FLUSHED_TOTAL_POWER_CUT_DURING_RECOVERY;

  static final Set<Fault> BLACKOUTS =
      EnumSet.range(SHARD_CRASH_DURING_MOVE, FLUSHED_TOTAL_POWER_CUT_DURING_RECOVERY);

  private static final Set<Fault> SPARE_THE_MASTER =
      EnumSet.of(
          REPLICA_CRASH,
          REPLICA_FREEZE,
          REPLICA_CUT_OFF,
          DELAY,
          MOVE,
          REPLICA_DISK_FULL,
          REPLICA_DISK_STALL,
          SHARD_DISKS_FULL);

  /** Returns when the shard takes writes again, with the fault still in force if it allows that. */
  void strike(Testbed<?> bed, Random random) throws Exception {
    Address master = bed.master();
    inflict(bed, master, bed.replicas().get(random.nextInt(2)), random);
    if (SPARE_THE_MASTER.contains(this) || BLACKOUTS.contains(this)) {
      bed.load().awaitWrites();
    } else {
      bed.load().awaitSuccessorTo(master);
    }
  }

  private void inflict(Testbed<?> bed, Address master, Address replica, Random random)
      throws Exception {
    switch (this) {
      case CRASH -> bed.kill(master);
      case FREEZE -> bed.freeze(master);
      case HANDOVER -> bed.cluster.handOver();
      case SIGTERM -> bed.cluster.server(master).stop();
      case RESTART_EMPTY -> bed.restartEmpty(master);
      case CRASH_WITH_LEADER -> {
        bed.kill(bed.cluster.leader());
        bed.kill(master);
      }
      case REPLICA_CRASH -> bed.kill(replica);
      case REPLICA_FREEZE -> bed.freeze(replica);
      case PARTITION -> bed.sites().isolate(master);
      case HOST_LOSS -> bed.sites().lose(master);
      case DEAF -> bed.sites().deafen(master);
      case MUTE -> bed.sites().mute(master);
      case SENTINELS_CUT_OFF ->
          bed.cluster.sentinels().forEach(one -> bed.sites().forbid(one, master));
      case REPLICA_CUT_OFF -> bed.sites().separate(master, replica);
      case DELAY -> bed.sites().slowDown();
      default -> inflictOnWide((WideTestbed) bed, master, replica, random);
    }
  }

  private void inflictOnWide(WideTestbed bed, Address master, Address replica, Random random)
      throws Exception {
    Blackout shard = Blackout.ofShard(bed, random);
    Blackout total = Blackout.ofEverything(bed, random);
    switch (this) {
      case MOVE -> bed.moveSlots(() -> {});
      case CRASH_DURING_MOVE -> bed.moveSlots(() -> bed.kill(master));
      case CRASH_WITH_LEADERS_DISK_FULL -> {
        bed.fillLeadersDisk();
        bed.kill(master);
      }
      case DISK_FULL -> bed.fillDisk(master);
      case DISK_STALL -> bed.stallDisk(master);
      case POWER_CUT -> Blackout.ofHost(bed, master, random).cutPower();
      case REPLICA_DISK_FULL -> bed.fillDisk(replica);
      case REPLICA_DISK_STALL -> bed.stallDisk(replica);
      case SHARD_DISKS_FULL -> bed.fillEveryDisk();
      case SHARD_CRASH_DURING_MOVE -> bed.moveSlots(() -> shard.kill().restart());
      case TOTAL_CRASH -> total.kill().restart();
      case TOTAL_CRASH_DURING_SNAPSHOT -> total.duringSnapshot().kill().countDrafts().restart();
      case TOTAL_CRASH_DURING_RECOVERY -> total.kill().duringRecovery().kill().restart();
      case SHARD_POWER_CUT -> bed.measurePowerCut(shard);
      case TOTAL_POWER_CUT -> bed.measurePowerCut(total);
      case FLUSHED_SHARD_POWER_CUT -> bed.underFlush(() -> shard.cutPower().restart());
      case FLUSHED_TOTAL_POWER_CUT_DURING_SNAPSHOT ->
          bed.underFlush(() -> total.duringSnapshot().kill().countDrafts().cutPower().restart());
      case FLUSHED_TOTAL_POWER_CUT_DURING_RECOVERY ->
          bed.underFlush(() -> total.cutPower().duringRecovery().cutPower().restart());
      default -> throw new AssertionError(this);
    }
  }
}
