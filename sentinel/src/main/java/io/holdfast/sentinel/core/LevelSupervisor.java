package io.holdfast.sentinel.core;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.FormatLevel.Holdout;
import io.holdfast.protocol.cluster.Message;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.Collectors;

/**
 * Raises the cluster's {@link FormatLevel} once every node and sentinel is up and understands a
 * higher one. A member that is down holds it, since it may come back with an older release.
 *
 * <p>The members' own levels stay out of the map: an older sentinel would drop them, and the copies
 * of the map would then differ. Instead a rise is conditional on the map's version, so it covers
 * exactly the members that were heard, and a registration is conditional on the level.
 */
final class LevelSupervisor {
  /** How many down-afters the founding of a cluster waits to hear every sentinel's level. */
  private static final int FOUNDING_PATIENCE = 3;

  /** Keeps a client's error to one line. */
  private static final int MOST_NAMED = 8;

  private final Turn turn;
  private final Votes votes;
  private final Proposals proposals;
  private final Collection<ShardSupervisor> shards;

  private String told = "";
  private long toldAt;

  /** {@code shards} is a live view. */
  LevelSupervisor(Turn turn, Votes votes, Proposals proposals, Collection<ShardSupervisor> shards) {
    this.turn = turn;
    this.votes = votes;
    this.proposals = proposals;
    this.shards = shards;
  }

  /** The level to found a cluster at, so that a new one needs no rise; empty if it is too soon. */
  OptionalInt founding() {
    int level = sentinelsLevel();
    if (level != Votes.UNKNOWN_LEVEL) {
      return OptionalInt.of(level);
    }
    return votes.hasVotedFor(FOUNDING_PATIENCE * turn.downAfter())
        ? OptionalInt.of(FormatLevel.FIRST)
        : OptionalInt.empty();
  }

  void review(ClusterMap map) {
    if (!map.founded() || map.level() >= FormatLevel.HIGHEST) {
      return;
    }
    int common = sentinelsLevel();
    for (NodeMonitor node : nodes()) {
      common = Math.min(common, node.level());
    }
    if (common > map.level()) {
      proposals.propose(new Change.RaiseLevel(common, map.version()));
    } else {
      tellNodes(map);
    }
  }

  /** The members that keep the cluster below this release's level. */
  List<Holdout> holdouts(ClusterMap map) {
    if (!map.founded() || map.level() >= FormatLevel.HIGHEST) {
      return List.of();
    }
    List<Holdout> holdouts = new ArrayList<>();
    for (NodeMonitor node : nodes()) {
      if (node.level() < FormatLevel.HIGHEST) {
        holdouts.add(new Holdout(node.node().address(), false, node.down()));
      }
    }
    for (Address peer : votes.peers()) {
      int level = votes.levelOf(peer);
      if (level < FormatLevel.HIGHEST) {
        holdouts.add(new Holdout(peer, true, level == Votes.UNKNOWN_LEVEL));
      }
    }
    return holdouts;
  }

  private int sentinelsLevel() {
    int level = votes.isVoter() ? FormatLevel.HIGHEST : Votes.UNKNOWN_LEVEL;
    for (Address peer : votes.peers()) {
      level = Math.min(level, votes.levelOf(peer));
    }
    return level;
  }

  /** So that a node that refuses a command can say whom the cluster is waiting for. */
  private void tellNodes(ClusterMap map) {
    List<Holdout> holdouts = holdouts(map);
    String names =
        holdouts.stream().limit(MOST_NAMED).map(String::valueOf).collect(Collectors.joining(", "))
            + (holdouts.size() > MOST_NAMED ? " and others" : "");
    if (names.isEmpty() || (names.equals(told) && turn.since(toldAt) < turn.downAfter())) {
      return;
    }
    told = names;
    toldAt = turn.now();
    for (NodeMonitor node : nodes()) {
      if (node.level() >= FormatLevel.SECOND) {
        turn.send(node.node().address(), new Message.Holdouts(map.clusterId(), names));
      }
    }
  }

  private List<NodeMonitor> nodes() {
    return shards.stream().flatMap(shard -> shard.monitors().stream()).toList();
  }
}
