package io.holdfast.node.acl;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.acl.Denial.Kind;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandInfo;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.store.Store;
import io.holdfast.protocol.Glob;
import java.util.BitSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One {@link Selector}, worked out against the command table. It never changes. */
final class Grant {
  private record KeyPattern(Glob glob, int uses) {}

  private final String user;
  private final BitSet commands = new BitSet();
  private final List<KeyPattern> keys;
  private final Set<String> channels;
  private final List<Glob> channelGlobs;

  /** The rights that it has on every key. */
  private final int everywhere;

  /** A bit for each database that it may not use. */
  private final int closedDatabases;

  private final boolean unlimited;

  Grant(String user, Selector rules, List<CommandInfo> table) {
    this.user = user;
    for (CommandInfo row : table) {
      Command command = row.command();
      if (command != null && allows(rules, row)) {
        commands.set(command.number());
      }
    }
    keys =
        rules.keys.entrySet().stream()
            .map(key -> new KeyPattern(glob(key.getKey()), key.getValue()))
            .toList();
    channels = Set.copyOf(rules.channels);
    channelGlobs = channels.stream().map(Grant::glob).toList();
    everywhere = rules.keys.getOrDefault("*", 0);
    closedDatabases =
        IntStream.range(0, Store.DATABASES).map(db -> rules.allowsDatabase(db) ? 0 : 1 << db).sum();
    unlimited =
        closedDatabases == 0
            && everywhere == Selector.BOTH
            && channels.contains("*")
            && rules.commands.equals(List.of("+@all"));
  }

  boolean isUnlimited() {
    return unlimited;
  }

  boolean readsEveryKey() {
    return (everywhere & Selector.READ) != 0;
  }

  Set<String> channels() {
    return channels;
  }

  /** {@code judged} is the command itself, or the Redis command that a memcached one amounts to. */
  @Nullable Denial check(Command judged, Keys positions, Args args, int db) {
    if ((!commands.get(judged.number()) && !judged.is(Flag.NO_AUTH))
        || (closedDatabases != 0 && (judged.databases().of(args, db) & closedDatabases) != 0)) {
      return new Denial(user, Kind.COMMAND, judged.name(), 0);
    } else if (judged.is(Flag.PUBSUB)) {
      return checkChannels(judged, args);
    } else if (everywhere == Selector.BOTH) {
      return null;
    }
    boolean first = true;
    for (int i = positions.next(args, 0); i != 0; i = positions.next(args, i), first = false) {
      if (!mayUseKey(args, i, Selector.rightsFor(judged.keyUse().of(args, first)))) {
        return new Denial(user, Kind.KEY, args.excerpt(i), i);
      }
    }
    return null;
  }

  private boolean mayUseKey(Args args, int i, int uses) {
    if (everywhere != 0 && (everywhere & uses) == uses) {
      return true;
    } else if (args.length(i) > Store.LONGEST_KEY) {
      return false;
    }
    byte[] key = args.bytes(i);
    for (KeyPattern pattern : keys) {
      if ((pattern.uses & uses) == uses && pattern.glob.matches(key)) {
        return true;
      }
    }
    return false;
  }

  private @Nullable Denial checkChannels(Command command, Args args) {
    boolean subscribes = command.is(Flag.WHILE_SUBSCRIBED) && !command.is(Flag.UNSUBSCRIBES);
    int last = command.mayWrite() ? 1 : subscribes ? args.count() - 1 : 0;
    for (int i = 1; i <= last && !channels.contains("*"); i++) {
      if (!mayUseChannel(args, i, command.is(Flag.BY_PATTERN))) {
        return new Denial(user, Kind.CHANNEL, args.excerpt(i), i);
      }
    }
    return null;
  }

  /** A pattern must be one of the user's own, letter for letter: another might match more. */
  private boolean mayUseChannel(Args args, int i, boolean isPattern) {
    if (args.length(i) > Store.LONGEST_KEY) {
      return false;
    } else if (isPattern) {
      return channels.contains(args.text(i));
    }
    byte[] channel = args.bytes(i);
    return channelGlobs.stream().anyMatch(glob -> glob.matches(channel));
  }

  private static boolean allows(Selector rules, CommandInfo row) {
    List<String> categories = row.categories();
    boolean allowed = false;
    for (String rule : rules.commands) {
      String name = rule.substring(1);
      boolean covers =
          name.startsWith("@")
              ? name.equals("@all") || categories.contains(name.substring(1))
              : row.name().equals(name) || row.name().startsWith(name + "|");
      allowed = covers ? rule.startsWith("+") : allowed;
    }
    return allowed || row.is(Flag.UNRESTRICTED);
  }

  private static Glob glob(String pattern) {
    return new Glob(pattern.getBytes(ISO_8859_1));
  }
}
