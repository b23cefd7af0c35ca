package io.holdfast.node.memcached;

import io.holdfast.node.command.Call;
import io.holdfast.node.command.Local;
import io.holdfast.node.store.Entry;
import java.security.SecureRandom;

/**
 * CAS tokens, and the marks that share their eight bytes in an item.
 *
 * <pre>
 * | unused | placeholder | stale | win given out | token: 60 bits |
 * </pre>
 *
 * An item gets a token only when a client asks for it, and loses it when its value changes. Each
 * thread counts up from a random start, so tokens rest on no clock and on no state that a crash, a
 * forced failover or a move between shards could set back: the chance that an old one matches a
 * key's present one is 2^-60.
 */
final class Tokens {
  /** The value is out of date, and is served only until somebody refreshes it. */
  static final long STALE = 1L << 61;

  /** Some client has been told to refresh the value. */
  static final long WON = 1L << 60;

  private static final long MASK = WON - 1;
  private static final Local<Tokens> LOCAL = new Local<>(Tokens::new);

  private long last = new SecureRandom().nextLong();

  private Tokens() {}

  /** Returns a token that is not 0. */
  static long next(Call call) {
    Tokens source = call.local(LOCAL);
    long token = ++source.last & MASK;
    return token != 0 ? token : next(call);
  }

  /** The item's token, or 0 if it has none yet. */
  static long of(Entry entry) {
    return entry.token() & MASK;
  }

  static boolean has(Entry entry, long mark) {
    return (entry.token() & mark) != 0;
  }

  static boolean matches(Entry entry, long token) {
    return token != 0 && of(entry) == token;
  }
}
