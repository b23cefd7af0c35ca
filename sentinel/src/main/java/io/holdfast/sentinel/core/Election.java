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
final class Election {
  private static final Comparator<Watch> BY_POSITION =
      Comparator.comparing(Watch::position, Comparator.nullsFirst(Comparator.naturalOrder()));
  private static final Comparator<Watch> STAYING = Comparator.comparing(watch -> !watch.leaving());
  private static final Comparator<Watch> NEARBY = Comparator.comparing(w -> !w.node().standby());

  private final Shard shard;
  private final Collection<Watch> all;
  private final Predicate<Watch> lost;
  private final List<Watch> fenced;

  /**
   * Starts from what is known now.
   *
   * @param lost whether a majority has given up on a node
   */
  Election(Shard shard, Collection<Watch> all, Predicate<Watch> lost) {
    this.shard = shard;
    this.all = all;
    this.lost = lost;
    fenced = all.stream().filter(watch -> watch.fencedAt(shard.epoch()) && !watch.down()).toList();
  }

  /** The best replica to hand over to, among those that {@code eligible} allows. */
  static Optional<Watch> bestSuccessor(Collection<Watch> all, Predicate<Watch> eligible) {
    return all.stream()
        .filter(watch -> watch.online() && !watch.leaving() && eligible.test(watch))
        .max(NEARBY.thenComparing(BY_POSITION));
  }

  /**
   * The promotion to propose, if there is one yet.
   *
   * @param patient whether to wait for nodes that are not down but have yet to stop
   */
  Optional<Change.Promote> outcome(boolean patient, boolean lossyFailover) {
    List<Watch> copies = fenced.stream().filter(w -> inSync(w) && w.position() != null).toList();
    if (!copies.isEmpty()) {
      boolean wait = patient && awaiting(w -> inSync(w) && !oldMaster(w));
      return wait ? Optional.empty() : Optional.of(amongCopies(copies));
    }
    if (fenced.isEmpty() || awaiting(this::inSync)) {
      return Optional.empty();
    }
    Watch best = Collections.max(fenced, BY_POSITION.thenComparing(NEARBY).thenComparing(STAYING));
    if (best.position() == null && fenced.size() == all.size()) {
      return Optional.of(promote(best, fenced, Change.Basis.EMPTY));
    }
    boolean mayLose = lossyFailover || shard.phase() == Shard.Phase.FORCING;
    return mayLose && !(patient && awaiting(_ -> true))
        ? Optional.of(promote(best, List.of(best), Change.Basis.STALE))
        : Optional.empty();
  }

  private Change.Promote amongCopies(List<Watch> copies) {

    Comparator<Watch> preference =
        STAYING
            .thenComparing(watch -> !oldMaster(watch))
            .thenComparing(NEARBY)
            .thenComparing(BY_POSITION);
    Watch heir = Collections.max(copies, preference);
    List<Watch> kept =
        copies.stream()
            .filter(watch -> BY_POSITION.compare(watch, heir) <= 0)
            .filter(watch -> watch.equals(heir) || !oldMaster(watch))
            .toList();

    return promote(heir, kept, Change.Basis.IN_SYNC);
  }

  private Change.Promote promote(Watch heir, List<Watch> members, Change.Basis basis) {
    return new Change.Promote(
        shard.name(),
        shard.epoch(),
        shard.inSyncVersion(),
        heir.member(),
        members.stream().map(Watch::member).toList(),
        basis);
  }

  private boolean awaiting(Predicate<Watch> which) {
    return all.stream().anyMatch(w -> which.test(w) && !fenced.contains(w) && !lost.test(w));
  }

  private boolean inSync(Watch watch) {
    return shard.inSync().contains(watch.member());
  }

  private boolean oldMaster(Watch watch) {
    return watch.member().equals(shard.master());
  }
}
