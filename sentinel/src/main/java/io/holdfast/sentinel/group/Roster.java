package io.holdfast.sentinel.group;

import io.holdfast.sentinel.raft.Raft;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The group as one sentinel knows it at one moment.
 *
 * @param raft null while this sentinel is blank
 * @param leader the leader's id, if there is one
 * @param waiting why this sentinel has no part in decisions, in a line for operators; else null
 * @param faults by id, why sentinels are out of service, this one included
 */
public record Roster(
    Contact self,
    @Nullable Raft raft,
    List<Contact> voters,
    @Nullable String leader,
    @Nullable String waiting,
    Map<String, String> faults) {

  /** Why this sentinel's map may be frozen, or null. */
  public @Nullable String fault() {
    return faults.get(self.id());
  }

  /**
   * This roster, with the leader that Raft has elected since it was drawn up. Without that, a
   * sentinel could show what its leader has decided and still say that it has none.
   */
  public Roster current() {
    if (raft == null
        || leader != null
        || fault() != null
        || voters.stream().noneMatch(this::isSelf)) {
      return this;
    }
    return raft.leader().map(id -> new Roster(self, raft, voters, id, null, faults)).orElse(this);
  }

  private boolean isSelf(Contact voter) {
    return voter.id().equals(self.id());
  }
}
