package io.holdfast.node.lua;

/** Checks a library function's arguments, with the coercions and messages of Lua's own. */
final class Arguments {
  private Arguments() {}

  static void any(LuaStack stack, int index) {
    require(stack.type(index) != Values.NONE, index, "value expected");
  }

  static void ofType(LuaStack stack, int index, int type) {
    if (stack.type(index) != type) {
      throw wrongType(stack, index, type);
    }
  }

  /** Returns the Lua string. */
  static long string(LuaStack stack, int index) {
    if (!stack.coerceToString(index)) {
      throw wrongType(stack, index, Values.STRING);
    }
    return stack.pointer(index);
  }

  static boolean isNumber(LuaStack stack, int index) {
    return LuaApi.isNumber(stack.thread(), index) != 0;
  }

  static double number(LuaStack stack, int index) {
    if (stack.type(index) == Values.NUMBER) {
      return stack.number(index);
    }
    if (!isNumber(stack, index)) {
      throw wrongType(stack, index, Values.NUMBER);
    }
    return LuaApi.toNumber(stack.thread(), index);
  }

  static long integer(LuaStack stack, int index) {
    return truncate(number(stack, index));
  }

  static long integerOr(LuaStack stack, int index, long fallback) {
    return stack.isAbsent(index) ? fallback : integer(stack, index);
  }

  /** Drops the fraction. What does not fit becomes the lowest long, as in Redis on x86. */
  static long truncate(double value) {
    return value < 0x1p63 ? (long) value : Long.MIN_VALUE;
  }

  static void require(boolean condition, int index, String problem) {
    if (!condition) {
      throw LuaError.badArgument(index, problem);
    }
  }

  private static LuaError wrongType(LuaStack stack, int index, int expected) {
    return LuaError.badArgument(
        index, Values.typeName(expected) + " expected, got " + Values.typeName(stack.type(index)));
  }
}
