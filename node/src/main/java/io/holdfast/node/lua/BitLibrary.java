package io.holdfast.node.lua;

import java.util.HexFormat;
import java.util.function.IntBinaryOperator;
import java.util.function.IntUnaryOperator;

/** The {@code bit} library: LuaBitOp's operations on signed 32-bit numbers. */
final class BitLibrary {
  /** Adding this leaves a number's rounded value in the low bits of its representation. */
  private static final double ROUNDER = 0x1p52 + 0x1p51;

  private BitLibrary() {}

  static void define(Interpreter lua) {
    lua.define("tobit", unary(x -> x));
    lua.define("bnot", unary(x -> ~x));
    lua.define("bswap", unary(Integer::reverseBytes));
    lua.define("band", folding((x, y) -> x & y));
    lua.define("bor", folding((x, y) -> x | y));
    lua.define("bxor", folding((x, y) -> x ^ y));
    lua.define("lshift", binary((x, n) -> x << n));
    lua.define("rshift", binary((x, n) -> x >>> n));
    lua.define("arshift", binary((x, n) -> x >> n));
    lua.define("rol", binary(Integer::rotateLeft));
    lua.define("ror", binary(Integer::rotateRight));
    lua.define("tohex", BitLibrary::toHex);
  }

  private static Interpreter.Function unary(IntUnaryOperator operator) {
    return stack -> result(stack, operator.applyAsInt(bits(stack, 1)));
  }

  private static Interpreter.Function binary(IntBinaryOperator operator) {
    return stack -> result(stack, operator.applyAsInt(bits(stack, 1), bits(stack, 2)));
  }

  private static Interpreter.Function folding(IntBinaryOperator operator) {
    return stack -> {
      int value = bits(stack, 1);
      for (int i = stack.top(); i > 1; i--) {
        value = operator.applyAsInt(value, bits(stack, i));
      }
      return result(stack, value);
    };
  }

  private static int toHex(LuaStack stack) {
    int value = bits(stack, 1);
    long width = stack.top() < 2 ? 8 : bits(stack, 2);
    HexFormat format = width < 0 ? HexFormat.of().withUpperCase() : HexFormat.of();
    stack.pushString(format.toHexDigits(value, (int) Math.min(8, Math.abs(width))));
    return 1;
  }

  private static int bits(LuaStack stack, int index) {
    return (int) Double.doubleToRawLongBits(Arguments.number(stack, index) + ROUNDER);
  }

  private static int result(LuaStack stack, int value) {
    stack.pushNumber(value);
    return 1;
  }
}
