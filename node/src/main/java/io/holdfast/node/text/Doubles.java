package io.holdfast.node.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.memory.Mem;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.DoubleStream;

/**
 * Doubles as Redis 7.2 reads and writes them. Writing makes no garbage. Nor does reading a plain
 * decimal of up to 18 digits, unless it lies almost halfway between two doubles.
 */
public final class Doubles {
  /** The longest that {@link #write} needs. */
  public static final int LONGEST = 32;

  private static final double LARGEST_AS_INTEGER = 0x1p62;
  private static final int LONGEST_PLAIN = 40;
  private static final int LONGEST_READ = 64 << 10;
  private static final long MOST_DIGITS = 100_000_000_000_000_000L;
  private static final double[] EXACT_POWERS =
      DoubleStream.iterate(1, power -> power * 10).limit(23).toArray();

  /** What C's {@code strtod} reads, but for NaN. */
  private static final Pattern NUMBER =
      Pattern.compile(
          "[+-]?(?:(?<infinity>inf(?:inity)?)"
              + "|0x(?<hex>\\p{XDigit}++\\.?+\\p{XDigit}*+|\\.\\p{XDigit}++)(?<shift>p[+-]?\\d++)?"
              + "|(?<decimal>\\d++\\.?+\\d*+|\\.\\d++)(?:e[+-]?\\d++)?)",
          Pattern.CASE_INSENSITIVE);

  private static final Pattern LEADING_BLANKS = Pattern.compile("^\\s++");

  private Doubles() {}

  /** Returns NaN for a non-number, and for a number too large or too small for a double. */
  public static double parse(long address, int length) {
    double value = parsePlain(address, length);
    return Double.isNaN(value) ? parseAny(text(address, length), false) : value;
  }

  /**
   * Reads as Redis reads the end of a range: blanks may lead, a NUL ends the text, no text is 0,
   * and a number out of range is infinite or zero. Returns NaN for a non-number.
   */
  public static double parseLoosely(long address, int length) {
    double value = parsePlain(address, length);
    if (!Double.isNaN(value)) {
      return value;
    }
    long nul = Mem.indexOf(address, address + length, 0);
    String text = text(address, nul < 0 ? length : (int) (nul - address));
    return text.isEmpty() ? 0 : parseAny(LEADING_BLANKS.matcher(text).replaceFirst(""), true);
  }

  /** Returns the address after the last byte. */
  public static long write(long address, double value) {
    if (Double.isNaN(value)) {
      Mem.putInt(address, 'n' | 'a' << 8 | 'n' << 16);
      return address + 3;
    }
    long at = address;
    if (Double.doubleToRawLongBits(value) < 0) {
      Mem.putByte(at++, '-');
    }
    double magnitude = Math.abs(value);
    if (magnitude <= LARGEST_AS_INTEGER && magnitude == (double) (long) magnitude) {
      return Numbers.write(at, (long) magnitude);
    }
    if (magnitude == Double.POSITIVE_INFINITY) {
      Mem.putInt(at, 'i' | 'n' << 8 | 'f' << 16);
      return at + 3;
    }
    return Grisu.write(at, magnitude);
  }

  /**
   * Reads a sign, digits, a point and a small exponent. Returns NaN for whatever needs more care.
   */
  private static double parsePlain(long address, int length) {
    if (length == 0 || length > LONGEST_PLAIN) {
      return Double.NaN;
    }
    int first = Mem.getByte(address);
    int start = first == '-' || first == '+' ? 1 : 0;
    long digits = 0;
    int point = -1;
    int end = length;
    for (int i = start; i < end; i++) {
      int c = Mem.getByte(address + i);
      if (c >= '0' && c <= '9' && digits < MOST_DIGITS) {
        digits = digits * 10 + (c - '0');
      } else if (c == '.' && point < 0) {
        point = i;
      } else if (c == 'e') {
        end = i;
      } else {
        return i == start && isInf(address + i, length - i) ? infinity(first == '-') : Double.NaN;
      }
    }
    int places = point < 0 ? 0 : end - point - 1;
    if (end < length) {
      places = placesAfterExponent(places, address + end + 1, length - end - 1);
    }
    if (places < 0 || end - start == (point < 0 ? 0 : 1)) {
      return Double.NaN;
    }
    double magnitude = places == 0 ? (double) digits : divide(digits, places);
    return first == '-' ? -magnitude : magnitude;
  }

  /**
   * Applies an exponent of a sign and one digit, which is how {@link #write} spells everyday
   * numbers such as 1.2345670000000002e+4. Returns a negative number for any other.
   */
  private static int placesAfterExponent(int places, long address, int length) {
    if (length != 2) {
      return -1;
    }
    int sign = Mem.getByte(address);
    int digit = Mem.getByte(address + 1) - '0';
    int moved = sign == '+' ? places - digit : sign == '-' ? places + digit : -1;
    return digit >= 0 && digit <= 9 && moved < EXACT_POWERS.length ? moved : -1;
  }

  /** Rounds {@code digits / 10^places} correctly (Clinger, then Eisel and Lemire), or gives NaN. */
  private static double divide(long digits, int places) {
    if (digits < 1L << 53 && places < EXACT_POWERS.length) {
      return (double) digits / EXACT_POWERS[places];
    }
    int shift = Long.numberOfLeadingZeros(digits);
    long product = Math.unsignedMultiplyHigh(digits << shift, PowersOfTen.significand(-places));
    int dropped = product < 0 ? 11 : 10;
    long overHalf = (product & ((1L << dropped) - 1)) - (1L << (dropped - 1));
    if (Math.abs(overHalf) <= 2) {
      return Double.NaN; // The product is off by less than 2, which could cross the halfway mark.
    }
    long rounded = (product >>> dropped) + (overHalf > 0 ? 1 : 0);
    return Math.scalb(
        (double) rounded, PowersOfTen.exponent(-places) + Long.SIZE - shift + dropped);
  }

  private static double parseAny(String text, boolean anyRange) {
    Matcher number = NUMBER.matcher(text);
    if (!number.matches()) {
      return Double.NaN;
    }
    if (number.group("infinity") != null) {
      return infinity(text.startsWith("-"));
    }
    boolean hex = number.group("hex") != null;
    double value = Double.parseDouble(hex && number.group("shift") == null ? text + "p0" : text);
    boolean vanished =
        value == 0 && number.group(hex ? "hex" : "decimal").chars().anyMatch(c -> c > '0');
    return !anyRange && (vanished || Double.isInfinite(value)) ? Double.NaN : value;
  }

  private static boolean isInf(long address, int length) {
    return length == 3 && Mem.getPartialLong(address, 3) == ('i' | 'n' << 8 | 'f' << 16);
  }

  private static double infinity(boolean negative) {
    return negative ? Double.NEGATIVE_INFINITY : Double.POSITIVE_INFINITY;
  }

  /** What is too long for a number is not copied to the Java heap, and reads as none. */
  private static String text(long address, int length) {
    return length > LONGEST_READ ? "nan" : new String(Mem.toBytes(address, length), ISO_8859_1);
  }
}
