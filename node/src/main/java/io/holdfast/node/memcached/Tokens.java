package io.holdfast.node.memcached;

import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.state.TokenCounter;
import io.holdfast.node.store.Entry;

/**
 * CAS tokens, and the marks that share their eight bytes in an item.
 *
 * <pre>
 * | unused | placeholder | stale | win given out | token: 60 bits |
 * </pre>
 *
 * An item gets a token only when a client asks for it, and loses it when its value changes.
 */
final class Tokens {
  /** The value is out of date, and is served only until somebody refreshes it. */
  static final long STALE = 1L << 61;

  /** Some client has been told to refresh the value. */
  static final long WON = 1L << 60;

  static final Command REPLAY =
      new Row(
          TokenCounter.COMMAND,
          2,
          Keys.NONE,
          Tokens::witness,
          Flag.WRITE,
          Flag.WHOLE_STORE,
          Flag.EVERY_SHARD,
          Flag.INTERNAL);

  private Tokens() {}

  /**
   * It comes from a snapshot, or from a backup that is being restored, which replicas must hear.
   */
  private static void witness(Call call) {
    call.engine().shardState().tokens().witness(call.args().integer(1));
    if (call.isLogging()) {
      call.logAsIs();
    }
  }

  /** Returns a new token, which must be logged with its item. */
  static long next(Call call) {
    return call.engine().shardState().tokens().next();
  }

  /** The item's token, or 0 if it has none yet. */
  static long of(Entry entry) {
    return entry.token() & TokenCounter.MASK;
  }

  static boolean has(Entry entry, long mark) {
    return (entry.token() & mark) != 0;
  }

  static boolean matches(Entry entry, long token) {
    return token != 0 && of(entry) == token;
  }
}
