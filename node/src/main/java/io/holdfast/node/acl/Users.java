package io.holdfast.node.acl;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.CommandInfo;
import io.holdfast.node.command.CommandTable;
import io.holdfast.node.command.Flag;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.cluster.Accounts;
import io.holdfast.protocol.cluster.Change;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A node's copy of the users. The original is with a {@link Keeper}: the sentinels, or a file.
 *
 * <p>The default user is not among them. It may do everything and its password is the process's
 * own, so no rule can lock the operator out, and its sessions pay for no check.
 */
public final class Users {
  public static final String DEFAULT = "default";

  /** Makes a change if the user is still as it was, and completes after {@link #follow}. */
  public interface Keeper {
    CompletableFuture<?> propose(Change.SetUser change);
  }

  /** Closes the connections that could outlast a user's lost rights. */
  public interface Revocation {
    void disconnect(User user, boolean onlySubscribers);
  }

  /** From a user's stored rules to its new ones. Null stands for no such user. */
  public interface Edit {
    @Nullable String apply(@Nullable String rules);
  }

  private static final Logger LOG = LoggerFactory.getLogger(Users.class);

  private static final int MOST_ATTEMPTS = 16;

  private final CommandTable commands;
  private final Revocation revocation;
  private final Map<String, User> byName = new ConcurrentHashMap<>();
  private final Map<Command, Function<Args, String>> standIns = new HashMap<>();
  private volatile Map<String, String> rules = Map.of();
  private volatile Keeper keeper =
      _ -> CompletableFuture.failedFuture(CommandException.error("users cannot be changed here"));

  public Users(CommandTable commands, Revocation revocation) {
    this.commands = commands;
    this.revocation = revocation;
  }

  public void keepWith(Keeper keeper) {
    this.keeper = keeper;
  }

  /** Has another protocol's command judged as the Redis command so named. Call before serving. */
  public void judgeAs(Command command, Function<Args, String> name) {
    standIns.put(command, name);
  }

  /** Each user's stored rules, by name. */
  public Map<String, String> rules() {
    return rules;
  }

  /** One that this node has not heard of, or that has been deleted, may do nothing. */
  public User named(String name) {
    User user = byName.get(name);
    return user != null ? user : new User(name, none(name), this);
  }

  /** Whether the user is on, and has this password. */
  public boolean admits(String name, byte[] password, Credentials credentials) {
    return name.equals(DEFAULT)
        ? !credentials.hasPassword() || credentials.acceptsPassword(password)
        : Accounts.admit(rules.get(name), password);
  }

  /** Takes the keeper's users, and closes the connections that could outlast a lost right. */
  public synchronized void follow(Map<String, String> next) {
    if (next.equals(rules)) {
      return;
    }
    List<CommandInfo> table = CommandInfo.rows(commands);
    next.forEach(
        (name, text) -> {
          if (!text.equals(rules.get(name))) {
            update(name, compile(name, text, table));
          }
        });
    rules = Map.copyOf(next);
    for (User user : List.copyOf(byName.values())) {
      if (!next.containsKey(user.name())) {
        byName.remove(user.name());
        user.permissions = none(user.name());
        revocation.disconnect(user, false);
      }
    }
  }

  /**
   * Edits a user everywhere. If another edit comes between, this one is made again on top of it.
   *
   * @return whether the user existed before
   * @throws CommandException if the edit is refused at once
   */
  public CompletableFuture<Boolean> change(String name, Edit edit) {
    return attempt(name, edit, MOST_ATTEMPTS);
  }

  private CompletableFuture<Boolean> attempt(String name, Edit edit, int left) {
    if (left == 0) {
      throw CommandException.error("others keep changing this user; try again");
    }
    String before = rules.get(name);
    String after = edit.apply(before);
    Optional<String> tooLarge = Accounts.obstacle(rules, name, after);
    if (tooLarge.isPresent()) {
      throw CommandException.error(tooLarge.get());
    }
    return keeper
        .propose(new Change.SetUser(name, before, after))
        .thenCompose(
            _ ->
                Objects.equals(rules.get(name), after)
                    ? CompletableFuture.completedFuture(before != null)
                    : attempt(name, edit, left - 1));
  }

  Command judge(Command command, Args args) {
    Function<Args, String> standIn = command.is(Flag.INTERNAL) ? standIns.get(command) : null;
    return standIn == null ? command : commands.named(standIn.apply(args)).orElseThrow();
  }

  private void update(String name, Permissions permissions) {
    User user = byName.computeIfAbsent(name, _ -> new User(name, permissions, this));
    Permissions earlier = user.permissions;
    user.permissions = permissions;
    if (!permissions.hasEveryChannelOf(earlier)) {
      revocation.disconnect(user, true);
    }
  }

  private static Permissions compile(String name, String text, List<CommandInfo> table) {
    try {
      return new Permissions(name, Rules.parse(text), table);
    } catch (IllegalArgumentException e) {
      LOG.warn("This release cannot read the rules of user {}, so it may do nothing here", name);
      return none(name);
    }
  }

  private static Permissions none(String name) {
    return new Permissions(name, new Rules(), List.of());
  }
}
