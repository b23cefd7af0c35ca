package io.holdfast.sentinel.control;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.sentinel.core.ClusterState;
import io.holdfast.sentinel.core.SentinelView;
import io.holdfast.sentinel.core.ShardView;
import io.holdfast.sentinel.group.Contact;
import io.holdfast.sentinel.group.Roster;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All that the control loop knows, frozen, so that clients are answered without disturbing it.
 *
 * @param newestReported the highest version of this cluster's map that a node has reported
 * @param caughtUp since it started, it has had its leader's map and time to hear from the nodes
 * @param rejections see {@link Status#rejections}
 */
public record ClusterView(
    ClusterState state,
    SentinelView health,
    Roster roster,
    long newestReported,
    boolean caughtUp,
    Map<String, String> rejections) {
  /**
   * Why clients must not be shown the map, or null if they may. A sentinel with a fault hears of no
   * change. It vouches for its map only while the nodes bear it out: every master answers, and no
   * node has a newer map. That keeps clients connecting when every sentinel's disk is full.
   */
  public @Nullable String whyOutdated() {
    boolean doubtful =
        roster.fault() != null
            && (newestReported > state.map().version()
                || health.shards().values().stream().anyMatch(shard -> shard.waiting() != null));
    return doubtful ? roster.fault() : null;
  }

  public Status status() {
    return new Status(
        roster.self().address(),
        roster.waiting(),
        voters(),
        state.map().withoutUsers(),
        List.copyOf(health.shards().values()),
        state.lastEvent(),
        health.holdouts(),
        !caughtUp || newestReported > state.map().version(),
        rejections);
  }

  public List<Status.Voter> voters() {
    return roster.voters().stream().map(this::voter).toList();
  }

  public int quorum() {
    return roster.voters().size() / 2 + 1;
  }

  private Status.Voter voter(Contact contact) {
    Address address = contact.address();
    boolean down =
        health.peers().stream().anyMatch(peer -> peer.down() && peer.address().equals(address));
    return new Status.Voter(
        contact.id(),
        address,
        contact.id().equals(roster.leader()),
        down,
        votesDown(address).sorted().toList(),
        roster.faults().get(contact.id()));
  }

  private Stream<String> votesDown(Address voter) {
    if (voter.equals(roster.self().address())) {
      return health.shards().values().stream()
          .flatMap(shard -> shard.nodes().stream())
          .filter(ShardView.Node::subjectivelyDown)
          .map(node -> node.info().id());
    }
    return health.peers().stream()
        .filter(peer -> peer.address().equals(voter))
        .flatMap(peer -> peer.votesDown().stream())
        .map(Member::id);
  }
}
