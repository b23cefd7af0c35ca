package io.holdfast.node.command;

import io.holdfast.node.store.Store;

/** Which databases a command uses, for the ACL's {@code db=} rules. */
public interface DatabaseUse {
  DatabaseUse NONE = (_, _) -> 0;
  DatabaseUse SELECTED = (_, selected) -> 1 << selected;
  DatabaseUse ALL = (_, _) -> (1 << Store.DATABASES) - 1;

  /** Returns a bit for each database. It must bear malformed arguments. */
  int of(Args args, int selected);

  /** These, and the one whose number is the argument at this position. */
  default DatabaseUse andAt(int position) {
    return (args, selected) -> of(args, selected) | named(args, position);
  }

  /** These, and each whose number follows the keyword, from this position on. */
  default DatabaseUse andAfter(String keyword, int from) {
    return (args, selected) -> {
      int used = of(args, selected);
      for (int i = from; i + 1 < args.count(); i++) {
        used |= args.is(i, keyword) ? named(args, i + 1) : 0;
      }
      return used;
    };
  }

  /** A word that names no database is left for the handler to refuse. */
  private static int named(Args args, int i) {
    long db = args.isInteger(i) ? args.integer(i) : -1;
    return db >= 0 && db < Store.DATABASES ? 1 << db : 0;
  }
}
