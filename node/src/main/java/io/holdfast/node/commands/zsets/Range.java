package io.holdfast.node.commands.zsets;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.value.zset.SortedSetValue;

/** The arguments of a command on a range, and then the ranks that they come to. It is reusable. */
final class Range {
  private Scale scale = Scale.RANK;
  private int lowerEnd;
  private int upperEnd;
  private long offset;
  private long limit;

  boolean backwards;
  boolean withScores;
  long first;
  long count;

  /** Reads the two ends that follow the key in argument 1. */
  Range parseEnds(Args args, Scale scale) {
    reset(scale, false);
    return checkEnds(args, 2);
  }

  /**
   * Reads the two ends that follow a key, and the options after them.
   *
   * @param free whether the options may choose the scale and the direction
   */
  Range parse(Args args, int key, Scale given, boolean reversed, boolean free) {
    reset(given, reversed);
    boolean stores = key > 1;
    for (int i = key + 3; i < args.count(); i++) {
      if (!stores && args.is(i, "withscores")) {
        withScores = true;
      } else if (args.is(i, "limit") && i + 2 < args.count()) {
        offset = args.integer(++i);
        limit = args.integer(++i);
      } else if (free && !backwards && args.is(i, "rev")) {
        backwards = true;
      } else if (free && scale == Scale.RANK && args.is(i, "byscore")) {
        scale = Scale.SCORE;
      } else if (free && scale == Scale.RANK && args.is(i, "bylex")) {
        scale = Scale.LEX;
      } else {
        throw CommandException.syntax();
      }
    }
    if (scale == Scale.RANK && limit != -1) {
      throw CommandException.error(
          "syntax error, LIMIT is only supported in combination with either BYSCORE or BYLEX");
    }
    if (scale == Scale.LEX && withScores) {
      throw CommandException.error(
          "syntax error, WITHSCORES not supported in combination with BYLEX");
    }
    return checkEnds(args, key + 1);
  }

  /**
   * Sets {@link #first} and {@link #count}, which are in ascending order whatever the direction.
   */
  void resolve(Args args, SortedSetValue set) {
    first = scale.boundary(set, args, lowerEnd, false);
    count = Math.max(0, scale.boundary(set, args, upperEnd, true) - first);
    if (scale == Scale.RANK) {
      first = backwards ? set.size() - first - count : first;
      return;
    }
    long left = offset < 0 ? 0 : Math.max(0, count - offset);
    long taken = limit < 0 ? left : Math.min(limit, left);
    first += backwards ? left - taken : count - left;
    count = taken;
  }

  private void reset(Scale given, boolean reversed) {
    scale = given;
    backwards = reversed;
    withScores = false;
    offset = 0;
    limit = -1;
  }

  private Range checkEnds(Args args, int position) {
    scale.check(args, position);
    scale.check(args, position + 1);
    boolean swapped = backwards && scale != Scale.RANK;
    lowerEnd = swapped ? position + 1 : position;
    upperEnd = swapped ? position : position + 1;
    return this;
  }
}
