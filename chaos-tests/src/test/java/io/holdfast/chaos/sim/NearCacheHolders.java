package io.holdfast.chaos.sim;

import io.holdfast.node.cluster.ClientLease;
import io.holdfast.node.cluster.Recall;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * One run of a node's side of near caches, on the product's {@link ClientLease} and {@link Recall}.
 */
final class NearCacheHolders {
  /** One connection's cache. It outlives the connection. */
  final class Holder {
    private final NearClient.Line line;
    private final ClientLease lease = new ClientLease();
    private final Set<Integer> slots = new HashSet<>();

    private Holder(NearClient.Line line) {
      this.line = line;
    }

    void renew(long askedAt) {
      line.granted(askedAt, lease.renew(node.clock(), node.frontEnd.servingState()));
    }

    void acknowledge(long count) {
      lease.acknowledge(count);
      node.frontEnd.serve();
    }

    private Recall.Wait invalidate(Integer slot) {
      return lease.invalidate(node.clock(), () -> line.invalidated(slot));
    }
  }

  private final SimNode node;
  private final List<Holder> holders = new ArrayList<>();
  private final Map<Integer, Recall> recalls = new HashMap<>();

  NearCacheHolders(SimNode node) {
    this.node = node;
  }

  Holder open(NearClient.Line line) {
    holders.add(new Holder(line));
    return holders.getLast();
  }

  /** A master runs a command. Returns what its reply must wait for, or null. */
  Recall ran(FrontEnd.Command command) {
    int slot = command.slot();
    if (command.fill() != null) {
      command.fill().holder().slots.add(slot);
    } else if (command.call().write() != 0) {
      Recall.Builder waits = new Recall.Builder();
      holders.forEach(
          holder -> waits.add(holder.slots.remove(slot) ? holder.invalidate(slot) : null));
      Recall own = waits.build();
      if (own != null && node.cluster.sabotage != Sabotage.NEAR_RECALL) {
        recalls.put(slot, Recall.both(recalls.get(slot), own, node.clock()));
        after(own, node.frontEnd::serve);
      }
    }
    return recalls.get(slot);
  }

  /** Empties every cache, and goes on once each has said so or has run out of lease. */
  void recallAll(Sabotage skipsIt, Runnable then) {
    Recall.Builder waits = new Recall.Builder();
    if (node.cluster.sabotage != skipsIt) {
      holders.forEach(holder -> waits.add(holder.invalidate(null)));
    }
    after(waits.build(), then);
  }

  void closeAll() {
    holders.forEach(holder -> holder.line.closed());
  }

  private void after(Recall recall, Runnable then) {
    if (recall == null || recall.isOver(node.clock())) {
      then.run();
    } else {
      Lane lane = node.data;
      node.time.after(Timeline.millis(4), () -> lane.run(() -> after(recall, then)));
    }
  }
}
