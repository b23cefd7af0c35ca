package io.holdfast.node.exec;

import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;

/** One row of the command table: a command's declaration, and the handler that runs it. */
public final class Row extends Command {
  /** Does the work, holding the locks of the declared keys. */
  public interface Handler {
    void run(Call call);
  }

  final Handler handler;

  /** See {@link Command#Command}. */
  public Row(String name, int arity, Keys keys, Handler handler, Flag... flags) {
    super(name, arity, keys, flags);
    this.handler = handler;
  }
}
