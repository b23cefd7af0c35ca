package io.holdfast.sentinel.core;

import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.Loss;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Shard;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Applies one change to one shard. The conditions here are what safety rests on: sentinels propose
 * from views that may be out of date, and a proposal may commit long after it was made.
 */
final class ShardTransition {
  private static final int MAX_LOSSES = 16;

  private final Shard before;
  private final ClusterMap map;
  private final long timeMillis;
  private final List<Loss> losses;
  private final List<String> strangers;
  private final List<EventDraft> drafts;
  private final List<NodeInfo> nodes;
  private final List<Member> down;
  private List<Member> inSync;
  private long inSyncVersion;
  private long epoch;
  private Shard.Phase phase;
  private Member master;
  private @Nullable Member successor;
  private boolean leasesReleased;

  ShardTransition(Shard before, ClusterMap map, long timeMillis, List<EventDraft> drafts) {
    this.map = map;
    this.timeMillis = timeMillis;
    losses = new ArrayList<>(before.losses());
    strangers = new ArrayList<>(before.strangers());
    this.before = before;
    this.drafts = drafts;
    nodes = new ArrayList<>(before.nodes());
    down = new ArrayList<>(before.down());
    inSync = before.inSync();
    inSyncVersion = before.inSyncVersion();
    epoch = before.epoch();
    phase = before.phase();
    master = before.master();
    successor = before.successor();
    leasesReleased = before.leasesReleased();
  }

  /** Returns whether the change's conditions held. */
  boolean apply(Change.OfShard change) {
    boolean applied =
        switch (change) {
          case Change.Register register -> register(register);
          case Change.Forget forget -> forget(forget.member());
          case Change.Mark mark -> mark(mark.member(), mark.down());
          case Change.SetInSync set -> setInSync(set);
          case Change.StartHandover start -> startHandover(start);
          case Change.AbortHandover abort -> abortHandover(abort);
          case Change.CommitHandover commit -> commitHandover(commit);
          case Change.BeginFailover begin -> beginFailover(begin);
          case Change.Promote promote -> promote(promote);
          case Change.DismissLosses dismiss -> dismissLosses(dismiss.epoch());
        };
    if (applied) {
      forgetReplacedNodes();
    }
    return applied;
  }

  Shard restored(long newEpoch) {
    epoch = newEpoch - 1;
    successor = null;
    openEpoch(Shard.Phase.FENCING, "the sentinels were recovered");
    return result();
  }

  Shard result() {
    return new Shard(
        before.name(),
        epoch,
        phase,
        master,
        inSync,
        inSyncVersion,
        before.slots(),
        nodes,
        down,
        successor,
        leasesReleased,
        before.move(),
        losses,
        strangers);
  }

  /** Why this node cannot be forgotten now, if it cannot. */
  static Optional<String> obstacleToForgetting(Shard shard, Member member) {
    if (!shard.down().contains(member)) {
      return Optional.of("it is running; stop it first");
    }
    if (shard.nodes().size() == 1 && shard.slots().isEmpty() && shard.move() == null) {
      return Optional.empty();
    }
    return shard.countsOn(member.id())
        ? Optional.of("shard " + shard.name() + " still counts on its data")
        : Optional.empty();
  }

  /** Why this shard cannot be removed now, if it cannot. */
  static Optional<String> obstacleToRemoving(Shard shard) {
    if (!shard.slots().isEmpty() || shard.move() != null) {
      return Optional.of("it has slots; run holdfast drain " + shard.name() + " first");
    }
    return shard.nodes().stream()
        .filter(node -> !shard.down().contains(node.member()))
        .findFirst()
        .map(node -> "its node " + node.address() + " is running; stop it first");
  }

