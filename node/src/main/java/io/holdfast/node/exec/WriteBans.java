package io.holdfast.node.exec;

import io.holdfast.node.cluster.ServingState.WriteBan;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.session.Session;

/** Which commands a {@link WriteBan} refuses. A script is refused at its first such command. */
final class WriteBans {
  private WriteBans() {}

  /** A transaction is refused whole if any command of it would be. */
  static boolean refuses(WriteBan ban, Session session, Command command) {
    Session.Transaction transaction = session.transaction;
    if (!command.is(Flag.RUNS_QUEUE) || transaction == null) {
      return refuses(ban, command);
    }
    boolean[] found = {false};
    transaction.forEach((queued, _) -> found[0] |= refuses(ban, queued));
    return found[0];
  }

  /** What is still allowed when memory is full is what frees a full disk too. */
  static boolean refuses(WriteBan ban, Command command) {
    return command.is(Flag.WRITE) && (!ban.sparesDeletes() || command.is(Flag.DENYOOM));
  }
}
