package io.holdfast.chaos.faults;

import io.holdfast.protocol.Address;
import java.util.EnumSet;
import java.util.Random;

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
  HANDOVER_WITH_DISKS_FULL;

  /** Returns when the shard takes writes again, with the fault still in force. */
  void strike(Testbed<?> bed, Random random) throws Exception {
    Address master = bed.master();
    inflict(bed, master, bed.replicas().get(random.nextInt(2)));
    if (EnumSet.of(REPLICA_CRASH, REPLICA_FREEZE, REPLICA_CUT_OFF, DELAY, MOVE).contains(this)) {
      bed.load().awaitWrites();
    } else {
      bed.load().awaitSuccessorTo(master);
    }
  }

  private void inflict(Testbed<?> bed, Address master, Address replica) throws Exception {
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
      case MOVE -> ((WideTestbed) bed).moveSlots(() -> {});
      case CRASH_DURING_MOVE -> ((WideTestbed) bed).moveSlots(() -> bed.kill(master));
      case CRASH_WITH_LEADERS_DISK_FULL -> {
        ((WideTestbed) bed).fillLeadersDisk();
        bed.kill(master);
      }
      case HANDOVER_WITH_DISKS_FULL -> {
        ((WideTestbed) bed).fillNodesDisks();
        bed.cluster.handOver();
      }
    }
  }
}