  private boolean register(Change.Register register) {
    NodeInfo node = register.node();
    NodeInfo earlier = before.node(node.id()).orElse(null);
    if (earlier == null) {
      nodes.add(node);
      if (register.hasData() && map.level() >= FormatLevel.SECOND) {
        strangers.add(node.id());
      }
      draft("+slave", node);
      return true;
    }
    if (earlier.member().incarnation() >= node.member().incarnation()) {
      return false;
    }
    nodes.set(nodes.indexOf(earlier), node);
    draft("+reboot", node);
    if (node.standby()) {
      strangers.remove(node.id()); // It will never be in sync to clear its name.
    }
    if (down.remove(earlier.member())) {
      draft("-sdown", node);
    }
    if (inSync.stream().anyMatch(register.inherits()::contains)) {
      inSync = inSync.stream().map(m -> m.id().equals(node.id()) ? node.member() : m).toList();
      inSyncVersion++;
      // One that was killed has not taken back the leases that it granted to near caches.
      leasesReleased &= map.level() < FormatLevel.SECOND;
    } else if (before.failingOver() && register.hasData() && map.level() >= FormatLevel.SECOND) {
      inSyncVersion++; // Voids a promotion that was decided without this node's data.
    }
    if (phase == Shard.Phase.SERVING && master.id().equals(node.id())) {
      successor = null;
      openEpoch(Shard.Phase.FENCING, "the master restarted");
    }
    return true;
  }

  private boolean forget(Member member) {
    if (obstacleToForgetting(before, member).isPresent()) {
      return false;
    }
    remove(before.node(member.id()).orElseThrow(), "an operator asked");
    return true;
  }

  /** A node that lost its directory returns under a new id; its old entry would stay for ever. */
  private void forgetReplacedNodes() {
    for (NodeInfo node : List.copyOf(nodes)) {
      boolean replaced =
          down.contains(node.member())
              && nodes.stream()
                  .anyMatch(n -> n.address().equals(node.address()) && !down.contains(n.member()));
      if (replaced && obstacleToForgetting(result(), node.member()).isEmpty()) {
        remove(node, "another node has its address");
      }
    }
  }

  private void remove(NodeInfo node, String reason) {
    drafts.add(EventDraft.about("+forget", result(), node).because(reason));
    nodes.remove(node);
    strangers.remove(node.id());
    down.remove(node.member());
  }

  private boolean mark(Member member, boolean isDown) {
    if (!before.lists(member) || down.contains(member) == isDown) {
      return false;
    }
    if (isDown) {
      down.add(member);
    } else {
      down.remove(member);
    }
    String sign = isDown ? "+" : "-";
    draft(sign + "sdown", member);
    if (member.equals(master)) {
      draft(sign + "odown", member);
    }
    return true;
  }

  private boolean setInSync(Change.SetInSync set) {
    List<Member> members = set.members();
    if (!servingAt(set.epoch(), set.inSyncVersion())
        || !members.contains(master)
        || !members.stream().allMatch(m -> inSync.contains(m) || before.lists(m))) {
      return false;
    }
    replaceInSync(members);
    return true;
  }

  private boolean startHandover(Change.StartHandover start) {
    if (!servingAt(start.epoch(), start.inSyncVersion())
        || successor != null
        || !before.lists(start.successor())
        || start.successor().equals(master)) {
      return false;
    }
    successor = start.successor();
    inSyncVersion++; // So that the master's readiness for an earlier attempt does not count.
    draft("+handover", start.successor());
    return true;
  }

  private boolean abortHandover(Change.AbortHandover abort) {
    if (before.failingOver() || epoch != abort.epoch() || !abort.successor().equals(successor)) {
      return false;
    }
    successor = null;
    drafts.add(EventDraft.aboutMaster("-handover", before).because(abort.reason()));
    return true;
  }

  /**
   * Needs no fence, and so takes one commit: the successor is in sync, and stops acknowledging
   * before it leads. That holds even if the old master has tired of waiting and carried on.
   */
  private boolean commitHandover(Change.CommitHandover commit) {
    if (!servingAt(commit.epoch(), commit.inSyncVersion())
        || successor == null
        || !inSync.contains(successor)
        || !before.lists(successor)) {
      return false;
    }
    Member heir = successor;
    openEpoch(Shard.Phase.FENCING, "handover");
    install(heir, inSync);
    leasesReleased = true;
    return true;
  }

  private boolean beginFailover(Change.BeginFailover begin) {
    boolean forced = begin.cause() == Change.Cause.FORCED;
    if (epoch != begin.epoch() || (before.failingOver() && !forced)) {
      return false;
    }
    if (begin.cause() == Change.Cause.MASTER_DOWN) {
      mark(master, true);
    }
    successor = null;
    openEpoch(
        forced ? Shard.Phase.FORCING : Shard.Phase.FENCING,
        switch (begin.cause()) {
          case MASTER_DOWN -> "the master is down";
          case MASTER_CUT_OFF -> "the master is cut off from its replicas";
          case FORCED -> "an operator forced it";
        });
    return true;
  }

