package io.holdfast.node.exec;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.store.Keyspace;
import java.util.Arrays;
import java.util.stream.Stream;

/**
 * The readers of the log that need the keys as each record left them, and so cannot follow with a
 * cursor. Whoever adds or removes one holds every partition.
 */
public final class LogTaps {
  private volatile LogTap[] all = {};

  LogTaps() {}

  public void add(LogTap tap) {
    all = Stream.concat(Arrays.stream(all), Stream.of(tap)).toArray(LogTap[]::new);
  }

  public void remove(LogTap tap) {
    all = Arrays.stream(all).filter(other -> !other.equals(tap)).toArray(LogTap[]::new);
  }

  boolean isEmpty() {
    return all.length == 0;
  }

  void logged(Keyspace keyspace, int db, long address, long length) {
    for (LogTap tap : all) {
      tap.logged(keyspace, db, address, length);
    }
  }

  boolean holdsBack(Command command, Args args) {
    for (LogTap tap : all) {
      if (tap.holdsBack(command, args)) {
        return true;
      }
    }
    return false;
  }
}
