package io.holdfast.protocol.cluster;

import com.fasterxml.jackson.annotation.JsonInclude;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One master and its replicas.
 *
 * @param epoch rises when a failover begins; an epoch has at most one master
 * @param master during a failover, the master being replaced, so that the slots stay listed
 * @param inSync the members that hold every acknowledged write, the master among them
 * @param inSyncVersion what a change to {@code inSync} is conditional on; it never falls
 * @param nodes every registered node in its latest incarnation, oldest registration first
 * @param down the members that a majority of sentinels cannot reach
 * @param successor the target of a handover that is under way
 * @param leasesReleased the in-sync set is still that of the handover, so once it has the epoch's
 *     first record, nobody is left to use an older lease
 * @param move the slot move that this shard is the source or the target of
 * @param losses the latest that no operator has dismissed, oldest first
 * @param strangers the ids of nodes that came with data when the shard did not know them, as one
 *     that was forgotten does, and have not been in sync since
 */
public record Shard(
    String name,
    long epoch,
    Phase phase,
    Member master,
    List<Member> inSync,
    long inSyncVersion,
    List<SlotRange> slots,
    List<NodeInfo> nodes,
    List<Member> down,
    @Nullable Member successor,
    boolean leasesReleased,
    @Nullable Move move,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<Loss> losses,
    @JsonInclude(JsonInclude.Include.NON_EMPTY) List<String> strangers) {

  /** Whether the epoch has its master yet. */
  public enum Phase {
    SERVING,
    /** Every node stops and reports its position; an in-sync one will be promoted. */
    FENCING,
    /** As {@link #FENCING}, but an operator allows a stale node if no in-sync one answers. */
    FORCING
  }

  public Shard {
    inSync = List.copyOf(inSync);
    slots = List.copyOf(slots);
    nodes = List.copyOf(nodes);
    down = List.copyOf(down);
    strangers = List.copyOf(Objects.requireNonNullElse(strangers, List.of()));
    losses = List.copyOf(Objects.requireNonNullElse(losses, List.of()));
  }

  public boolean failingOver() {
    return phase != Phase.SERVING;
  }

  public Shard with(List<SlotRange> newSlots, @Nullable Move newMove, long newInSyncVersion) {
    return new Shard(
        name,
        epoch,
        phase,
        master,
        inSync,
        newInSyncVersion,
        newSlots,
        nodes,
        down,
        successor,
        leasesReleased,
        newMove,
        losses,
        strangers);
  }

  /** The node with this id, in whichever incarnation is registered. */
  public Optional<NodeInfo> node(String id) {
    for (NodeInfo node : nodes) {
      if (node.id().equals(id)) {
        return Optional.of(node);
      }
    }
    return Optional.empty();
  }

  /** Whether this member is registered and has not restarted since. */
  public boolean lists(Member member) {
    return node(member.id()).filter(node -> node.member().equals(member)).isPresent();
  }

  /** Whether the in-sync set names any incarnation of this node. */
  public boolean countsOn(String id) {
    for (Member member : inSync) {
      if (member.id().equals(id)) {
        return true;
      }
    }
    return false;
  }

  /** The master's node, which is always registered. */
  public NodeInfo masterNode() {
    return node(master.id()).orElseThrow();
  }

  /** Every node but the master's, in sync or not. */
  public List<NodeInfo> replicas() {
    return nodes.stream().filter(node -> !node.id().equals(master.id())).toList();
  }
}
