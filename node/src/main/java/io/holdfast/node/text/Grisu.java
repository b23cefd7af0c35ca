package io.holdfast.node.text;

import static java.lang.Long.compareUnsigned;

import io.holdfast.node.memory.Mem;

/**
 * Spells a double by Grisu2 (Loitsch, "Printing Floating-Point Numbers Quickly and Accurately with
 * Integers", 2010), with the choices that Redis makes: every eighth power of ten, and its rules for
 * when to use an exponent.
 *
 * <p>The digits always read back as the same double, but about one time in a thousand they are not
 * the shortest that would, so the JDK's digits would differ from Redis's there.
 */
final class Grisu {
  private static final long HIDDEN_BIT = 1L << 52;
  private static final int POWER_STEP = 8;
  private static final double LOG10_OF_2 = 0.30102999566398114;

  private Grisu() {}

  /** Writes a positive, finite value and returns the address after it. */
  static long write(long at, double value) {
    long bits = Double.doubleToRawLongBits(value);
    int biased = (int) (bits >>> 52);
    long fraction = (bits & (HIDDEN_BIT - 1)) | (biased == 0 ? 0 : HIDDEN_BIT);
    int shift = Long.numberOfLeadingZeros(fraction);
    int exponent = Math.max(biased, 1) - 1075 - shift;
    long exact = fraction << shift;
    long halfGap = 1L << (shift - 1);

    int power = powerFor(exponent);
    long scale = PowersOfTen.significand(power);
    long upper = multiply(exact + halfGap, scale) - 1;
    long lower = multiply(exact - (fraction == HIDDEN_BIT ? halfGap / 2 : halfGap), scale) + 1;
    int point = -(exponent + PowersOfTen.exponent(power) + Long.SIZE);
    return generate(at, upper, upper - lower, upper - multiply(exact, scale), point, -power);
  }

  /** A power of ten that leaves 32 to 60 bits after the binary point. */
  private static int powerFor(int exponent) {
    int guess = (int) (-(exponent + 87) * LOG10_OF_2);
    int power = guess - (guess - PowersOfTen.LOWEST) % POWER_STEP;
    while (exponent + PowersOfTen.exponent(power) + Long.SIZE < -60) {
      power += POWER_STEP;
    }
    return power;
  }

  /** Takes digits from the upper bound until what is left of it is within the interval's width. */
  private static long generate(
      long at, long upper, long width, long distance, int point, int exponent) {
    long mask = (1L << point) - 1;
    long digits = upper >>> point;
    long rest = upper & mask;
    long unit = mask + 1;
    if (rest <= width) {
      while (digits >= 10 && compareUnsigned(rest + digits % 10 * unit, width) <= 0) {
        rest += digits % 10 * unit;
        digits /= 10;
        unit *= 10;
        exponent++;
      }
    } else {
      do {
        rest *= 10;
        width *= 10;
        distance *= 10;
        digits = digits * 10 + (rest >>> point);
        rest &= mask;
        exponent--;
      } while (compareUnsigned(rest, width) >= 0);
    }
    return place(at, digits - stepsDown(rest, unit, width, distance), exponent);
  }

  /** How far to lower the last digit to come closest to the exact value. */
  private static int stepsDown(long rest, long unit, long width, long distance) {
    int steps = 0;
    for (long gap = rest;
        compareUnsigned(gap, distance) < 0
            && compareUnsigned(width - gap, unit) >= 0
            && (compareUnsigned(gap + unit, distance) < 0
                || compareUnsigned(distance - gap, gap + unit - distance) > 0);
        gap += unit) {
      steps++;
    }
    return steps;
  }

  /** Writes {@code digits} times ten to the {@code exponent}. */
  private static long place(long at, long digits, int exponent) {
    int count = Numbers.length(digits);
    int whole = count + exponent;
    int magnitude = Math.abs(whole - 1);
    if (exponent >= 0 && magnitude < count + 7) {
      return zeros(Numbers.write(at, digits), exponent);
    }
    if (exponent < 0 && (exponent > -7 || magnitude < 4)) {
      if (whole > 0) {
        return withPoint(at, digits, whole);
      }
      Mem.putShort(at, '0' | '.' << 8);
      return Numbers.write(zeros(at + 2, -whole), digits);
    }
    long end = count == 1 ? Numbers.write(at, digits) : withPoint(at, digits, 1);
    Mem.putShort(end, 'e' | (whole > 0 ? '+' : '-') << 8);
    return Numbers.write(end + 2, magnitude);
  }

  private static long withPoint(long at, long digits, int whole) {
    long end = Numbers.write(at + 1, digits);
    for (int i = 0; i < whole; i++) {
      Mem.putByte(at + i, Mem.getByte(at + i + 1));
    }
    Mem.putByte(at + whole, '.');
    return end;
  }

  private static long zeros(long at, int count) {
    for (int i = 0; i < count; i++) {
      Mem.putByte(at + i, '0');
    }
    return at + count;
  }

  private static long multiply(long a, long b) {
    return Math.unsignedMultiplyHigh(a, b) + ((a * b) >>> 63);
  }
}
