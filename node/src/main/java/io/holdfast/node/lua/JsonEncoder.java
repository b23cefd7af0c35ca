package io.holdfast.node.lua;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.text.Numbers;
import java.util.HexFormat;

/** {@code cjson.encode}. Strings are bytes to it, and an empty table is an object. */
final class JsonEncoder {
  private static final long NUMBER_FORMAT = Values.constant("%.*g");
  private static final int NUMBER_ROOM = 32;
  private static final int REFUSE_INVALID = 0;
  private static final int INVALID_AS_NULL = 2;

  private final LuaStack stack;
  private final Output output;
  private long settings;

  JsonEncoder(Interpreter lua) {
    stack = lua.stack;
    output = lua.output;
  }

  int encode(long settings) {
    this.settings = settings;
    long start = output.size();
    writeTop(0);
    output.push(stack, start);
    return 1;
  }

  /** Writes the value on top and pops it. */
  private void writeTop(int depth) {
    switch (stack.type(-1)) {
      case Values.NIL, Values.POINTER -> output.add("null");
      case Values.BOOLEAN -> output.add(stack.isTrue(-1) ? "true" : "false");
      case Values.NUMBER -> writeNumber(stack.number(-1));
      case Values.STRING -> writeString(stack.chars(-1), stack.length(-1));
      case Values.TABLE -> writeTable(stack.top(), depth + 1);
      default -> throw cannotSerialise(stack.type(-1), "type not supported");
    }
    stack.pop(1);
  }

  private void writeNumber(double number) {
    int invalid = JsonSetting.ENCODE_INVALID_NUMBERS.in(settings);
    int precision = JsonSetting.ENCODE_NUMBER_PRECISION.in(settings);
    if (!Double.isFinite(number) && invalid == REFUSE_INVALID) {
      throw cannotSerialise(Values.NUMBER, "must not be NaN or Inf");
    } else if (!Double.isFinite(number) && invalid == INVALID_AS_NULL) {
      output.add("null");
    } else if (Double.isNaN(number)) {
      output.add("nan");
    } else if (isShortInteger(number, precision)) {
      Numbers.write(output.extend(Numbers.length((long) number)), (long) number);
    } else {
      long start = output.size();
      long to = output.extend(NUMBER_ROOM);
      output.truncate(
          start + LuaApi.formatDouble(to, NUMBER_ROOM, NUMBER_FORMAT, precision, number));
    }
  }

  /** Whether C would print it as plain digits, which is much quicker done here. */
  private static boolean isShortInteger(double number, int precision) {
    long whole = (long) number;
    return Double.compare((double) whole, number) == 0 && Numbers.length(whole) <= precision;
  }

  private void writeString(long chars, int length) {
    output.add('"');
    long copied = chars;
    for (long at = chars; at < chars + length; at++) {
      int c = Mem.getUnsignedByte(at);
      if (c < ' ' || c == '"' || c == '\\' || c == '/' || c == 0x7f) {
        output.add(copied, at - copied);
        writeEscape(c);
        copied = at + 1;
      }
    }
    output.add(copied, chars + length - copied);
    output.add('"');
  }

  private void writeEscape(int c) {
    output.add('\\');
    int known = JsonDecoder.ESCAPED.indexOf(c);
    if (known >= 0) {
      output.add(JsonDecoder.ESCAPE_LETTERS.charAt(known));
    } else {
      output.add("u00");
      output.add(HexFormat.of().toHighHexDigit(c));
      output.add(HexFormat.of().toLowHexDigit(c));
    }
  }

  private void writeTable(int table, int depth) {
    if (depth > Math.min(JsonSetting.DEEPEST, JsonSetting.ENCODE_MAX_DEPTH.in(settings))) {
      throw new LuaError("Cannot serialise, excessive nesting (" + depth + ")");
    }
    int length = arrayLength(TableShape.of(stack, table));
    if (length <= 0) {
      writeObject(table, depth);
      return;
    }
    for (int i = 0; i < length; i++) {
      output.add(i == 0 ? '[' : ',');
      stack.pushElement(table, i + 1);
      writeTop(depth);
    }
    output.add(']');
  }

  /** Zero or less for a table that is written as an object. */
  private int arrayLength(TableShape shape) {
    long ratio = JsonSetting.SPARSE_RATIO.in(settings);
    long mostSparse = Math.max(shape.entries() * ratio, JsonSetting.SPARSE_SAFE.in(settings));
    if (ratio == 0 || shape.highestPosition() <= mostSparse) {
      return shape.highestPosition();
    } else if (JsonSetting.CONVERT_SPARSE.in(settings) == 0) {
      throw cannotSerialise(Values.TABLE, "excessively sparse array");
    }
    return 0;
  }

  private void writeObject(int table, int depth) {
    output.add('{');
    stack.pushNil();
    for (boolean first = true; stack.next(table); first = false) {
      if (!first) {
        output.add(',');
      }
      writeKey();
      output.add(':');
      writeTop(depth);
    }
    output.add('}');
  }

  private void writeKey() {
    if (stack.type(-2) == Values.STRING) {
      writeString(stack.chars(-2), stack.length(-2));
    } else if (stack.type(-2) == Values.NUMBER) {
      output.add('"');
      writeNumber(stack.number(-2));
      output.add('"');
    } else {
      throw cannotSerialise(stack.type(-2), "table key must be a number or string");
    }
  }

  private static LuaError cannotSerialise(int type, String reason) {
    return new LuaError("Cannot serialise " + Values.typeName(type) + ": " + reason);
  }
}
