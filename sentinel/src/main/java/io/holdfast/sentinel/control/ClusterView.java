package io.holdfast.sentinel.control;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.sentinel.core.ClusterState;
import io.holdfast.sentinel.core.SentinelView;
import io.holdfast.sentinel.core.ShardView;
import io.holdfast.sentinel.group.Contact;
import io.holdfast.sentinel.group.Roster;
import java.util.List;
import java.util.stream.Stream;

/** All that the control loop knows, frozen, so that clients are answered without disturbing it. */
public record ClusterView(ClusterState state, SentinelView health, Roster roster) {
  public Status status() {
    return new Status(
        roster.self().address(),
        roster.waiting(),
        voters(),
        state.map().withoutUsers(),
        List.copyOf(health.shards().values()),
        state.lastEvent());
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
        votesDown(address).sorted().toList());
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
