package io.holdfast.node.lua;

import io.holdfast.node.memory.Mem;
import java.nio.ByteOrder;

/** The {@code struct} library: packs numbers and strings as a format says, with C's sizes. */
final class StructLibrary {
  private static final int MAX_INTEGER_BYTES = 32;
  private static final int NATURAL_ALIGNMENT = 8;

  private final LuaStack stack;
  private final Output output;

  // The format being read, and its current option.
  private long format;
  private boolean bigEndian;
  private int alignment;
  private int option;
  private int size;

  StructLibrary(Interpreter lua) {
    stack = lua.stack;
    output = lua.output;
  }

  void define(Interpreter lua) {
    lua.define("pack", _ -> pack());
    lua.define("unpack", _ -> unpack());
    lua.define("size", _ -> measure());
  }

  private int pack() {
    startFormat();
    stack.pushNil(); // Redis says "got nil" of the first missing argument.
    long start = output.size();
    int argument = 2;
    while (nextOption()) {
      output.addInteger(0, padding(output.size() - start), false);
      switch (option) {
        case 'x' -> output.add(0);
        case 'c', 's' -> packString(argument++);
        default -> output.addInteger(bitsOf(Arguments.number(stack, argument++)), size, bigEndian);
      }
    }
    output.push(stack, start);
    return 1;
  }

  private long bitsOf(double number) {
    return switch (option) {
      case 'f' -> Float.floatToRawIntBits((float) number);
      case 'd' -> Double.doubleToRawLongBits(number);
      default -> number < 0x1p63 ? (long) number : (long) (number - 0x1p63) ^ Long.MIN_VALUE;
    };
  }

  private void packString(int argument) {
    int length = Values.length(Arguments.string(stack, argument));
    Arguments.require(length >= size, argument + 1, "string too short");
    output.add(stack.chars(argument), size == 0 ? length : size);
    if (option == 's') {
      output.add(0);
    }
  }

  private int unpack() {
    startFormat();
    long string = Arguments.string(stack, 2);
    long data = Values.chars(string);
    long end = data + Values.length(string);
    long first = Arguments.integerOr(stack, 3, 1);
    Arguments.require(first != 0, 3, "offset must be 1 or greater");
    long at = first < 0 || first - 1 > end - data ? end + 1 : data + first - 1;
    int arguments = stack.top();
    while (nextOption()) {
      at += padding(at - data);
      if (option == 'c' && size == 0) {
        size = popPreviousSize(arguments);
      }
      Arguments.require(size >= 0 && size <= end - at, 2, "data string too short");
      at += unpackOne(at, end);
    }
    stack.pushNumber((double) (at - data + 1));
    return stack.top() - arguments;
  }

  private int popPreviousSize(int arguments) {
    if (stack.top() == arguments || !Arguments.isNumber(stack, -1)) {
      throw new LuaError("format 'c0' needs a previous size");
    }
    int previous = (int) Arguments.number(stack, -1);
    stack.pop(1);
    return previous;
  }

  /** Returns how many bytes it took. */
  private long unpackOne(long at, long end) {
    switch (option) {
      case 'x' -> {}
      case 'c' -> stack.pushString(at, size);
      case 's' -> {
        long zero = Mem.indexOf(at, end, 0);
        if (zero < 0) {
          throw new LuaError("unfinished string in data");
        }
        stack.pushString(at, zero - at);
        return zero - at + 1;
      }
      default -> stack.pushNumber(unpackNumber(at));
    }
    return size;
  }

  private double unpackNumber(long at) {
    boolean signed = Character.isLowerCase(option);
    long bits = Output.readInteger(at, size, bigEndian, signed);
    return switch (option) {
      case 'f' -> Float.intBitsToFloat((int) bits);
      case 'd' -> Double.longBitsToDouble(bits);
      default -> signed ? (double) bits : Output.unsigned(bits);
    };
  }

  private int measure() {
    startFormat();
    long total = 0;
    while (nextOption()) {
      Arguments.require(option != 's', 1, "option 's' has no fixed size");
      Arguments.require(option != 'c' || size != 0, 1, "option 'c0' has no fixed size");
      total += padding(total) + (long) size;
    }
    stack.pushNumber((double) total);
    return 1;
  }

  private void startFormat() {
    format = Values.chars(Arguments.string(stack, 1));
    bigEndian = ByteOrder.nativeOrder() == ByteOrder.BIG_ENDIAN;
    alignment = 1;
  }

  /** Moves to the next option that stands for data, obeying those that do not. */
  private boolean nextOption() {
    while ((option = Mem.getUnsignedByte(format++)) != 0) {
      switch (option) {
        case ' ' -> {}
        case '>', '<' -> bigEndian = option == '>';
        case '!' -> readAlignment();
        default -> {
          size = readSize();
          return true;
        }
      }
    }
    return false;
  }

  private void readAlignment() {
    alignment = readCount(NATURAL_ALIGNMENT);
    if (Integer.bitCount(alignment) != 1) {
      throw new LuaError("alignment " + alignment + " is not a power of 2");
    }
  }

  private int readSize() {
    return switch (option) {
      case 's' -> 0;
      case 'x', 'b', 'B' -> 1;
      case 'h', 'H' -> 2;
      case 'f' -> 4;
      case 'l', 'L', 'T', 'd' -> 8;
      case 'c' -> readCount(1);
      case 'i', 'I' -> {
        int bytes = readCount(4);
        if (bytes > MAX_INTEGER_BYTES) {
          throw new LuaError(
              "integral size " + bytes + " is larger than limit of " + MAX_INTEGER_BYTES);
        }
        yield bytes;
      }
      default -> throw LuaError.badArgument(1, "invalid format option '" + (char) option + "'");
    };
  }

  private int readCount(int fallback) {
    long start = format;
    long count = 0;
    for (int c; (c = Mem.getByte(format)) >= '0' && c <= '9'; format++) {
      count = count * 10 + c - '0';
      if (count > Integer.MAX_VALUE) {
        throw new LuaError("integral size overflow");
      }
    }
    return format == start ? fallback : (int) count;
  }

  private int padding(long offset) {
    int unit = size == 0 || option == 'c' ? 1 : Math.min(size, alignment);
    return (int) (unit - (offset & (unit - 1))) & (unit - 1);
  }
}
