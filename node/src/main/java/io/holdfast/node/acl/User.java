package io.holdfast.node.acl;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import org.jspecify.annotations.Nullable;

/** A user other than the default one. Its sessions share it, so a change reaches them at once. */
public final class User {
  private final String name;
  private final Users users;
  volatile Permissions permissions;

  User(String name, Permissions permissions, Users users) {
    this.name = name;
    this.permissions = permissions;
    this.users = users;
  }

  public String name() {
    return name;
  }

  /** Returns null if the user may run the command with these words, in this database. */
  public @Nullable Denial check(Command command, Args args, int db) {
    Permissions now = permissions;
    return now.isUnlimited()
        ? null
        : now.check(users.judge(command, args), command.keys(), args, db);
  }

  /** As it must, to run a command that finds keys by a pattern. */
  public boolean readsEveryKey(Command command, Args args, int db) {
    return permissions.readsEveryKey(command, args, db);
  }
}
