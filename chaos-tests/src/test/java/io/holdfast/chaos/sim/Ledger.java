package io.holdfast.chaos.sim;

import io.holdfast.protocol.cluster.Durability;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * What has befallen one node's copy, kept apart from anything that the product works out. It says
 * where the first promise allows a loss, and how large.
 */
final class Ledger {
  private static final long FLUSH_INTERVAL = Timeline.millis(200);

  private final SimNode node;
  private final Cluster cluster;

  /** By slot, what must survive although the copy was harmed. */
  private final Map<Integer, Data> owed = new HashMap<>();

  private boolean harmed;
  private boolean wrecked;

  Ledger(SimNode node) {
    this.node = node;
    cluster = node.cluster;
  }

  /** Whether it may lack a write that it acknowledged. */
  boolean harmed() {
    return harmed;
  }

  /** Whether it may lack more than the writes that it had not flushed. */
  boolean wrecked() {
    return wrecked;
  }

  void losesEverything() {
    harmed = true;
    wrecked = true;
    owed.clear();
  }

  /** A power cut, or a flush that failed. */
  void losesUnflushedWrites() {
    boolean flushesEachWrite = cluster.levels.equals(Set.of(Durability.FLUSH));
    if (!harmed && cluster.inSync(node)) {
      long safeUntil =
          flushesEachWrite ? Long.MAX_VALUE : node.flushesKeptUpUntil() - FLUSH_INTERVAL;
      owed.put(Contents.NO_SLOT, node.checker.acknowledgedBefore(safeUntil));
      for (int slot : cluster.slots == null ? List.<Integer>of() : SlotClients.SLOTS) {
        if (cluster.slots.owner(slot).name().equals(node.shard)) {
          owed.put(slot, cluster.slots.checker(slot).acknowledgedBefore(safeUntil));
        }
      }
    }
    harmed |= !flushesEachWrite || node.disk.failing;
  }

  /** The node is in sync, with sound files. */
  void isWhole() {
    harmed = false;
    wrecked = false;
    owed.clear();
  }

  void checkSurvivor(SimNode heir) {
    owed.forEach(
        (slot, data) -> {
          boolean stillOwned =
              slot == Contents.NO_SLOT || cluster.slots.owner(slot).name().equals(node.shard);
          if (stillOwned && !heir.stored().of(slot).includes(data)) {
            throw new Checker.Violation("a power cut took more than the promise allows");
          }
        });
  }

  void lossAnnounced() {
    owed.clear();
  }
}
