package io.holdfast.sentinel.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.Message;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;

/**
 * Gets changes to the Raft leader. Every sentinel decides for itself and keeps proposing what it
 * finds undone, so no step belongs to one sentinel and a dead leader holds nothing up. This class
 * keeps the repeats out of the log.
 */
final class Proposals {
  private static final long FORWARD_AGAIN = MILLISECONDS.toNanos(90);
  private static final long SUBMIT_AGAIN = MILLISECONDS.toNanos(400);

  private final Turn turn;
  private final Address self;
  private final Votes votes;
  private final Map<Change, Long> quietUntil = new HashMap<>();
  private ClusterMap map = ClusterMap.EMPTY;
  private long settingsChangedAt;
  private boolean leader;

  Proposals(Turn turn, Address self, Votes votes) {
    this.turn = turn;
    this.self = self;
    this.votes = votes;
  }

  void leadership(boolean nowLeader) {
    leader = nowLeader;
    quietUntil.clear();
  }

  boolean leads() {
    return leader;
  }

  void applied(ClusterMap latest) {
    if (!latest.settings().equals(map.settings())) {
      settingsChangedAt = latest.version();
    }
    map = latest;
  }

  void tick() {
    quietUntil.values().removeIf(time -> time <= turn.now());
  }

  /**
   * Returns why the change is too large or too new, if it is. Any other outcome shows in the map.
   */
  Optional<String> propose(Change change) {
    if (quietUntil.containsKey(change) || !new Transition(map).apply(change)) {
      return Optional.empty();
    }
    if (change.since() > map.level()) {
      return Optional.of(
          "that needs every member of the cluster to be upgraded; holdfast status names those that are not");
    }
    Optional<String> obstacle = SizeLimits.obstacle(change, map);
    if (obstacle.isEmpty() && fitsBesideThoseUnderWay(change)) {
      submit(change);
    }
    return obstacle;
  }

  /** Users that each fit may not fit together. One that is held back is proposed again. */
  private boolean fitsBesideThoseUnderWay(Change change) {
    if (!leader || !(change instanceof Change.SetUser)) {
      return true;
    }
    Transition expected = new Transition(map);
    quietUntil.keySet().stream().filter(Change.SetUser.class::isInstance).forEach(expected::apply);
    return SizeLimits.obstacle(change, expected.result()).isEmpty();
  }

  private void submit(Change change) {
    quietUntil.put(change, turn.now() + (leader ? SUBMIT_AGAIN : FORWARD_AGAIN));
    if (leader) {
      turn.act(new SentinelAction.Propose(change));
    } else {
      votes
          .peers()
          .forEach(peer -> turn.send(peer, new Message.Forward(self, change, map.version())));
    }
  }

  void forwarded(Message.Forward forward) {
    if (leader && votes.peers().contains(forward.sentinel()) && !isOvertaken(forward)) {
      propose(forward.change());
    }
  }

  /**
   * A setting is the one change that carries no condition. A sentinel that lags cannot see that its
   * value was set and since replaced, and would set it again.
   */
  private boolean isOvertaken(Message.Forward forward) {
    return forward.change() instanceof Change.Configure
        && forward.mapVersion() != null
        && forward.mapVersion() < settingsChangedAt;
  }
}
