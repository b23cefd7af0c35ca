package io.holdfast.ops.importer;

import io.holdfast.node.rdb.Slice;
import io.holdfast.node.store.Store;
import io.holdfast.ops.terminal.Failure;
import org.jspecify.annotations.Nullable;

/** What Redis allows of a key, and Holdfast does not. */
final class Limits {
  private Limits() {}

  static @Nullable String objection(int database, int keyLength) {
    if (database >= Store.DATABASES) {
      return "Holdfast has no database " + database;
    }
    return keyLength > Store.LONGEST_KEY ? "a key's name may take 64 KB" : null;
  }

  /** Reads the argument of a source's SELECT. */
  static int database(String number) {
    if (!number.matches("\\d{1,2}") || objection(Integer.parseInt(number), 0) != null) {
      throw new Failure("the source uses database " + number + ", and Holdfast has only 0 to 15");
    }
    return Integer.parseInt(number);
  }

  static void check(int database, Slice key) {
    String objection = objection(database, key.length());
    if (objection != null) {
      throw new Failure("cannot take the key '" + Tally.excerpt(key.toBytes()) + "': " + objection);
    }
  }
}
