package io.holdfast.sentinel.raft;

import java.util.List;

/**
 * A group's configuration, as one server's log has it.
 *
 * @param ids the voters, sorted; during a change, those after it
 * @param leaving the voters that a change under way removes
 * @param index of the configuration's log entry, or -1 while a change is under way
 */
public record Voters(List<String> ids, List<String> leaving, long index) {
  public static final Voters NONE = new Voters(List.of(), List.of(), -1);

  public int majority() {
    return ids.size() / 2 + 1;
  }
}
