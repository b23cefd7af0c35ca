package io.holdfast.node.lua;

import java.util.concurrent.ThreadLocalRandom;

/** {@code math.random} on POSIX's {@code lrand48}, so that a seed gives what it gives in Redis. */
final class RandomFunctions {
  private static final long MULTIPLIER = 0x5DEECE66DL;
  private static final long MASK = (1L << 48) - 1;

  private boolean seeded;
  private long state;

  void define(Interpreter lua) {
    lua.define("random", this::random);
    lua.define("randomseed", this::seed);
  }

  /** A seed lasts for one script. */
  void forgetSeed() {
    seeded = false;
  }

  private int seed(LuaStack stack) {
    state = Arguments.integer(stack, 1) << 16 | 0x330E;
    seeded = true;
    return 0;
  }

  private int random(LuaStack stack) {
    state = (seeded ? state * MULTIPLIER + 11 : ThreadLocalRandom.current().nextLong()) & MASK;
    double fraction = (double) ((state >> 17) % Integer.MAX_VALUE) / Integer.MAX_VALUE;
    int count = stack.top();
    if (count > 2) {
      throw new LuaError("wrong number of arguments");
    } else if (count == 0) {
      stack.pushNumber(fraction);
      return 1;
    }
    int low = count == 2 ? (int) Arguments.integer(stack, 1) : 1;
    int high = (int) Arguments.integer(stack, count);
    Arguments.require(low <= high, count, "interval is empty");
    stack.pushNumber(Math.floor(fraction * (high + 1.0 - low)) + low);
    return 1;
  }
}
