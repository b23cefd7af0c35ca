package io.holdfast.node.lua;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Reply;
import org.jspecify.annotations.Nullable;

/** All that a script can reach outside Lua. No method may use the engine that calls it. */
public interface ScriptHost {
  String KILLED = "ERR Script killed by user with SCRIPT KILL...";

  /** Runs a command and writes exactly one reply, which may be an error. */
  void execute(Args command, Reply reply);

  boolean knows(Args command);

  /** Whether the caller's user may run it. */
  boolean permits(Args command);

  /** The most memory that Lua may hold, at most 1 GB. It is asked when Lua wants this much. */
  long memoryLimit(long wanted);

  /** Called every few milliseconds of a long script. Returns the error that stops it, if any. */
  @Nullable String breathe();
}
