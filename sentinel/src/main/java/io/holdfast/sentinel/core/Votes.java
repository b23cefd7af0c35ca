package io.holdfast.sentinel.core;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.Message;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Trades opinions with the other sentinels, and counts them. An opinion lasts one down-after. */
final class Votes {
  private static final int REPEATS_PER_DOWN_AFTER = 4;

  /** Below every {@link FormatLevel}. */
  static final int UNKNOWN_LEVEL = 0;

  private record Ballot(Set<Member> down, int level, long receivedAt) {}

  private final Turn turn;
  private final Address self;
  private final long startedAt;
  private final Map<Address, Ballot> ballots = new HashMap<>();
  private List<Address> peers = List.of();
  private boolean voter;
  private long voterSince;
  private int rank;
  private List<Member> told = List.of();
  private long toldAt;

  Votes(Turn turn, Address self) {
    this.turn = turn;
    this.self = self;
    startedAt = turn.now();
    toldAt = turn.now() - turn.downAfter();
  }

  void group(List<Address> voters) {
    voterSince = voter ? voterSince : turn.now();
    voter = voters.contains(self);
    rank = (int) voters.stream().filter(v -> v.toString().compareTo(self.toString()) < 0).count();
    peers = voters.stream().filter(address -> !address.equals(self)).toList();
    ballots.keySet().retainAll(peers);
  }

  List<Address> peers() {
    return peers;
  }

  boolean isVoter() {
    return voter;
  }

  boolean hasVotedFor(long time) {
    return voter && turn.since(voterSince) > time;
  }

  /** The highest format level that a peer understands, if it has lately said. */
  int levelOf(Address peer) {
    Ballot ballot = ballots.get(peer);
    return ballot == null || turn.since(ballot.receivedAt()) > turn.downAfter()
        ? UNKNOWN_LEVEL
        : ballot.level();
  }

  /** This sentinel's place, from 0, when the group takes turns to do something for a node. */
  int turnFor(Member node) {
    return Math.floorMod(node.id().hashCode() + rank, peers.size() + 1);
  }

  /** Returns whether the peer has changed its mind. */
  boolean heard(Message.Opinion opinion) {
    if (!peers.contains(opinion.sentinel())) {
      return false;
    }
    Ballot ballot = new Ballot(Set.copyOf(opinion.down()), opinion.level(), turn.now());
    Ballot earlier = ballots.put(opinion.sentinel(), ballot);
    return earlier == null || !earlier.down().equals(ballot.down());
  }

  /** An opinion that has not changed is repeated only now and then, unless it is urgent. */
  void tell(List<Member> down, boolean urgent) {
    if (urgent
        || !down.equals(told)
        || turn.since(toldAt) >= turn.downAfter() / REPEATS_PER_DOWN_AFTER) {
      told = down;
      toldAt = turn.now();
      peers.forEach(peer -> turn.send(peer, new Message.Opinion(self, down, FormatLevel.HIGHEST)));
    }
  }

  /** Whether a majority that includes this sentinel finds the node down. */
  boolean agreeDown(NodeMonitor monitor) {
    return monitor.down() && majority(monitor.member(), true);
  }

  /** Whether a majority that includes this sentinel does not. */
  boolean agreeUp(NodeMonitor monitor) {
    return monitor.recovered() && majority(monitor.member(), false);
  }

  List<SentinelView.Peer> view() {
    List<SentinelView.Peer> view = new ArrayList<>();
    for (Address peer : peers) {
      Ballot ballot = ballots.get(peer);
      long silence = turn.since(ballot == null ? startedAt : ballot.receivedAt());
      boolean down = silence > turn.downAfter();
      Set<Member> votes = ballot == null || down ? Set.of() : ballot.down();
      view.add(new SentinelView.Peer(peer, down, NANOSECONDS.toMillis(silence), votes));
    }
    return view;
  }

  private boolean majority(Member member, boolean down) {
    int agreeing = 1;
    for (Ballot ballot : ballots.values()) {
      if (turn.since(ballot.receivedAt()) <= turn.downAfter()
          && ballot.down().contains(member) == down) {
        agreeing++;
      }
    }
    return voter && 2 * agreeing > peers.size() + 1;
  }
}
