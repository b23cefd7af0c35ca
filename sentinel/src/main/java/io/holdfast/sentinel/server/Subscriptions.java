package io.holdfast.sentinel.server;

import io.holdfast.protocol.Glob;
import io.holdfast.protocol.resp.Resp;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The channels and patterns that one client listens to, and the commands that change them. */
public final class Subscriptions {
  private static final int MAX_SUBSCRIPTIONS = 256;
  private static final int MAX_NAME_CHARS = 256;

  public static final List<Command> COMMANDS =
      List.of(
          new Command(
                  "subscribe", -2, (s, args) -> add(s, "subscribe", s.subscriptions.channels, args))
              .needingCurrentMap(),
          new Command(
                  "psubscribe",
                  -2,
                  (s, args) -> add(s, "psubscribe", s.subscriptions.patterns, args))
              .needingCurrentMap(),
          new Command(
              "unsubscribe",
              -1,
              (s, args) -> remove(s, "unsubscribe", s.subscriptions.channels, args)),
          new Command(
              "punsubscribe",
              -1,
              (s, args) -> remove(s, "punsubscribe", s.subscriptions.patterns, args)),
          new Command("publish", 3, Subscriptions::refuseToPublish));

  private final Set<String> channels = new LinkedHashSet<>();
  private final Set<String> patterns = new LinkedHashSet<>();

  public int count() {
    return channels.size() + patterns.size();
  }

  /** About how much of the heap they take. */
  long bytes() {
    return Stream.concat(channels.stream(), patterns.stream())
        .mapToLong(name -> Session.WORD_OVERHEAD + name.length())
        .sum();
  }

  void deliver(Session session, String channel, byte[] message) {
    if (channels.contains(channel)) {
      session.push(Resp.push("message", channel, message));
    }
    for (String pattern : patterns) {
      if (new Glob(pattern).matches(channel)) {
        session.push(Resp.push("pmessage", pattern, channel, message));
      }
    }
  }

  private static void add(Session session, String kind, Set<String> held, List<String> names) {
    long fresh = names.stream().distinct().filter(name -> !held.contains(name)).count();
    if (session.subscriptions.count() + fresh > MAX_SUBSCRIPTIONS
        || names.stream().anyMatch(name -> name.length() > MAX_NAME_CHARS)) {
      throw new CommandException(
          "ERR a client may have %d subscriptions, of %d characters each"
              .formatted(MAX_SUBSCRIPTIONS, MAX_NAME_CHARS));
    }
    for (String name : names) {
      held.add(name);
      session.reply(Resp.push(kind, name, session.subscriptions.count()));
    }
  }

  private static void remove(Session session, String kind, Set<String> held, List<String> names) {
    if (names.isEmpty() && held.isEmpty()) {
      session.reply(Resp.push(kind, Resp.Nil.BULK, session.subscriptions.count()));
    }
    for (String name : names.isEmpty() ? List.copyOf(held) : names) {
      held.remove(name);
      session.reply(Resp.push(kind, name, session.subscriptions.count()));
    }
  }

  /** Clients obey whatever {@code +switch-master} they hear. */
  private static void refuseToPublish(Session session, List<String> args) {
    throw new CommandException("ERR only the sentinel itself publishes here");
  }
}
