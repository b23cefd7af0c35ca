package io.holdfast.node.commands.connection;

import io.holdfast.node.acl.Users;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.commands.Ranges;
import io.holdfast.node.exec.Call;
import io.holdfast.node.session.ClientDescription;
import io.holdfast.node.session.Session;
import io.holdfast.node.store.Store;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/** The filters of CLIENT LIST and CLIENT KILL. One that is given twice takes its last value. */
final class ClientFilter {
  private static final String NOT = "not-";

  /** All that Valkey has, some of which no client of Holdfast ever shows. */
  private static final String FLAGS = "AbBcdeEiIMNOPrRStTuUx";

  private final Call call;
  private final Args args;
  private final boolean killing;
  private final Map<String, Predicate<Session>> filters = new HashMap<>();

  /** The word that was read last. */
  private int at = 1;

  private ClientFilter(Call call, boolean killing) {
    this.killing = killing;
    this.call = call;
    this.args = call.args();
  }

  /** KILL spares its own client, unless SKIPME says otherwise. */
  static Predicate<Session> parse(Call call, boolean killing) {
    ClientFilter all = new ClientFilter(call, killing);
    all.filters.put("skipme", all.skipping(killing));
    while (all.at + 1 < all.args.count()) {
      all.readOne();
    }
    return session -> all.filters.values().stream().allMatch(filter -> filter.test(session));
  }

  static Predicate<Session> from(String address) {
    return session -> session.link.remoteAddress().equals(address);
  }

  private void readOne() {
    String option = args.excerpt(++at).toLowerCase(Locale.ROOT);
    if (++at == args.count()) {
      throw CommandException.syntax();
    }
    filters.put(
        option,
        switch (option) {
          case "skipme" -> skipping(yesOrNo());
          case "maxage" -> secondsSince(option, session -> session.info.createdAt);
          case "idle" -> secondsSince(option, session -> session.info.lastActiveAt());
          default ->
              option.startsWith(NOT)
                  ? negatable(option.substring(NOT.length()), option).negate()
                  : negatable(option, option);
        });
  }

  private Predicate<Session> negatable(String filter, String option) {
    String value = args.text(at, ClientLabels.LONGEST + 1);
    return switch (filter) {
      case "id" -> withIds();
      case "type" -> ofType();
      case "user" -> ofUser(args.excerpt(at));
      case "addr" -> from(value);
      case "laddr" -> session -> session.link.localAddress().equals(value);
      case "ip" -> session -> hostOf(session).equals(value);
      // A client with no name has no empty one either.
      case "name" -> session -> !value.isEmpty() && session.info.name.equals(value);
      case "lib-name" -> session -> !value.isEmpty() && session.info.libraryName.equals(value);
      case "lib-ver" -> session -> !value.isEmpty() && session.info.libraryVersion.equals(value);
      case "db" -> inDatabase(option.toUpperCase(Locale.ROOT));
      case "flags" -> withLetters(filter, option, FLAGS, ClientDescription::flags);
      case "capa" -> withLetters(filter, option, "r", ClientDescription::capabilities);
      default -> throw CommandException.syntax();
    };
  }

  private boolean yesOrNo() {
    if (!args.is(at, "yes") && !args.is(at, "no")) {
      throw CommandException.syntax();
    }
    return args.is(at, "yes");
  }

  private Predicate<Session> skipping(boolean self) {
    return session -> !self || session.id != call.session().id;
  }

  private Predicate<Session> secondsSince(String option, ToLongFunction<Session> time) {
    long seconds = integer(option);
    if (seconds < 1) {
      throw CommandException.error(option + " should be greater than 0");
    }
    return session -> (call.now() - time.applyAsLong(session)) / 1000 >= seconds;
  }

  /** Takes every number that follows. */
  private Predicate<Session> withIds() {
    Set<Long> ids = new HashSet<>();
    do {
      ids.add(
          killing
              ? Ranges.atLeast(args, at, 1, "client-id should be greater than 0")
              : Ranges.atLeast(args, at, Long.MIN_VALUE, "Invalid client ID"));
    } while (++at < args.count() && args.isInteger(at));
    at--;
    return session -> ids.contains(session.id);
  }

  /** Replication runs over links of its own, so no client is a master or a replica. */
  private Predicate<Session> ofType() {
    return switch (args.excerpt(at).toLowerCase(Locale.ROOT)) {
      case "normal" -> session -> session.listening.subscriptions() == 0;
      case "pubsub" -> session -> session.listening.subscriptions() > 0;
      case "master", "primary", "replica", "slave" -> _ -> false;
      default -> throw CommandException.error("Unknown client type '" + args.excerpt(at) + "'");
    };
  }

  private Predicate<Session> ofUser(String name) {
    if (!name.equals(Users.DEFAULT) && !call.engine().users().rules().containsKey(name)) {
      throw CommandException.error("No such user '" + name + "'");
    }
    return session -> session.login.userName().equals(name);
  }

  private Predicate<Session> inDatabase(String option) {
    long db = integer(option);
    if (db < 0 || db >= Store.DATABASES) {
      throw CommandException.error(
          option + " number should be between 0 and " + (Store.DATABASES - 1));
    }
    return session -> session.db == db;
  }

  private Predicate<Session> withLetters(
      String filter, String option, String known, Function<Session, String> shown) {
    String wanted = args.excerpt(at);
    if (!containsAll(known, wanted)) {
      String which = filter.equals(option) ? "provided" : option.toUpperCase(Locale.ROOT);
      throw CommandException.error(
          "Unknown %s found in the %s filter: %s".formatted(filter, which, wanted));
    }
    return session -> containsAll(shown.apply(session), wanted);
  }

  private long integer(String option) {
    return Ranges.atLeast(args, at, Long.MIN_VALUE, option + " is not an integer or out of range");
  }

  private static boolean containsAll(String letters, String wanted) {
    return wanted.chars().allMatch(letter -> letters.indexOf(letter) >= 0);
  }

  /** Without the port, or the brackets of IPv6. */
  private static String hostOf(Session session) {
    return session.link.remoteAddress().replaceAll("^\\[|]?:\\d+$", "");
  }
}
