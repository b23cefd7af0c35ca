package io.holdfast.node;

import io.holdfast.node.command.CommandTable;
import io.holdfast.node.command.Engine;
import io.holdfast.node.command.lists.ListCommands;
import io.holdfast.node.command.lists.ListPops;
import io.holdfast.node.command.strings.StringCommands;

/** Fills the command table. A new family of commands is one line here. */
final class Commands {
  private Commands() {}

  static void install(Engine engine) {
    CommandTable table = engine.table();
    table.add(ListCommands.FAMILY);
    table.add(ListPops.FAMILY);
    table.add(StringCommands.FAMILY);
  }
}
