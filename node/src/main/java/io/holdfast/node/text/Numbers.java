package io.holdfast.node.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.memory.Mem;

/** Integers as Redis reads and writes them. */
public final class Numbers {
  /** The longest that {@link #write} needs. */
  public static final int LONGEST = 20;

  private Numbers() {}

  /** Whether the text is a long's one true spelling: no plus, blank, leading zero or -0. */
  public static boolean isLong(long address, int length) {
    return parse(address, length) != Long.MIN_VALUE
        || (length == LONGEST && text(address, length).equals(Long.toString(Long.MIN_VALUE)));
  }

  /** Returns {@code Long.MIN_VALUE} for that number and for a non-number: see {@link #isLong}. */
  public static long parse(long address, int length) {
    if (length == 0 || length > LONGEST) {
      return Long.MIN_VALUE;
    }
    int sign = Mem.getByte(address) == '-' ? 1 : 0;
    if (length == sign || length - sign == LONGEST) {
      return Long.MIN_VALUE;
    }
    if (Mem.getByte(address + sign) == '0') {
      return length == 1 ? 0 : Long.MIN_VALUE;
    }
    long value = 0;
    for (int i = sign; i < length; i++) {
      int digit = Mem.getByte(address + i) - '0';
      if (digit < 0 || digit > 9) {
        return Long.MIN_VALUE;
      }
      value = value * 10 + digit; // Nineteen digits can reach the sign bit, but not pass it.
    }
    if (value < 0) {
      return Long.MIN_VALUE;
    }
    return sign == 0 ? value : -value;
  }

  /** The number of bytes that {@link #write} takes. */
  public static int length(long value) {
    int length = value < 0 ? 2 : 1;
    for (long rest = value / 10; rest != 0; rest /= 10) {
      length++;
    }
    return length;
  }

  /** Returns the address after the last digit. */
  public static long write(long address, long value) {
    long end = address + length(value);
    long at = end;
    long rest = value;
    do {
      Mem.putByte(--at, '0' + (int) Math.abs(rest % 10));
      rest /= 10;
    } while (rest != 0);
    if (value < 0) {
      Mem.putByte(address, '-');
    }
    return end;
  }

  private static String text(long address, int length) {
    return new String(Mem.toBytes(address, length), ISO_8859_1);
  }
}
