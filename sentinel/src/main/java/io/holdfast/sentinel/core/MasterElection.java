package io.holdfast.sentinel.core;

import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.Shard;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;

/**
 * Chooses the master of a fenced epoch.
 *
 * <p>Any one fenced member of the frozen in-sync set will do: it has every acknowledged write, and
 * the old master can acknowledge no more without it. Waiting for the others, and preferring the
 * most advanced, only keeps copies in the set and saves them a full sync.
 *
 * <p>After a power cut to the whole set, no member may be sure of its files. Each then holds a
 * prefix of one log, so the longest loses least, and the election waits for all of them. A node
 * that is loading has not stopped yet. It is passed over for a whole copy, but never for a loss.
 */
final class MasterElection {
  private static final Comparator<NodeMonitor> BY_POSITION =
      Comparator.comparing(NodeMonitor::position, Comparator.nullsFirst(Comparator.naturalOrder()));
  private static final Comparator<NodeMonitor> STAYING =
      Comparator.comparing(monitor -> !monitor.leaving());
  private static final Comparator<NodeMonitor> NEARBY =
      Comparator.comparing(w -> !w.node().standby());

  /** A node that has restarted waits out the longest lease before it serves. */
  private static final Comparator<NodeMonitor> WARM =
      Comparator.comparing(monitor -> !monitor.copy().restarted());

  private final Shard shard;
  private final Collection<NodeMonitor> all;
  private final Predicate<NodeMonitor> lost;
  private final List<NodeMonitor> fenced;

  /**
   * Starts from what is known now.
   *
   * @param lost whether a majority has given up on a node
   */
  MasterElection(Shard shard, Collection<NodeMonitor> all, Predicate<NodeMonitor> lost) {
    this.shard = shard;
    this.all = all;
    this.lost = lost;
    fenced =
        all.stream().filter(monitor -> monitor.fencedAt(shard.epoch()) && !monitor.down()).toList();
  }

  /** The best replica to hand over to, among those that {@code eligible} allows. */
  static Optional<NodeMonitor> bestSuccessor(
      Collection<NodeMonitor> all, Predicate<NodeMonitor> eligible) {
    return all.stream()
        .filter(monitor -> monitor.online() && !monitor.leaving() && eligible.test(monitor))
        .max(NEARBY.thenComparing(BY_POSITION));
  }

  /**
   * The promotion to propose, if there is one yet.
   *
   * @param patient whether to wait for nodes that are not down but have yet to stop
   */
  Optional<Change.Promote> outcome(boolean patient, boolean lossyFailover, int formatLevel) {
    List<NodeMonitor> copies = fenced.stream().filter(w -> inSync(w) && isSound(w)).toList();
    if (!copies.isEmpty()) {
      boolean wait =
          patient
              && awaiting(
                  w ->
                      inSync(w)
                          && !w.member().id().equals(shard.master().id())
                          && !w.copy().loading());
      return wait ? Optional.empty() : Optional.of(amongCopies(copies));
    }
    if (fenced.isEmpty()
        || all.stream().anyMatch(NodeMonitor::restarting)
        || awaiting(w -> w.loading() || w.status() == null || (inSync(w) && !w.copy().loading()))) {
      return Optional.empty();
    }
    Optional<NodeMonitor> longest = longestLog();
    if (longest.isPresent() && formatLevel >= FormatLevel.SECOND) {
      return longest.map(heir -> promote(heir, List.of(heir), Change.Basis.LONGEST_LOG));
    }
    NodeMonitor best = bestByForce(fenced);
    if (fenced.size() == all.size()
        && all.stream().allMatch(w -> w.position() == null && w.copy().defect() == null)) {
      return Optional.of(promote(best, fenced, Change.Basis.EMPTY));
    }
    boolean mayLose = lossyFailover || shard.phase() == Shard.Phase.FORCING;
    return mayLose && !(patient && awaiting(_ -> true))
        ? Optional.of(promote(best, List.of(best), Change.Basis.STALE))
        : Optional.empty();
  }

  /** Which of these nodes a forced failover promotes. */
  static NodeMonitor bestByForce(List<NodeMonitor> candidates) {
    return Collections.max(candidates, BY_POSITION.thenComparing(NEARBY).thenComparing(STAYING));
  }

  /** The most advanced of the members in doubt, once every node of the set is back. */
  private Optional<NodeMonitor> longestLog() {
    if (fenced.stream().filter(w -> shard.countsOn(w.member().id())).count()
        < shard.inSync().size()) {
      return Optional.empty();
    }
    return fenced.stream()
        .filter(w -> isSound(w) && !Collections.disjoint(w.copy().inDoubt(), shard.inSync()))
        .max(BY_POSITION.thenComparing(STAYING));
  }

  private static boolean isSound(NodeMonitor monitor) {
    return monitor.position() != null && monitor.copy().defect() == null;
  }

  private Change.Promote amongCopies(List<NodeMonitor> copies) {

    Comparator<NodeMonitor> preference =
        STAYING
            .thenComparing(monitor -> !oldMaster(monitor))
            .thenComparing(WARM)
            .thenComparing(NEARBY)
            .thenComparing(BY_POSITION);
    NodeMonitor heir = Collections.max(copies, preference);
    List<NodeMonitor> kept =
        copies.stream()
            .filter(monitor -> BY_POSITION.compare(monitor, heir) <= 0)
            .filter(monitor -> monitor.equals(heir) || !oldMaster(monitor))
            .toList();

    return promote(heir, kept, Change.Basis.IN_SYNC);
  }

  private Change.Promote promote(NodeMonitor heir, List<NodeMonitor> members, Change.Basis basis) {
    return new Change.Promote(
        shard.name(),
        shard.epoch(),
        shard.inSyncVersion(),
        heir.member(),
        members.stream().map(NodeMonitor::member).toList(),
        basis,
        basis == Change.Basis.IN_SYNC ? null : heir.dataAgeSeconds());
  }

  private boolean awaiting(Predicate<NodeMonitor> which) {
    return all.stream().anyMatch(w -> which.test(w) && !fenced.contains(w) && !lost.test(w));
  }

  private boolean inSync(NodeMonitor monitor) {
    return shard.inSync().contains(monitor.member());
  }

  private boolean oldMaster(NodeMonitor monitor) {
    return monitor.member().equals(shard.master());
  }
}
