package io.holdfast.protocol.cluster;

import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The part of a node's report that sentinels act on, and so is sent as soon as it changes.
 *
 * @param inherits until it is registered, the incarnations whose every acknowledged write its files
 *     hold
 * @param fencedEpoch the failover for which it has stopped, or 0
 * @param online a master that has begun to serve, or a replica that has caught up
 * @param wedged its data threads have made no progress for a long time
 * @param leaving it is shutting down or has a bad disk, so that another node should be master
 * @param request a master's wish for its in-sync set
 * @param pausedAt the in-sync version at which a master is ready to hand over, or 0
 * @param move how far a master is with its shard's slot move
 * @param obstacle why a replica cannot follow its master, in a line for operators
 * @param copy how its data and its disk are
 */
public record NodeStatus(
    List<Member> inherits,
    long fencedEpoch,
    boolean online,
    boolean wedged,
    boolean leaving,
    @Nullable InSyncRequest request,
    long pausedAt,
    @Nullable MoveProgress move,
    @Nullable String obstacle,
    CopyStatus copy) {

  /** A node at the first format level says nothing of its copy. */
  public NodeStatus {
    copy = Objects.requireNonNullElse(copy, CopyStatus.SOUND);
  }

  /**
   * A master's part in the {@link Move} with this id.
   *
   * @param finished the latest phase that it has finished, if any
   * @param percent how much of its data a source has been through
   * @param failure why it cannot go on, in a line for operators
   */
  public record MoveProgress(
      long id, Move.@Nullable Phase finished, int percent, @Nullable String failure) {}

  /**
   * A master asks for {@code members} to follow version {@code inSyncVersion} of the set.
   *
   * @param unreachable the in-sync replicas it has lost touch with
   */
  public record InSyncRequest(
      long epoch, long inSyncVersion, List<Member> members, List<Member> unreachable) {}
}
