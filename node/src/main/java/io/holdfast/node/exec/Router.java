package io.holdfast.node.exec;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Reply;
import io.holdfast.node.tracking.ClientTracker;
import org.jspecify.annotations.Nullable;

/** Finds the node for each of a client's commands. */
public interface Router {
  /** Sends the command or its client elsewhere, or returns null if it is to run here. */
  Executor.@Nullable Outcome route(Command command, Args args, Reply reply, Executor executor);

  /** Passes a client's prefixes on to the masters whose keys this node would forward. */
  void broadcastTo(ClientTracker tracker, Reply reply);
}
