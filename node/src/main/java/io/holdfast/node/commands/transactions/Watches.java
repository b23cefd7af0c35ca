package io.holdfast.node.commands.transactions;

import io.holdfast.node.exec.KeyObserver;
import java.util.Arrays;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/**
 * Every watched key of a node. Keys are told apart by their seeded 64-bit hash alone: a collision
 * could only fail an EXEC needlessly, which its client must be ready for anyway.
 */
final class Watches implements KeyObserver {
  private static final int STRIPES = 64;

  /** One client's interest in one key. */
  static final class Watch {
    final int db;
    final long hash;
    final boolean existed;
    volatile boolean touched;

    Watch(int db, long hash, boolean existed) {
      this.db = db;
      this.hash = hash;
      this.existed = existed;
    }
  }

  /** Guarded by its own monitor, but for the count that lets most writes pass without it. */
  private static final class Stripe {
    final Map<Long, Set<Watch>> byKey = new HashMap<>();
    volatile int keys;
  }

  private final Stripe[] stripes = new Stripe[STRIPES];

  Watches() {
    Arrays.setAll(stripes, _ -> new Stripe());
  }

  static long identity(int db, long hash) {
    return hash + db;
  }

  /** The caller holds the key's partition. */
  void add(Watch watch) {
    Stripe stripe = stripeOf(watch.hash);
    synchronized (stripe) {
      stripe
          .byKey
          .computeIfAbsent(identity(watch.db, watch.hash), _ -> new HashSet<>(2))
          .add(watch);
      stripe.keys = stripe.byKey.size();
    }
  }

  void remove(Watch watch) {
    Stripe stripe = stripeOf(watch.hash);
    synchronized (stripe) {
      Set<Watch> watches = stripe.byKey.get(identity(watch.db, watch.hash));
      if (watches != null && watches.remove(watch) && watches.isEmpty()) {
        stripe.byKey.remove(identity(watch.db, watch.hash));
      }
      stripe.keys = stripe.byKey.size();
    }
  }

  @Override
  public void changed(int db, long key, int length, long hash) {
    Stripe stripe = stripeOf(hash);
    if (stripe.keys == 0) {
      return;
    }
    synchronized (stripe) {
      Set<Watch> watches = stripe.byKey.remove(identity(db, hash)); // Once is enough.
      if (watches != null) {
        watches.forEach(watch -> watch.touched = true);
        stripe.keys = stripe.byKey.size();
      }
    }
  }

  /** A key that was absent is not touched by this. If a swap has brought it, EXEC will see that. */
  @Override
  public void changedAll(int db) {
    for (Stripe stripe : stripes) {
      synchronized (stripe) {
        stripe.byKey.values().stream()
            .flatMap(Set::stream)
            .filter(watch -> watch.db == db && watch.existed)
            .forEach(watch -> watch.touched = true);
      }
    }
  }

  private Stripe stripeOf(long hash) {
    return stripes[(int) (hash >>> 20) & (STRIPES - 1)];
  }
}
