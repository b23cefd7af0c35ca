package io.holdfast.chaos.sim;

import io.holdfast.node.cluster.SlotLayout;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * Clients of a few slots. They ask every node, whatever the map says, and each slot has one {@link
 * Checker} wherever it lives: so its history must stay linearizable across its moves.
 */
final class SlotClients {
  /** One in each quarter of the slots. */
  static final List<Integer> SLOTS = List.of(0, 4096, 8192, 12_288);

  private final Cluster cluster;
  private final Timeline time;
  private final Map<Integer, Checker> checkers = new TreeMap<>();
  private boolean lossAnnounced;

  SlotClients(Cluster cluster) {
    this.cluster = cluster;
    time = cluster.time;
    SLOTS.forEach(slot -> checkers.put(slot, new Checker(time, () -> audit(slot))));
    send();
  }

  static List<SlotRange> quarter(int slot) {
    return List.of(new SlotRange(slot, slot + 4095));
  }

  Checker checker(int slot) {
    return checkers.get(slot);
  }

  Shard owner(int slot) {
    List<Shard> owners =
        cluster.consensus.state().map().shards().values().stream()
            .filter(shard -> Contents.covers(shard.slots(), slot))
            .toList();
    if (owners.size() != 1) {
      throw new Checker.Violation("the map gives a slot " + owners.size() + " owners");
    }
    return owners.getFirst();
  }

  /** A slot may carry the loss to any shard, so nothing is promised for the rest of the run. */
  void lossAnnounced() {
    lossAnnounced = true;
    checkers.values().forEach(checker -> checker.lossAnnounced(Long.MAX_VALUE));
  }

  /** Waits until no move is under way, every slot takes writes, and no node has leftovers. */
  void awaitRest() {
    long from = time.now();
    cluster.await("the moves to end", () -> cluster.nodes.stream().allMatch(this::isSettled));
    cluster.await(
        "a write to each slot",
        () ->
            lossAnnounced
                || checkers.values().stream().allMatch(checker -> checker.lastAckAt() > from));
  }

  private boolean isSettled(SimNode node) {
    Shard shard = cluster.shard(node.shard);
    return !node.alive()
        || (shard.move() == null
            && node.stored().layout().equals(SlotLayout.settled(shard.slots())));
  }

  private void send() {
    time.after(time.between(0, cluster.requestGapMillis / 4), this::send);
    int slot = time.pick(SLOTS);
    boolean write = time.chance(cluster.writeShare);
    for (SimNode node : cluster.nodes) {
      node.request(slot, checker(slot), write);
    }
  }

  /** No node outside the owning shard may be ready to serve the slot, and none may lack a write. */
  private void audit(int slot) {
    for (SimNode node : cluster.nodes) {
      boolean serves =
          node.alive()
              && node.frontEnd.servingState().leased(node.clock())
              && node.stored().owns(slot)
              && !node.stored().pauses(slot);
      if (serves && cluster.sabotage == Sabotage.NONE) {
        if (!node.shard.equals(owner(slot).name())) {
          throw new Checker.Violation("a node serves a slot that its shard does not own");
        }
        if (!node.stored().of(slot).includes(checker(slot).acknowledged())) {
          throw new Checker.Violation("a node serves a slot and lacks an acknowledged write");
        }
      }
    }
  }
}
