package io.holdfast.node.lua;

/** {@code cmsgpack.pack}: Lua values as MessagePack, each in its shortest form. */
final class MessagePackEncoder {
  /** Tables nested deeper, as in a cycle, are written as nil. */
  private static final int MAX_DEPTH = 16;

  private final LuaStack stack;
  private final Output output;

  MessagePackEncoder(Interpreter lua) {
    stack = lua.stack;
    output = lua.output;
  }

  int pack() {
    int count = stack.top();
    Arguments.require(count > 0, 0, "MessagePack pack needs input.");
    long start = output.size();
    for (int i = 1; i <= count; i++) {
      write(i, 0);
    }
    output.push(stack, start);
    return 1;
  }

  private void write(int index, int depth) {
    int type = stack.type(index);
    switch (type == Values.TABLE && depth == MAX_DEPTH ? Values.NIL : type) {
      case Values.BOOLEAN -> output.add(stack.isTrue(index) ? 0xc3 : 0xc2);
      case Values.NUMBER -> writeNumber(stack.number(index));
      case Values.STRING -> writeString(stack.chars(index), stack.length(index));
      case Values.TABLE -> writeTable(index, depth + 1);
      default -> output.add(0xc0);
    }
  }

  private void writeNumber(double number) {
    long whole = Arguments.truncate(number);
    if ((double) whole == number) {
      writeInteger(whole);
    } else if ((float) number == number) {
      writeTagged(0xca, Float.floatToRawIntBits((float) number), 4);
    } else {
      writeTagged(0xcb, Double.doubleToRawLongBits(number), 8);
    }
  }

  private void writeInteger(long value) {
    if (value >= -32 && value <= 127) {
      output.add((int) value);
      return;
    }
    int bits = 64 - Long.numberOfLeadingZeros(value < 0 ? ~value << 1 : value);
    int scale = bits <= 8 ? 0 : bits <= 16 ? 1 : bits <= 32 ? 2 : 3;
    writeTagged((value < 0 ? 0xd0 : 0xcc) + scale, value, 1 << scale);
  }

  private void writeString(long chars, int length) {
    if (length >= 32 && length <= 0xff) {
      writeTagged(0xd9, length, 1);
    } else {
      writeHeader(0xa0, 32, 0xda, length);
    }
    output.add(chars, length);
  }

  private void writeTable(int table, int depth) {
    TableShape shape = TableShape.of(stack, table);
    if (shape.highestPosition() == shape.entries()) {
      writeHeader(0x90, 16, 0xdc, shape.entries());
      for (int i = 1; i <= shape.entries(); i++) {
        stack.pushElement(table, i);
        write(stack.top(), depth);
        stack.pop(1);
      }
      return;
    }
    writeHeader(0x80, 16, 0xde, shape.entries());
    stack.pushNil();
    while (stack.next(table)) {
      write(stack.top() - 1, depth);
      write(stack.top(), depth);
      stack.pop(1);
    }
  }

  private void writeHeader(int smallTag, int smallLimit, int wideTag, int count) {
    if (count < smallLimit) {
      output.add(smallTag | count);
    } else if (count <= 0xffff) {
      writeTagged(wideTag, count, 2);
    } else {
      writeTagged(wideTag + 1, count, 4);
    }
  }

  private void writeTagged(int tag, long value, int width) {
    output.add(tag);
    output.addInteger(value, width, true);
  }
}
