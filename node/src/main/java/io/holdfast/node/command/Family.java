package io.holdfast.node.command;

import java.util.List;

/**
 * Commands that belong together.
 *
 * @param group Redis's name for their kind, as in {@code "string"} or {@code "sorted-set"}
 */
public record Family(String group, List<Command> commands) {
  public Family(String group, Command... commands) {
    this(group, List.of(commands));
  }
}
