package io.holdfast.node.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.memory.Mem;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The 80-bit floating point number in which Redis, on x86, works out INCRBYFLOAT and HINCRBYFLOAT.
 * With a double, 0.1 + 0.2 would print as 0.30000000000000004; with this it is 0.3.
 *
 * <p>It is integer arithmetic throughout, so a replica gets the same digits on any processor.
 */
public final class LongDouble {
  public static final LongDouble ZERO = new LongDouble(BigInteger.ZERO, 0);

  private static final int PRECISION = 64;
  private static final int LEAST_EXPONENT = -16445;
  private static final int MOST_BITS = 16384;
  private static final int DECIMALS = 17;
  private static final int LONGEST_TEXT = 5 * 1024 - 1;

  /** Past this, no digits that fit the text can bring a number back into range. */
  private static final int WILDEST_DECIMAL_POWER = 11_000;

  private static final int WILDEST_BINARY_POWER = 40_000;

  /** Of either sign: no command can store or show one. */
  private static final LongDouble INFINITY = new LongDouble(BigInteger.ONE, MOST_BITS);

  private static final Pattern INFINITE = Pattern.compile("(?i)[+-]?inf(?:inity)?");
  private static final Pattern DECIMAL =
      Pattern.compile("(?i)([+-]?)(?=\\.?\\d)(\\d*+)\\.?(\\d*+)(?:e([+-]?\\d++))?");
  private static final Pattern HEX =
      Pattern.compile(
          "(?i)([+-]?)0x(?=\\.?[\\da-f])([\\da-f]*+)\\.?([\\da-f]*+)(?:p([+-]?\\d++))?");

  /** The value is {@code mantissa * 2^exponent}. */
  private final BigInteger mantissa;

  private final int exponent;

  private LongDouble(BigInteger mantissa, int exponent) {
    this.mantissa = mantissa;
    this.exponent = exponent;
  }

  /** Reads what C's {@code strtold} does. Returns null for NaN and for what is out of range. */
  public static @Nullable LongDouble parse(long address, int length) {
    if (length > LONGEST_TEXT) {
      return null;
    }
    String text = new String(Mem.toBytes(address, length), ISO_8859_1);
    Matcher decimal = DECIMAL.matcher(text);
    if (decimal.matches()) {
      int power = power(decimal, WILDEST_DECIMAL_POWER) - decimal.group(3).length();
      BigInteger digits = digits(decimal, 10);
      BigInteger scale = BigInteger.TEN.pow(Math.abs(power));
      return power >= 0
          ? inRange(digits.multiply(scale), BigInteger.ONE, 0)
          : inRange(digits, scale, 0);
    }
    Matcher hex = HEX.matcher(text);
    if (hex.matches()) {
      int power = power(hex, WILDEST_BINARY_POWER) - 4 * hex.group(3).length();
      return inRange(digits(hex, 16), BigInteger.ONE, power);
    }
    return INFINITE.matcher(text).matches() ? INFINITY : null;
  }

  public boolean isFinite() {
    return mantissa.abs().bitLength() + exponent <= MOST_BITS;
  }

  public LongDouble plus(LongDouble other) {
    if (!isFinite() || !other.isFinite()) {
      return INFINITY;
    }
    int common = Math.min(exponent, other.exponent);
    BigInteger sum =
        mantissa
            .shiftLeft(exponent - common)
            .add(other.mantissa.shiftLeft(other.exponent - common));
    return nearest(sum, BigInteger.ONE, common);
  }

  /** A finite number to 17 decimal places, with no exponent and no trailing zeros. */
  public byte[] toBytes() {
    BigDecimal value =
        new BigDecimal(mantissa.shiftLeft(Math.max(0, exponent)))
            .divide(
                new BigDecimal(BigInteger.ONE.shiftLeft(Math.max(0, -exponent))),
                DECIMALS,
                RoundingMode.HALF_EVEN);
    String text = value.toPlainString();
    int end = text.length();
    while (text.charAt(end - 1) == '0') {
      end--;
    }
    return text.substring(0, text.charAt(end - 1) == '.' ? end - 1 : end).getBytes(ISO_8859_1);
  }

  private static BigInteger digits(Matcher number, int radix) {
    return new BigInteger(number.group(1) + number.group(2) + number.group(3), radix);
  }

  private static int power(Matcher number, int wildest) {
    String text = number.group(4);
    return text == null ? 0 : (int) Math.clamp(Double.parseDouble(text), -wildest, wildest);
  }

  private static @Nullable LongDouble inRange(BigInteger top, BigInteger bottom, int power) {
    LongDouble value = nearest(top, bottom, power);
    return value.isFinite() && value.mantissa.signum() == top.signum() ? value : null;
  }

  /** Rounds {@code top / bottom * 2^power} to the nearest, and a tie to even. */
  private static LongDouble nearest(BigInteger top, BigInteger bottom, int power) {
    if (top.signum() == 0) {
      return ZERO;
    }
    // Divide to two spare bits or more; a further bit then stands for any remainder.
    int scale = Math.max(0, PRECISION + 2 + bottom.bitLength() - top.abs().bitLength());
    BigInteger[] division = top.abs().shiftLeft(scale).divideAndRemainder(bottom);
    BigInteger bits = division[0].shiftLeft(1).add(BigInteger.valueOf(division[1].signum()));
    int unit = power - scale - 1;
    int dropped = Math.max(bits.bitLength() - PRECISION, LEAST_EXPONENT - unit);
    BigInteger kept = bits.shiftRight(dropped);
    if (bits.testBit(dropped - 1) && (bits.getLowestSetBit() < dropped - 1 || kept.testBit(0))) {
      kept = kept.add(BigInteger.ONE);
    }
    return new LongDouble(top.signum() < 0 ? kept.negate() : kept, unit + dropped);
  }
}
