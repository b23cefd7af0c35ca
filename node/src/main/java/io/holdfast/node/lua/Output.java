package io.holdfast.node.lua;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;

/**
 * Where library functions build their strings, within the memory limit. Calls nest, so each works
 * from the size it found, and the interpreter cuts back to that when the call ends.
 */
final class Output implements AutoCloseable {
  private final Buffer buffer = new Buffer();
  private final ScriptGuard guard;

  Output(ScriptGuard guard) {
    this.guard = guard;
  }

  long size() {
    return buffer.size();
  }

  void truncate(long size) {
    buffer.truncate(size);
  }

  /** Adds this many undefined bytes and returns their address, good until the next addition. */
  long extend(long bytes) {
    guard.checkGrowth(buffer.size() + bytes);
    return buffer.extend(bytes);
  }

  void add(int oneByte) {
    Mem.putByte(extend(1), oneByte);
  }

  void add(long chars, long length) {
    Mem.copy(chars, extend(length), length);
  }

  void add(String ascii) {
    long to = extend(ascii.length());
    for (int i = 0; i < ascii.length(); i++) {
      Mem.putByte(to + i, ascii.charAt(i));
    }
  }

  /** Adds the low {@code width} bytes of a number, padded with zeros beyond eight. */
  void addInteger(long value, int width, boolean bigEndian) {
    long to = extend(width);
    for (int i = 0; i < width; i++) {
      Mem.putByte(to + (bigEndian ? width - 1 - i : i), i < 8 ? (int) (value >>> (8 * i)) : 0);
    }
  }

  /** Reads what {@link #addInteger} writes. */
  static long readInteger(long from, int width, boolean bigEndian, boolean signed) {
    long value = 0;
    for (int i = 0; i < width; i++) {
      value = value << 8 | Mem.getUnsignedByte(from + (bigEndian ? i : width - 1 - i));
    }
    int spareBits = signed ? 64 - 8 * Math.min(width, 8) : 0;
    return value << spareBits >> spareBits;
  }

  static double unsigned(long bits) {
    return bits >= 0 ? (double) bits : (bits >>> 1 | (bits & 1)) * 2.0;
  }

  /** Moves all that was added since {@code start} to the stack, as one string. */
  void push(LuaStack stack, long start) {
    stack.pushString(buffer.address() + start, buffer.size() - start);
    buffer.truncate(start);
  }

  void reset() {
    buffer.reset();
  }

  @Override
  public void close() {
    buffer.close();
  }
}
