package io.holdfast.node.cluster;

import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.NodeStatus;
import io.holdfast.protocol.cluster.Shard;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Decides whom a master waits for, and which in-sync set it asks the sentinels for.
 *
 * <p>The rule: the master waits for every replica that is, or could yet turn out to be, in the
 * committed set, and for every replica that may still be serving reads. A replica joins in three
 * steps. The master starts waiting for it; notes the log's tail, which covers all that was
 * committed without it; and asks to add it once it has acknowledged that much. From then on the
 * request might commit at any moment, until the set's version moves.
 */
final class InSyncManager {
  private static final long TAIL_UNKNOWN = Long.MAX_VALUE;

  private final Context node;
  private final CommitPoint commits;
  private final Map<Member, Long> joiningAt = new LinkedHashMap<>();
  private final Set<Member> askedFor = new HashSet<>();
  private List<CommitPoint.Acks> awaited = List.of();
  private long version;

  /**
   * No near cache's lease that was granted before the latest newcomer was waited for ends later.
   */
  private long clientsReadUntil = Long.MIN_VALUE;

  private NodeStatus.@Nullable InSyncRequest request;

  InSyncManager(Context node, CommitPoint commits) {
    this.node = node;
    this.commits = commits;
  }

  NodeStatus.@Nullable InSyncRequest request() {
    return request;
  }

  /** Whether the master waits for exactly the committed set, and wants no other. */
  boolean settled(Shard shard) {
    return request == null && awaited.size() == shard.inSync().size() - 1;
  }

  boolean wantsNoReplica() {
    return request != null && request.members().size() == 1;
  }

  long replicasKept(Shard shard) {
    return shard.inSync().stream().filter(member -> keeps(shard, member)).count() - 1;
  }

  /** Whether this replica is in the committed set and the master wants it to stay. */
  boolean keeps(Shard shard, Member member) {
    return shard.inSync().contains(member)
        && (request == null || request.members().contains(member));
  }

  void tick(long tail) {
    if (joiningAt.containsValue(TAIL_UNKNOWN)) {
      clientsReadUntil = node.turn().now() + Leases.CLIENT;
    }
    joiningAt.replaceAll((_, barrier) -> barrier == TAIL_UNKNOWN ? tail : barrier);
  }

  /**
   * Brings the commit point and the request up to date.
   *
   * @param serving false while leases of an earlier master may be running, which a newcomer would
   *     not know to wait out
   */
  void review(Shard shard, Collection<ReplicaProgress> replicas, boolean serving) {
    if (version != shard.inSyncVersion()) {
      version = shard.inSyncVersion();
      askedFor.clear();
    }
    List<Member> wanted = new ArrayList<>();
    wanted.add(node.self());
    List<CommitPoint.Acks> waitFor = new ArrayList<>();
    for (ReplicaProgress replica : replicas) {
      Member member = replica.member();
      boolean inSet = shard.inSync().contains(member);
      boolean eligible = eligible(shard, replica, serving);
      boolean fit = eligible && replica.healthy();
      if (inSet || !fit) {
        joiningAt.remove(member);
      } else if (serving && mayJoin(replica)) {
        joiningAt.putIfAbsent(member, TAIL_UNKNOWN);
      }
      if (fit && (inSet || hasJoined(replica, replicas))) {
        wanted.add(member);
        if (!inSet) {
          askedFor.add(member);
        }
      }
      boolean admitted = inSet || askedFor.contains(member) || joiningAt.containsKey(member);
      if (admitted || reading(replica)) {
        waitFor.add(replica.acks());
      }
      boolean wantedIn = serving && eligible && !admitted && node.sentinels().inTouch();
      replica.acks().setTrailing(wantedIn && replica.overdue());
    }
    await(waitFor);
    // With nothing added, equal sizes mean equal sets.
    boolean content = askedFor.isEmpty() && wanted.size() == shard.inSync().size();
    request =
        content
            ? null
            : new NodeStatus.InSyncRequest(
                shard.epoch(), version, wanted, unreachable(shard, replicas));
  }

  private boolean eligible(Shard shard, ReplicaProgress replica, boolean serving) {
    return shard.lists(replica.member())
        && !(serving && replica.leaving())
        && (!replica.info().standby() || replica.member().equals(shard.successor()));
  }

  /** With no sentinel to drop it again, a newcomer would only be one more way to stall. */
  private boolean mayJoin(ReplicaProgress replica) {
    return replica.caughtUp()
        && replica.leaseUntil() > node.turn().now()
        && node.sentinels().inTouch();
  }

  /** Its promise must outlast every read lease, since a promoted replica waits out only its own. */
  private boolean hasJoined(ReplicaProgress replica, Collection<ReplicaProgress> all) {
    return replica.acks().offset() >= joiningAt.getOrDefault(replica.member(), TAIL_UNKNOWN)
        && clientsReadUntil <= replica.leaseUntil()
        && all.stream().allMatch(other -> other.readsUntil() <= replica.leaseUntil());
  }

  private boolean reading(ReplicaProgress replica) {
    node.turn().wakeAt(replica.readsUntil());
    return replica.readsUntil() > node.turn().now();
  }

  private void await(List<CommitPoint.Acks> waitFor) {
    if (!waitFor.equals(awaited)) {
      awaited = waitFor;
      if (commits.await(waitFor)) {
        node.turn().act(new NodeAction.ReleaseReplies());
      }
    }
  }

  /** Counts those half-way to a drop too, or a cut-off master would drop them one by one. */
  private List<Member> unreachable(Shard shard, Collection<ReplicaProgress> replicas) {
    return replicas.stream()
        .filter(replica -> replica.outOfTouchFor(node.sentinels().downAfter() / 2))
        .map(ReplicaProgress::member)
        .filter(shard.inSync()::contains)
        .toList();
  }
}
