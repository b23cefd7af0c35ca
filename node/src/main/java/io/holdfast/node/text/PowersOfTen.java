package io.holdfast.node.text;

import java.math.BigInteger;

/**
 * Each power of ten that a double can need, as a rounded 64-bit significand times a power of two.
 */
final class PowersOfTen {
  static final int LOWEST = -348;
  private static final int HIGHEST = 340;

  private static final int SCALE = 1280;
  private static final long[] SIGNIFICANDS = new long[HIGHEST - LOWEST + 1];
  private static final int[] EXPONENTS = new int[SIGNIFICANDS.length];

  static {
    for (int power = LOWEST; power <= HIGHEST; power++) {
      BigInteger ten = BigInteger.TEN.pow(Math.abs(power));
      BigInteger scaled =
          power < 0 ? BigInteger.ONE.shiftLeft(SCALE).divide(ten) : ten.shiftLeft(SCALE);
      int dropped = scaled.bitLength() - Long.SIZE;
      SIGNIFICANDS[power - LOWEST] =
          scaled.shiftRight(dropped).longValue() + (scaled.testBit(dropped - 1) ? 1 : 0);
      EXPONENTS[power - LOWEST] = dropped - SCALE;
    }
  }

  private PowersOfTen() {}

  /** Unsigned, with its top bit set. */
  static long significand(int power) {
    return SIGNIFICANDS[power - LOWEST];
  }

  static int exponent(int power) {
    return EXPONENTS[power - LOWEST];
  }
}
