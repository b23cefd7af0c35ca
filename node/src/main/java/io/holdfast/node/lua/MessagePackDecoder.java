package io.holdfast.node.lua;

/** {@code cmsgpack.unpack} and its kin. Like Redis, it knows neither binary nor extension types. */
final class MessagePackDecoder {
  private static final int MAX_DEPTH = 1000;

  private final LuaStack stack;
  private long at;
  private long end;

  MessagePackDecoder(Interpreter lua) {
    stack = lua.stack;
  }

  int unpack() {
    return unpackFrom(0, 0);
  }

  int unpackOne() {
    return unpackFrom((int) Arguments.integerOr(stack, 2, 0), 1);
  }

  int unpackLimit() {
    int limit = (int) Arguments.integer(stack, 2);
    return unpackFrom((int) Arguments.integerOr(stack, 3, 0), limit);
  }

  /** With an offset or a limit, the values follow the offset to go on from, or -1 at the end. */
  private int unpackFrom(int offset, int limit) {
    long string = Arguments.string(stack, 1);
    int length = Values.length(string);
    if (offset < 0 || limit < 0) {
      throw new LuaError(
          "Invalid request to unpack with offset of " + offset + " and limit of " + length + ".");
    } else if (offset > length) {
      throw new LuaError("Start offset " + offset + " greater than input length " + length + ".");
    }
    boolean everything = offset == 0 && limit == 0;
    at = Values.chars(string) + offset;
    end = Values.chars(string) + length;
    stack.setTop(1);
    while (at < end && (everything || stack.top() <= limit)) {
      pushValue(0);
    }
    if (!everything) {
      stack.pushNumber(at == end ? -1.0 : (double) (at - Values.chars(string)));
      stack.insert(2);
    }
    return stack.top() - 1;
  }

  private void pushValue(int depth) {
    if (depth > MAX_DEPTH) {
      throw new LuaError("Too many nested data structures in input.");
    }
    int tag = (int) read(1, false);
    switch (tag) {
      case 0xc0 -> stack.pushNil();
      case 0xc2, 0xc3 -> stack.pushBoolean(tag == 0xc3);
      case 0xca -> stack.pushNumber(Float.intBitsToFloat((int) read(4, true)));
      case 0xcb -> stack.pushNumber(Double.longBitsToDouble(read(8, true)));
      case 0xcc, 0xcd, 0xce, 0xcf -> stack.pushNumber(Output.unsigned(read(1 << (tag & 3), false)));
      case 0xd0, 0xd1, 0xd2, 0xd3 -> stack.pushNumber((double) read(1 << (tag & 3), true));
      case 0xd9, 0xda, 0xdb -> pushString(read(1 << (tag - 0xd9), false));
      case 0xdc, 0xdd -> pushArray(read(2 << (tag & 1), false), depth);
      case 0xde, 0xdf -> pushMap(read(2 << (tag & 1), false), depth);
      default -> pushSmall(tag, depth);
    }
  }

  /** The forms that hold their value or size in the tag. */
  private void pushSmall(int tag, int depth) {
    switch (tag >> 4) {
      case 0x8 -> pushMap(tag & 0xf, depth);
      case 0x9 -> pushArray(tag & 0xf, depth);
      case 0xa, 0xb -> pushString(tag & 0x1f);
      case 0xc, 0xd -> throw new LuaError("Bad data format in input.");
      default -> stack.pushNumber((byte) tag);
    }
  }

  private void pushString(long length) {
    stack.pushString(take(length), length);
  }

  private void pushArray(long count, int depth) {
    stack.pushTable(0, 0);
    for (int i = 1; i <= count; i++) {
      pushValue(depth + 1);
      stack.setElement(-2, i);
    }
  }

  private void pushMap(long count, int depth) {
    stack.pushTable(0, 0);
    for (long i = 0; i < count; i++) {
      pushValue(depth + 1);
      pushValue(depth + 1);
      stack.set(-3);
    }
  }

  private long read(int width, boolean signed) {
    return Output.readInteger(take(width), width, true, signed);
  }

  private long take(long bytes) {
    if (bytes > end - at) {
      throw new LuaError("Missing bytes in input.");
    }
    at += bytes;
    return at - bytes;
  }
}
