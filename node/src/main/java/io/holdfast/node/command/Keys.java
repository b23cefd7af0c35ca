package io.holdfast.node.command;

import io.holdfast.node.text.Numbers;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Which of a command's arguments are keys: a fixed range, as COMMAND reports it, and then any that
 * only the arguments themselves reveal. Locking, prefetching, routing and ACLs all go by this.
 *
 * @param last counts from the end if negative
 * @param use null if the command's flags say it: a read reads its keys, and a write needs both
 *     rights, since its reply may show what a key held
 * @param spot null unless the command goes straight to one place in a long string
 */
public record Keys(
    int first,
    int last,
    int step,
    @Nullable Finder movable,
    @Nullable Use use,
    @Nullable Spot spot) {
  public static final Keys NONE = range(0, 0, 0);
  public static final Keys FIRST = range(1, 1, 1);
  public static final Keys FIRST_TWO = range(1, 2, 1);
  public static final Keys ALL = range(1, -1, 1);

  /** One key, which is changed and not shown: HSET, LPUSH. */
  public static final Keys TARGET = FIRST.access(Access.WRITE);

  /** One key, of which nothing is shown but its size or the like: HLEN, TYPE. */
  public static final Keys METADATA = FIRST.access(Access.METADATA);

  /** Two keys, of which the first gives up something to the second: LMOVE, RENAME. */
  public static final Keys FROM_TO = FIRST_TWO.access(Access.READ_WRITE, Access.WRITE);

  /** A keyword is looked for once for each key, so among this many words at most. */
  private static final int KEYWORD_REACH = 32;

  /**
   * What a command does with its first key, and with the others.
   *
   * @param showsValue tells the requests that need both rights whatever the rest says
   */
  public record Use(Access first, Access others, @Nullable Predicate<Args> showsValue) {
    public Access of(Args args, boolean firstKey) {
      if (showsValue != null && showsValue.test(args)) {
        return Access.READ_WRITE;
      }
      return firstKey ? first : others;
    }
  }

  /** Finds keys that have no fixed place. It must bear malformed arguments. */
  public interface Finder {
    /** Returns the position of the next key after {@code previous}, or 0. */
    int next(Args args, int previous);
  }

  /** Tells the offset in a value that is worth prefetching. It must bear malformed arguments. */
  public interface Spot {
    int of(Args args);
  }

  public static Keys range(int first, int last, int step) {
    return new Keys(first, last, step, null, null, null);
  }

  /** These keys, then as many as the argument at {@code position} says, which follow it. */
  public Keys andCounted(int position) {
    return andCounted(position, 1);
  }

  /** The same where each key begins a group of this many words. */
  public Keys andCounted(int position, int width) {
    return and(
        (args, previous) -> {
          long count = Numbers.parse(args.address(position), args.length(position));
          int next = previous > position ? previous + width : position + 1;
          boolean fits = count > 0 && count <= (args.count() - 1 - position) / width;
          return fits && next - position <= count * width ? next : 0;
        });
  }

  /** These keys, then the first half of the words that follow the {@link #keyword}: XREAD. */
  public Keys andHalfAfter(String keyword, int from) {
    return and(
        (args, previous) -> {
          int at = keyword(args, keyword, from);
          int next = Math.max(previous, at) + 1;
          return at != 0 && next - at <= (args.count() - 1 - at) / 2 ? next : 0;
        });
  }

  /**
   * Returns the first position of a keyword from this one on, or 0. A handler must take its keys
   * from the same place, or it would use keys that are not locked.
   */
  public static int keyword(Args args, String keyword, int from) {
    for (int i = from; i < Math.min(args.count(), KEYWORD_REACH); i++) {
      if (args.is(i, keyword)) {
        return i;
      }
    }
    return 0;
  }

  public Keys and(Finder finder) {
    return new Keys(first, last, step, finder, use, spot);
  }

  public Keys access(Access ofAll) {
    return access(ofAll, ofAll);
  }

  public Keys access(Access ofFirst, Access ofOthers) {
    return new Keys(first, last, step, movable, new Use(ofFirst, ofOthers, null), spot);
  }

  /** These keys are only written, except by a request that passes the test: SET with GET. */
  public Keys writtenUnless(Predicate<Args> showsValue) {
    return new Keys(
        first, last, step, movable, new Use(Access.WRITE, Access.WRITE, showsValue), spot);
  }

  public Keys usedAt(Spot place) {
    return new Keys(first, last, step, movable, use, place);
  }

  public boolean any() {
    return first != 0 || movable != null;
  }

  /** Returns the position of the first key after {@code previous}, or 0. Start with 0. */
  public int next(Args args, int previous) {
    int next = previous == 0 ? first : previous + step;
    if (first != 0 && next <= (last < 0 ? args.count() + last : last)) {
      return next;
    }
    return movable == null ? 0 : movable.next(args, previous);
  }
}
