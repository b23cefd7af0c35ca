package io.holdfast.node.commands.geo;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Reply;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.text.Numbers;
import java.math.BigDecimal;
import java.math.RoundingMode;

/** Coordinates and distances as commands take and give them. */
final class Places {
  private static final int DISTANCE_DECIMALS = 4;
  private static final long DISTANCE_SCALE = 10_000;
  private static final int DEGREE_DECIMALS = 17;
  private static final long DEGREE_SCALE = 100_000_000_000_000_000L;
  private static final int FRACTION_BITS = 52;

  private Places() {}

  /** Returns the longitude at this argument, having checked it and the latitude after it. */
  static double longitude(Args args, int i) {
    double longitude = args.real(i);
    double latitude = args.real(i + 1);
    if (Math.abs(longitude) > Geohash.MOST_LONGITUDE
        || Math.abs(latitude) > Geohash.MOST_LATITUDE) {
      throw CommandException.error(
          "invalid longitude,latitude pair "
              + sixDecimals(longitude)
              + ","
              + sixDecimals(latitude));
    }
    return longitude;
  }

  /** Returns the metres in the unit that an argument names. */
  static double unit(Args args, int i) {
    if (args.is(i, "m")) {
      return 1;
    } else if (args.is(i, "km")) {
      return 1000;
    } else if (args.is(i, "ft")) {
      return 0.3048;
    } else if (args.is(i, "mi")) {
      return 1609.34;
    }
    throw CommandException.error("unsupported unit provided. please use M, KM, FT, MI");
  }

  /** A string with four decimals, in either protocol. */
  static void writeDistance(Reply reply, double distance) {
    long scaled = (long) Math.rint(distance * DISTANCE_SCALE);
    long whole = scaled / DISTANCE_SCALE;
    long text = reply.bulkOfLength(Numbers.length(whole) + 1 + DISTANCE_DECIMALS);
    writeDecimals(Numbers.write(text, whole), scaled % DISTANCE_SCALE, DISTANCE_DECIMALS);
  }

  static void writeCoordinates(Reply reply, long hash) {
    reply.array(2);
    writeDegrees(reply, Geohash.longitude(hash));
    writeDegrees(reply, Geohash.latitude(hash));
  }

  /** Seventeen exact decimals, less any zeros at the end. */
  private static void writeDegrees(Reply reply, double degrees) {
    long whole = (long) Math.abs(degrees);
    long fraction = scale(Math.abs(degrees) - (double) whole);
    int decimals = DEGREE_DECIMALS;
    for (; decimals > 0 && fraction % 10 == 0; decimals--) {
      fraction /= 10;
    }
    int sign = degrees < 0 ? 1 : 0;
    long text =
        reply.realOfLength(sign + Numbers.length(whole) + (decimals > 0 ? 1 + decimals : 0));
    Mem.putByte(text, '-');
    long point = Numbers.write(text + sign, whole);
    if (decimals > 0) {
      writeDecimals(point, fraction, decimals);
    }
  }

  /** Multiplies a number below 1 by {@link #DEGREE_SCALE} exactly, and rounds a tie to even. */
  private static long scale(double fraction) {
    int exponent = Math.getExponent(fraction);
    if (exponent < -Long.SIZE) {
      return 0;
    }
    long mantissa = (long) Math.scalb(fraction, FRACTION_BITS - exponent) << 11;
    long high = Math.unsignedMultiplyHigh(mantissa, DEGREE_SCALE);
    long low = mantissa * DEGREE_SCALE;
    int shift = -1 - exponent;
    long kept = high >>> shift;
    long dropped = shift == 0 ? low : high << -shift | (low != 0 ? 1 : 0);
    int overHalf = Long.compareUnsigned(dropped, Long.MIN_VALUE);
    return kept + (overHalf > 0 ? 1 : overHalf == 0 ? kept & 1 : 0);
  }

  private static void writeDecimals(long point, long digits, int count) {
    Mem.putByte(point, '.');
    long rest = digits;
    for (int i = count; i > 0; i--, rest /= 10) {
      Mem.putByte(point + i, '0' + (int) (rest % 10));
    }
  }

  private static String sixDecimals(double value) {
    double size = Math.abs(value);
    String digits =
        Double.isInfinite(size)
            ? "inf"
            : new BigDecimal(size).setScale(6, RoundingMode.HALF_EVEN).toPlainString();
    return Double.doubleToRawLongBits(value) < 0 ? "-" + digits : digits;
  }
}
