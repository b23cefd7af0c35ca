package io.holdfast.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/**
 * Keeps callers from changing a connection. Each connection serves every thread, a client has
 * several, and any may be replaced at any time, so such a change would reach some calls of every
 * caller and all calls of none.
 */
final class SharedState {
  private static final String OWN_CONNECTION = "use a ServerConnection of your own";

  private SharedState() {}

  /** Throws {@link IllegalArgumentException} if the command would change its connection. */
  static void protect(Command command) {
    String name = command.name().toUpperCase(Locale.ROOT);
    if (name.equals("CLIENT") || name.equals("SCRIPT")) {
      List<byte[]> words = command.arguments();
      name += words.isEmpty() ? "" : " " + new String(words.get(0), UTF_8).toUpperCase(Locale.ROOT);
    }
    String advice = name.equals("HELLO") && command.wordCount() == 1 ? null : insteadOf(name);
    if (advice != null) {
      throw new IllegalArgumentException(
          name + " would change a connection that all of this client's callers share: " + advice);
    }
  }

  private static @Nullable String insteadOf(String name) {
    return switch (name) {
      case "SELECT" -> "name the database in the URI, as in holdfast://host:port/9";
      case "AUTH", "HELLO" -> "give the user and password in the URI or to the builder";
      case "MULTI", "EXEC", "DISCARD", "WATCH", "UNWATCH" -> "use transaction(watchedKeys...)";
      case "SUBSCRIBE", "PSUBSCRIBE" -> "use subscribe() or psubscribe()";
      case "UNSUBSCRIBE", "PUNSUBSCRIBE" -> "close the Subscription";
      case "READONLY", "READWRITE" -> "use withReplicaReads()";
      case "ASKING" -> "the client follows redirects by itself";
      case "QUIT", "RESET" -> "close the client, and connect another";
      case "SSUBSCRIBE",
          "SUNSUBSCRIBE",
          "MONITOR",
          "SYNC",
          "PSYNC",
          "REPLCONF",
          "SCRIPT DEBUG",
          "CLIENT CACHING",
          "CLIENT CAPA",
          "CLIENT IMPORT-SOURCE",
          "CLIENT NO-EVICT",
          "CLIENT NO-TOUCH",
          "CLIENT REPLY",
          "CLIENT SETINFO",
          "CLIENT SETNAME",
          "CLIENT TRACKING" ->
          OWN_CONNECTION;
      default -> null;
    };
  }
}
