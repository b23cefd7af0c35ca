package io.holdfast.node.command;

import io.holdfast.node.text.Numbers;
import org.jspecify.annotations.Nullable;

/**
 * Which of a command's arguments are keys: a fixed range, as COMMAND reports it, and then any that
 * only the arguments themselves reveal. Locking, prefetching and routing all go by this.
 *
 * @param last counts from the end if negative
 */
public record Keys(int first, int last, int step, @Nullable Finder movable) {
  public static final Keys NONE = range(0, 0, 0);
  public static final Keys FIRST = range(1, 1, 1);
  public static final Keys FIRST_TWO = range(1, 2, 1);
  public static final Keys ALL = range(1, -1, 1);

  /** Finds keys that have no fixed place. It must bear malformed arguments. */
  public interface Finder {
    /** Returns the position of the next key after {@code previous}, or 0. */
    int next(Args args, int previous);
  }

  public static Keys range(int first, int last, int step) {
    return new Keys(first, last, step, null);
  }

  /** These keys, then as many as the argument at {@code position} says, which follow it. */
  public Keys andCounted(int position) {
    return and(
        (args, previous) -> {
          long count = Numbers.parse(args.address(position), args.length(position));
          int next = Math.max(previous, position) + 1;
          return count < args.count() - position && next - position <= count ? next : 0;
        });
  }

  public Keys and(Finder finder) {
    return new Keys(first, last, step, finder);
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
