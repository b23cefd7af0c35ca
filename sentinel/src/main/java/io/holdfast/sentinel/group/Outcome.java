package io.holdfast.sentinel.group;

import org.jspecify.annotations.Nullable;

/**
 * How an operator's request ended.
 *
 * @param error null on success, or else a RESP error line that starts with its code
 */
public record Outcome(@Nullable String error) {
  public static final Outcome DONE = new Outcome(null);
  static final Outcome UNSETTLED =
      new Outcome("TRYAGAIN the sentinels have no leader, or their group is changing");

  public static Outcome failed(String why) {
    return new Outcome("ERR " + why);
  }
}
