package io.holdfast.node.commands.sort;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Keys;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What follows SORT's key. */
final class SortOptions {
  boolean descending;
  boolean alphabetic;

  /** False if a BY pattern has no star: the elements then keep their order. */
  boolean sorts = true;

  @Nullable Pattern by;
  final List<Pattern> gets = new ArrayList<>();

  /** The position of the STORE key, or 0. */
  int store;

  private long offset;
  private long limit = -1;

  SortOptions(Args args, boolean mayStore) {
    for (int i = 2; i < args.count(); i++) {
      int following = args.count() - i - 1;
      if (args.is(i, "asc") || args.is(i, "desc")) {
        descending = args.is(i, "desc");
      } else if (args.is(i, "alpha")) {
        alphabetic = true;
      } else if (args.is(i, "limit") && following >= 2) {
        offset = args.integer(++i);
        limit = args.integer(++i);
      } else if (args.is(i, "store") && following >= 1 && mayStore) {
        store = ++i;
      } else if (args.is(i, "by") && following >= 1) {
        by = new Pattern(args, ++i);
        sorts &= by.hasStar();
      } else if (args.is(i, "get") && following >= 1) {
        gets.add(new Pattern(args, ++i));
      } else {
        throw CommandException.syntax();
      }
    }
  }

  /** A {@link Keys.Finder} of the STORE key. */
  static int findStore(Args args, int previous) {
    int store = 0;
    for (int i = 2; i < args.count() - 1; i++) {
      if (args.is(i, "store")) {
        store = ++i;
      } else if (args.is(i, "by") || args.is(i, "get")) {
        i++;
      }
    }
    return store > previous ? store : 0;
  }

  /** Sorts the elements themselves, as text, whatever was asked. */
  void sortByText() {
    sorts = true;
    alphabetic = true;
    by = null;
  }

  /** The rank of the first element wanted. */
  long first(long size) {
    return Math.clamp(offset, 0, size);
  }

  /** How many elements are wanted. */
  long count(long size) {
    long available = size - first(size);
    return limit < 0 ? available : Math.min(limit, available);
  }

  /** Patterns can name any key, so they are only for a user who may read them all. */
  void refusePatterns() {
    boolean looksUp = by != null && by.hasStar();
    if (looksUp || !gets.isEmpty()) {
      throw CommandException.error(
          (looksUp ? "BY" : "GET") + " option of SORT denied due to insufficient ACL permissions.");
    }
  }
}
