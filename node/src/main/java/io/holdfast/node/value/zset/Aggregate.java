package io.holdfast.node.value.zset;

/** How the scores that a member has in several sets become one. */
public enum Aggregate {
  SUM,
  MIN,
  MAX;

  /** As in Redis, a sum that is NaN becomes 0, and a NaN is never the least or greatest. */
  double apply(double soFar, double next) {
    return switch (this) {
      case SUM -> orZero(soFar + next);
      case MIN -> next < soFar ? next + 0.0 : soFar;
      case MAX -> next > soFar ? next + 0.0 : soFar;
    };
  }

  /** Makes 0 of NaN and of -0. */
  static double orZero(double score) {
    return Double.isNaN(score) ? 0 : score + 0.0;
  }
}
