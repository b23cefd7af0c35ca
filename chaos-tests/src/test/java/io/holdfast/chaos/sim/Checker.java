package io.holdfast.chaos.sim;

import java.util.NavigableMap;
import java.util.TreeMap;

/**
 * Holds one shard to its promises. Since a reply shows a whole sequence of writes, linearizability
 * comes down to this: what masters show forms one growing sequence, and no reply falls short of
 * what had been shown when its request was made.
 */
final class Checker {
  /** A broken promise. */
  static final class Violation extends AssertionError {
    private static final long serialVersionUID = 1;

    Violation(String what) {
      super(what);
    }
  }

  /** A client's request, and what it is entitled to see. A read has {@code write} 0. */
  record Call(long write, long madeAt, Data shown, Data acknowledged, long sinceEpoch) {}

  private final Timeline time;
  private final Runnable audit;
  private final NavigableMap<Long, Data> acknowledgedAt = new TreeMap<>();
  private Data shown = Data.EMPTY;
  private Data acknowledged = Data.EMPTY;
  private long sinceEpoch;
  private long nextWrite;
  private boolean clocksSound = true;
  private long lastAckAt;
  private long longestGap;
  private int replicaReads;
  private int unanswered;

  /** Runs {@code audit} after each acknowledged write. */
  Checker(Timeline time, Runnable audit) {
    this.time = time;
    this.audit = audit;
  }

  Call call(boolean write) {
    return new Call(write ? ++nextWrite : 0, time.now(), shown, acknowledged, sinceEpoch);
  }

  void masterReplied(Call call, Data data, long epoch) {
    boolean write = call.write() != 0;
    if (excused(call, epoch) || !(write || clocksSound)) {
      return;
    }
    if (!data.includes(call.acknowledged())) {
      throw new Violation(write ? "an acknowledged write was lost" : "a master's read was stale");
    }
    if (!data.includes(call.shown()) || !(data.includes(shown) || shown.includes(data))) {
      throw new Violation("a write that a master had shown was undone");
    }
    if (data.writes() > shown.writes()) {
      shown = data;
    }
    if (write) {
      acknowledged = data.writes() > acknowledged.writes() ? data : acknowledged;
      acknowledgedAt.put(time.now(), acknowledged);
      longestGap = outage();
      lastAckAt = time.now();
      audit.run();
    }
  }

  void replicaReplied(Call call, Data data, long epoch) {
    replicaReads++;
    if (clocksSound && !excused(call, epoch) && !data.includes(call.acknowledged())) {
      throw new Violation("a replica's read missed an acknowledged write");
    }
  }

  /** A hit must not even miss what another client has been shown. */
  void nearCacheHit(Data data, long epoch) {
    if (clocksSound && epoch >= sinceEpoch && !data.includes(shown)) {
      throw new Violation(
          data.includes(acknowledged)
              ? "a near cache missed a write that a master had shown"
              : "a near cache missed an acknowledged write");
    }
  }

  /** Catches a node that would break a promise if a client asked now, or if it were promoted. */
  void inspect(SimNode node, boolean inSync) {
    if (node.contents().includes(acknowledged)) {
      return;
    }
    if (inSync) {
      throw new Violation("an in-sync node lacks an acknowledged write");
    }
    if (clocksSound
        && node.frontEnd.epoch() >= sinceEpoch
        && node.frontEnd.servingState().leased(node.clock())) {
      throw new Violation("a node that lacks an acknowledged write holds a lease");
    }
  }

  /** A write ran, and its client's connection was closed before the reply. */
  void leftUnanswered() {
    unanswered++;
  }

  /** The sentinels announced a loss: the promises start afresh with this epoch. */
  void lossAnnounced(long epoch) {
    sinceEpoch = epoch;
    acknowledgedAt.clear();
    shown = Data.EMPTY;
    acknowledged = Data.EMPTY;
  }

  void distrustClocks() {
    clocksSound = false;
  }

  Data acknowledged() {
    return acknowledged;
  }

  Data acknowledgedBefore(long moment) {
    var entry = acknowledgedAt.lowerEntry(moment);
    return entry == null ? Data.EMPTY : entry.getValue();
  }

  long lastAckAt() {
    return lastAckAt;
  }

  int replicaReads() {
    return replicaReads;
  }

  int unanswered() {
    return unanswered;
  }

  /** The longest time without an acknowledged write since {@link #resetOutage}. */
  long outage() {
    return Math.max(longestGap, time.now() - lastAckAt);
  }

  void resetOutage() {
    longestGap = 0;
    lastAckAt = time.now();
  }

  private boolean excused(Call call, long epoch) {
    return epoch < sinceEpoch || call.sinceEpoch() != sinceEpoch;
  }
}
