package io.holdfast.chaos.sim;

import io.holdfast.protocol.cluster.Change;
import io.holdfast.sentinel.core.ClusterState;
import io.holdfast.sentinel.core.SentinelEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/**
 * What the sentinels may assume of Raft, and no more. There is one order of committed changes. A
 * leader needs a majority that it can talk to; replacing one takes 0.7 to 1 s, as measured for
 * Ratis. A proposal may be lost, or commit long after it was made. Members learn of commits late.
 */
final class Consensus {
  private static final long POLL = Timeline.millis(25);

  private final Cluster cluster;
  private final Timeline time;
  private final List<ClusterState> states = new ArrayList<>(List.of(ClusterState.EMPTY));
  private final List<Change> heldBack = new ArrayList<>();
  private Predicate<Change> holdsBack = _ -> false;
  private SimSentinel leader;
  private long electionAt;
  private double lateness;

  Consensus(Cluster cluster) {
    this.cluster = cluster;
    time = cluster.time;
    time.after(POLL, this::poll);
  }

  ClusterState state() {
    return states.getLast();
  }

  ClusterState stateAt(int index) {
    return states.get(index);
  }

  SimSentinel leader() {
    return leader;
  }

  /** The chance that a proposal commits once more, seconds later. */
  void lateness(double chance) {
    lateness = chance;
  }

  /** Keeps matching proposals from committing. They pile up in {@link #heldBack}. */
  void holdBack(Predicate<Change> which) {
    holdsBack = which;
  }

  List<Change> heldBack() {
    return heldBack;
  }

  /** Every sentinel has lost its disk; they found a new group. */
  void wipe() {
    states.subList(1, states.size()).clear();
    cluster.sentinels.forEach(sentinel -> sentinel.applied = 0);
  }

  void submit(SimSentinel from, Change change) {
    if (holdsBack.test(change)) {
      heldBack.add(change);
      return;
    }
    long diskWrite = time.between(1, 8);
    time.after(
        2 * cluster.network.delay(from, from) + diskWrite,
        () -> {
          if (from.equals(leader) && hasMajority(from)) {
            commit(change);
          }
        });
    if (time.chance(lateness)) {
      time.after(time.between(0, 4000), () -> commit(change));
    }
  }

  void commit(Change change) {
    ClusterState before = state();
    ClusterState after = before.apply(change, leader == null ? 0 : leader.wallClockMillis());
    if (after.map().version() != before.map().version()) {
      states.add(after);
      after.eventsAfter(before.lastEvent()).forEach(event -> cluster.happened(event, before.map()));
      spread();
    }
  }

  private void poll() {
    time.after(POLL, this::poll);
    if (leader != null && !hasMajority(leader)) {
      leader = null;
      electionAt = time.now() + time.between(700, 1000) - POLL;
    }
    if (leader == null && time.now() >= electionAt) {
      List<SimSentinel> able = cluster.sentinels.stream().filter(this::hasMajority).toList();
      if (!able.isEmpty()) {
        leader = time.pick(able);
        time.note(leader, "leads the sentinels");
      }
    }
    for (SimSentinel sentinel : cluster.sentinels) {
      if (sentinel.alive() && sentinel.leads != sentinel.equals(leader)) {
        sentinel.leads = !sentinel.leads;
        sentinel.raise(new SentinelEvent.Leadership(sentinel.leads));
      }
    }
    spread();
  }

  private void spread() {
    int latest = states.size() - 1;
    for (SimSentinel sentinel : cluster.sentinels) {
      if (leader != null && sentinel.applied < latest && inTouch(leader, sentinel)) {
        ClusterState state = state();
        Lane lane = sentinel.control;
        time.after(
            sentinel.equals(leader) ? 0 : cluster.network.delay(leader, sentinel),
            () -> {
              if (lane.equals(sentinel.control) && sentinel.applied < latest) {
                sentinel.applied = latest;
                sentinel.raise(new SentinelEvent.Applied(state));
              }
            });
      }
    }
  }

  private boolean hasMajority(SimSentinel candidate) {
    int votes = 0;
    for (SimSentinel voter : cluster.sentinels) {
      votes += inTouch(candidate, voter) ? 1 : 0;
    }
    return 2 * votes > cluster.sentinels.size();
  }

  private boolean inTouch(SimSentinel a, SimSentinel b) {
    return a.running() && b.running() && cluster.network.connected(a, b);
  }
}
