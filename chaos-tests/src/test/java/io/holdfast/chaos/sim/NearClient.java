package io.holdfast.chaos.sim;

import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A near cache that follows docs/client-protocol.md, and stays with one node whatever the map says,
 * so that a deposed master always has a cache to mislead. It is cut off, or frozen, now and then.
 */
final class NearClient {
  private static final double RENEWAL_MILLIS = 60;
  private static final long FETCH_PATIENCE = Timeline.millis(300);

  /** One key's place in the cache, which is empty until the reply comes. */
  final class Fill {
    private final Line line;
    private final long madeAt = time.now();
    private Data data;
    private long epoch;

    private Fill(Line line) {
      this.line = line;
    }

    NearCacheHolders.Holder holder() {
      return line.holder;
    }

    /** It comes by another connection, so an invalidation may overtake it. */
    void answered(Data reply, long masterEpoch) {
      epoch = masterEpoch;
      time.after(delay(), () -> inbound.run(() -> data = reply));
    }
  }

  /** One connection for leases, which keeps order each way, and what is cached under it. */
  final class Line {
    private final Lane server = node.data;
    private final NearCacheHolders.Holder holder = node.nearCaches.open(this);
    private final Map<Integer, Fill> cached = new HashMap<>();
    private long leasedUntil = Long.MIN_VALUE;
    private long received;
    private long lastIn;
    private long lastOut;
    private boolean open = true;

    void granted(long askedAt, long lease) {
      toClient(
          () -> {
            leasedUntil = Math.max(leasedUntil, askedAt + lease);
            time.after(time.between(0, RENEWAL_MILLIS), this::renew);
          });
    }

    /** Null stands for every slot. */
    void invalidated(Integer slot) {
      toClient(
          () -> {
            cached.keySet().removeIf(held -> slot == null || slot.equals(held));
            long count = ++received;
            toServer(() -> holder.acknowledge(count));
          });
    }

    /** A host that is lost says nothing, so the news may be long in coming. */
    void closed() {
      if (open) {
        open = false;
        time.after(
            time.chance(0.5) ? delay() : time.between(0, 1500),
            () -> inbound.run(() -> line = null));
      }
    }

    private void renew() {
      long askedAt = clock();
      toServer(() -> holder.renew(askedAt));
    }

    private void toClient(Runnable message) {
      if (open) {
        lastIn = Math.max(lastIn, time.now() + delay());
        time.after(lastIn - time.now(), () -> inbound.run(message));
      }
    }

    private void toServer(Runnable message) {
      if (open) {
        lastOut = Math.max(lastOut, time.now() + delay());
        time.after(lastOut - time.now(), () -> outbound.run(() -> server.run(message)));
      }
    }
  }

  private final SimNode node;
  private final Cluster cluster;
  private final Timeline time;
  private final Lane inbound;
  private final Lane outbound;
  private final double clockRate;
  private final double longestDelayMillis;
  private Line line;
  private long frozenUntil;
  private int hits;

  NearClient(SimNode node) {
    this.node = node;
    cluster = node.cluster;
    time = node.time;
    inbound = new Lane(time);
    outbound = new Lane(time);
    clockRate = 0.99 + time.below(21) / 1000.0;
    longestDelayMillis = time.pick(List.of(0.3, 0.3, 5.0, 30.0));
    keepReading();
  }

  int hits() {
    return hits;
  }

  /** Whether it would answer a read by itself now. */
  boolean wouldHit() {
    return line != null
        && clock() < line.leasedUntil
        && line.cached.values().stream().anyMatch(fill -> fill.data != null);
  }

  /** It hears nothing for this long, and goes on reading. */
  void deafen(long duration) {
    time.note("the near cache at " + node, "is deaf for " + duration / 1_000_000 + " ms");
    inbound.hold();
    time.after(duration, inbound::release);
  }

  /** From now on it is deaf, mute or frozen for a part of the time. */
  void keepStalling() {
    long duration = time.between(0, time.pick(List.of(50, 400, 1500)));
    int kind = time.below(3);
    if (kind != 0) {
      deafen(duration);
    }
    if (kind != 1) {
      outbound.hold();
      time.after(duration, outbound::release);
    }
    frozenUntil = kind == 2 ? time.now() + duration : 0;
    time.after(duration + time.between(0, 2000), this::keepStalling);
  }

  private void keepReading() {
    boolean leased = line != null && clock() < line.leasedUntil;
    time.after(time.between(0, leased ? 8 : 60), this::keepReading);
    if (line == null && node.running()) {
      line = new Line();
      line.renew();
    }
    if (line == null || time.now() < frozenUntil) {
      return;
    }
    if (cluster.slots == null) {
      read(Contents.NO_SLOT, node.checker, leased);
    } else {
      int slot = time.pick(SlotClients.SLOTS);
      read(slot, cluster.slots.checker(slot), leased);
    }
  }

  private void read(int slot, Checker judge, boolean leased) {
    Fill fill = line.cached.get(slot);
    if (fill != null && fill.data != null) {
      if (leased || cluster.sabotage == Sabotage.NEAR_LEASE) {
        hits++;
        judge.nearCacheHit(fill.data, fill.epoch);
      }
    } else if (line.open && (fill == null || time.now() - fill.madeAt > FETCH_PATIENCE)) {
      Fill next = new Fill(line);
      line.cached.put(slot, next);
      var command = new FrontEnd.Command(slot, judge, judge.call(false), next);
      Lane server = line.server;
      time.after(delay(), () -> server.run(() -> node.frontEnd.accept(command)));
    }
  }

  private long clock() {
    return (long) (time.now() * clockRate);
  }

  private long delay() {
    return time.between(0.05, longestDelayMillis);
  }
}