  private void openEpoch(Shard.Phase next, String reason) {
    epoch++;
    phase = next;
    leasesReleased = false;
    drafts.add(EventDraft.of("+new-epoch", result(), Long.toString(epoch)));
    drafts.add(EventDraft.aboutMaster("+try-failover", result()).because(reason));
  }

  private boolean promote(Change.Promote promote) {
    boolean entitled =
        switch (promote.basis()) {
          case IN_SYNC -> inSync.containsAll(promote.inSync());
          case STALE -> phase == Shard.Phase.FORCING || map.lossyFailover();
          case LONGEST_LOG ->
              before.countsOn(promote.master().id())
                  && down.stream().noneMatch(m -> before.countsOn(m.id()));
          // A node that came back since the proposal may have brought data.
          case EMPTY -> nodes.stream().map(NodeInfo::member).allMatch(promote.inSync()::contains);
        };
    if (!entitled
        || !before.failingOver()
        || epoch != promote.epoch()
        || inSyncVersion != promote.inSyncVersion()
        || !before.lists(promote.master())) {
      return false;
    }
    boolean empty = promote.basis() == Change.Basis.EMPTY;
    mark(promote.master(), false);
    announceLoss(promote);
    install(promote.master(), empty ? List.of(promote.master()) : promote.inSync());
    return true;
  }

  private void install(Member heir, List<Member> members) {
    if (!heir.id().equals(master.id())) {
      draft("+selected-slave", heir);
      draft("+promoted-slave", heir);
    }
    drafts.add(EventDraft.aboutMaster("+failover-end", result()));
    master = heir;
    phase = Shard.Phase.SERVING;
    successor = null;
    announceSwitch();
    replaceInSync(members);
  }

  private void announceLoss(Change.Promote promote) {
    switch (promote.basis()) {
      case IN_SYNC -> {}
      case LONGEST_LOG ->
          lose(
              promote,
              Loss.Kind.POSSIBLE,
              "+possible-loss",
              "no in-sync copy is sure of its files; writes that none had flushed may be lost");
      case STALE ->
          lose(
              promote,
              Loss.Kind.FORCED,
              "+lossy-failover",
              "no in-sync copy could be reached; acknowledged writes may be lost");
      case EMPTY ->
          lose(promote, Loss.Kind.EMPTY_START, "+empty-start", "no registered node has any data");
    }
  }

  private void lose(Change.Promote promote, Loss.Kind kind, String event, String reason) {
    NodeInfo heir = before.node(promote.master().id()).orElseThrow();
    drafts.add(EventDraft.about(event, before, heir).because(reason));
    if (map.level() >= FormatLevel.SECOND) {
      Long age = promote.dataAgeSeconds();
      losses.add(
          new Loss(
              kind,
              epoch,
              timeMillis,
              heir.address(),
              age == null ? null : timeMillis - 1000 * age));
      if (losses.size() > MAX_LOSSES) {
        losses.removeFirst();
      }
    }
  }

  private boolean dismissLosses(long lastEpoch) {
    return losses.removeIf(loss -> loss.epoch() <= lastEpoch)
        && drafts.add(EventDraft.of("-loss", before, before.name()));
  }

  private void announceSwitch() {
    Shard after = result();
    // Also when the node stays the same: it may have come back at another address.
    drafts.add(EventDraft.switchMaster(after, before.masterNode().address()));
    after.replicas().forEach(replica -> draft("+slave", replica));
  }

  private void replaceInSync(List<Member> members) {
    inSync.stream().filter(m -> !members.contains(m)).forEach(m -> draft("-in-sync", m));
    members.stream().filter(m -> !inSync.contains(m)).forEach(m -> draft("+in-sync", m));
    inSync = members;
    members.forEach(member -> strangers.remove(member.id()));
    inSyncVersion++;
    leasesReleased = false;
  }

  private boolean servingAt(long expectedEpoch, long expectedVersion) {
    return !before.failingOver() && epoch == expectedEpoch && inSyncVersion == expectedVersion;
  }

  private void draft(String name, Member member) {
    draft(name, before.node(member.id()).orElseThrow());
  }

  private void draft(String name, NodeInfo node) {
    drafts.add(EventDraft.about(name, result(), node));
  }
}
