package io.holdfast.sentinel.core;

import io.holdfast.protocol.cluster.Change;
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
 */
final class MasterElection {
  private static final Comparator<NodeMonitor> BY_POSITION =
      Comparator.comparing(NodeMonitor::position, Comparator.nullsFirst(Comparator.naturalOrder()));
  private static final Comparator<NodeMonitor> STAYING =
      Comparator.comparing(monitor -> !monitor.leaving());
  private static final Comparator<NodeMonitor> NEARBY =
      Comparator.comparing(w -> !w.node().standby());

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
  Optional<Change.Promote> outcome(boolean patient, boolean lossyFailover) {
    List<NodeMonitor> copies =
        fenced.stream().filter(w -> inSync(w) && w.position() != null).toList();
    if (!copies.isEmpty()) {
      boolean wait = patient && awaiting(w -> inSync(w) && !oldMaster(w));
      return wait ? Optional.empty() : Optional.of(amongCopies(copies));
    }
    if (fenced.isEmpty() || awaiting(this::inSync)) {
      return Optional.empty();
    }
    NodeMonitor best =
        Collections.max(fenced, BY_POSITION.thenComparing(NEARBY).thenComparing(STAYING));
    if (best.position() == null && fenced.size() == all.size()) {
      return Optional.of(promote(best, fenced, Change.Basis.EMPTY));
    }
    boolean mayLose = lossyFailover || shard.phase() == Shard.Phase.FORCING;
    return mayLose && !(patient && awaiting(_ -> true))
        ? Optional.of(promote(best, List.of(best), Change.Basis.STALE))
        : Optional.empty();
  }

  private Change.Promote amongCopies(List<NodeMonitor> copies) {

    Comparator<NodeMonitor> preference =
        STAYING
            .thenComparing(monitor -> !oldMaster(monitor))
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
        basis);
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
