package io.holdfast.node.memcached;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.text.Numbers;

/**
 * Numbers as memcached reads and writes them. Unlike Redis's they are mostly unsigned, and may have
 * a plus, leading zeros or blanks around them. An instance remembers whether any was malformed.
 */
final class Decimals {
  private static final long TENTH_OF_MOST = Long.divideUnsigned(-1, 10);

  private boolean failed;

  /** Returns whether a number since the last call was malformed or out of range. */
  boolean takeFailure() {
    boolean was = failed;
    failed = false;
    return was;
  }

  long unsigned64(long address, int length) {
    long end = address + length;
    long at = address;
    while (at < end && isBlank(Mem.getByte(at))) {
      at++;
    }
    return digits(at < end && Mem.getByte(at) == '+' ? at + 1 : at, end);
  }

  int unsigned32(long address, int length) {
    long value = unsigned64(address, length);
    failed |= value >>> Integer.SIZE != 0;
    return (int) value;
  }

  int signed32(long address, int length) {
    boolean negative = length > 0 && Mem.getByte(address) == '-';
    long size = negative ? digits(address + 1, address + length) : unsigned64(address, length);
    long value = negative ? -size : size;
    failed |= size < 0 || value != (int) value;
    return (int) value;
  }

  static int length(long unsigned) {
    return unsigned >= 0
        ? Numbers.length(unsigned)
        : Numbers.length(Long.divideUnsigned(unsigned, 10)) + 1;
  }

  /** Returns the address after the last digit. */
  static long write(long address, long unsigned) {
    if (unsigned >= 0) {
      return Numbers.write(address, unsigned);
    }
    long last = Numbers.write(address, Long.divideUnsigned(unsigned, 10));
    Mem.putByte(last, '0' + (int) Long.remainderUnsigned(unsigned, 10));
    return last + 1;
  }

  static void append(Buffer out, long unsigned) {
    out.endAt(write(out.ensure(Numbers.LONGEST), unsigned));
  }

  private long digits(long first, long end) {
    long value = 0;
    long at = first;
    for (int digit; at < end && (digit = Mem.getByte(at) - '0') >= 0 && digit <= 9; at++) {
      long tens = value * 10;
      failed |=
          Long.compareUnsigned(value, TENTH_OF_MOST) > 0
              || Long.compareUnsigned(tens + digit, tens) < 0;
      value = tens + digit;
    }
    failed |= at == first || (at < end && !isBlank(Mem.getByte(at)));
    return value;
  }

  private static boolean isBlank(int c) {
    return c == ' ' || (c >= '\t' && c <= '\r');
  }
}
