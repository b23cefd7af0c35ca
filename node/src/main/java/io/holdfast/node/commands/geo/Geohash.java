package io.holdfast.node.commands.geo;

/**
 * A place as 52 bits: the world is halved 26 times in each direction, and the bits of the column
 * (odd) and the row (even) are interleaved. Each prefix of an even length is then a cell of a
 * coarser grid, whose places are one range of scores.
 */
final class Geohash {
  static final int FINEST = 26;
  static final double MOST_LONGITUDE = 180;

  /** Where the Web Mercator projection ends. */
  static final double MOST_LATITUDE = 85.05112878;

  static final long ROW_BITS = 0x5555555555555555L;
  static final long COLUMN_BITS = ROW_BITS << 1;

  private static final String DIGITS = "0123456789bcdefghjkmnpqrstuvwxyz";
  private static final int DIGIT_BITS = 5;

  private Geohash() {}

  static long of(double longitude, double latitude) {
    return interleave(column(longitude, FINEST), row(latitude, FINEST));
  }

  static long interleave(long column, long row) {
    return Long.expand(column, COLUMN_BITS) | Long.expand(row, ROW_BITS);
  }

  /** In the grid that has been halved this many times. */
  static long column(double longitude, int halvings) {
    return cell(longitude, MOST_LONGITUDE, halvings);
  }

  static long row(double latitude, int halvings) {
    return cell(latitude, MOST_LATITUDE, halvings);
  }

  static double westEdge(long column, int halvings) {
    return edge(column, MOST_LONGITUDE, halvings);
  }

  static double southEdge(long row, int halvings) {
    return edge(row, MOST_LATITUDE, halvings);
  }

  /** The middle of the finest cell, which is within a metre of what was stored. */
  static double longitude(long hash) {
    return middle(Long.compress(hash, COLUMN_BITS), MOST_LONGITUDE);
  }

  static double latitude(long hash) {
    return middle(Long.compress(hash, ROW_BITS), MOST_LATITUDE);
  }

  /** The standard text, whose latitudes reach the poles. The eleventh digit has no bits. */
  static String text(long hash) {
    long bits = interleave(column(longitude(hash), FINEST), cell(latitude(hash), 90, FINEST));
    StringBuilder text = new StringBuilder();
    for (int shift = 2 * FINEST - DIGIT_BITS; shift >= 0; shift -= DIGIT_BITS) {
      text.append(DIGITS.charAt((int) (bits >>> shift) & (DIGITS.length() - 1)));
    }
    return text.append('0').toString();
  }

  private static long cell(double degrees, double most, int halvings) {
    return (long) ((degrees + most) / (2 * most) * (1 << halvings));
  }

  private static double edge(long cell, double most, int halvings) {
    return -most + (double) cell / (1 << halvings) * (2 * most);
  }

  private static double middle(long cell, double most) {
    double middle = (edge(cell, most, FINEST) + edge(cell + 1, most, FINEST)) / 2;
    return middle > most ? most : middle;
  }
}
