package io.holdfast.sentinel.group;

import io.holdfast.protocol.Address;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;

/**
 * What a blank sentinel does, given the answers from the addresses in its {@code --sentinels}.
 *
 * <p>A sentinel that lost its disk looks just like a new one. If it could found a group with part
 * of the list, two such would form a majority with an empty map. So founding takes every listed
 * sentinel, all blank and agreed on who they are. Otherwise it waits for a leader to add it.
 */
final class Founding {
  sealed interface Step {}

  /** Take part in this group: as a founder if it says so, and otherwise once added. */
  record Enter(Charter charter) implements Step {}

  record Wait(String why) implements Step {}

  /** The list is wrong, and waiting will not mend it. */
  record Quit(String why) implements Step {}

  private Founding() {}

  /** The ids behind the list, or none unless all have answered. */
  static List<String> cofounders(List<Address> listed, Map<Address, Introduction> answers) {
    return answers.keySet().containsAll(listed)
        ? listed.stream()
            .map(answers::get)
            .filter(Objects::nonNull)
            .map(Introduction::id)
            .distinct()
            .sorted()
            .toList()
        : List.of();
  }

  /** Whether most voters of some group are among these sentinels, so that it is not lost. */
  static boolean majorityAnswers(Collection<Introduction> answers) {
    List<String> running = answers.stream().map(Introduction::id).toList();
    return answers.stream()
        .map(Introduction::voters)
        .anyMatch(
            voters -> voters.ids().stream().filter(running::contains).count() >= voters.majority());
  }

  static Step next(Contact self, List<Address> listed, Map<Address, Introduction> answers) {
    Introduction member = null;
    for (Introduction other : answers.values()) {
      Charter charter = other.charter();
      if (charter != null) {
        if (other.leader() || charter.founders().contains(self.id())) {
          return new Enter(charter);
        }
        member = other;
      }
    }
    if (member != null) {
      return new Wait(
          "the group of "
              + member.self().address()
              + " has no leader to admit this sentinel; if its majority is gone for good, run"
              + " holdfast recover");
    }
    List<String> ids = cofounders(listed, answers);
    if (ids.isEmpty()) {
      return new Wait("founding the group takes every sentinel in --sentinels");
    }
    if (!ids.contains(self.id())) {
      return new Quit("--sentinels must list this sentinel, " + self.address() + ", too");
    }
    for (Introduction other : answers.values()) {
      if (ids.contains(other.id())
          && !other.id().equals(self.id())
          && !other.cofounders().equals(ids)) {
        return new Wait(
            other.self().address()
                + (other.cofounders().isEmpty()
                    ? " cannot reach every sentinel in its --sentinels"
                    : " has a different --sentinels list"));
      }
    }
    return ids.getFirst().equals(self.id())
        ? new Enter(new Charter(UUID.randomUUID(), ids, null))
        : new Wait("the group is being founded");
  }
}
