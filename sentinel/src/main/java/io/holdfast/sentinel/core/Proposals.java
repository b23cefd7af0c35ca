package io.holdfast.sentinel.core;

import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.Message;
import java.util.HashMap;
import java.util.Map;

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
    map = latest;
  }

  void tick() {
    quietUntil.values().removeIf(time -> time <= turn.now());
  }

  void propose(Change change) {
    if (quietUntil.containsKey(change) || !new Transition(map).apply(change)) {
      return;
    }
    quietUntil.put(change, turn.now() + (leader ? SUBMIT_AGAIN : FORWARD_AGAIN));
    if (leader) {
      turn.act(new SentinelAction.Propose(change));
    } else {
      votes.peers().forEach(peer -> turn.send(peer, new Message.Forward(self, change)));
    }
  }

  void forwarded(Message.Forward forward) {
    if (leader && votes.peers().contains(forward.sentinel())) {
      propose(forward.change());
    }
  }
}
