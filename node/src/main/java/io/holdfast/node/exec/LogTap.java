package io.holdfast.node.exec;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.store.Keyspace;

/** Sees each record that a command adds to the log, while the command still holds its locks. */
public interface LogTap {
  /**
   * The record is RESP commands, which start in database {@code db} and ran at the keyspace's time.
   */
  void logged(Keyspace keyspace, int db, long address, long length);

  /** Whether a write must not run while this tap is set. The caller holds its keys. */
  default boolean holdsBack(Command command, Args args) {
    return false;
  }
}
