package io.holdfast.node.commands.geo;

import static io.holdfast.node.commands.geo.Geohash.COLUMN_BITS;
import static io.holdfast.node.commands.geo.Geohash.FINEST;
import static io.holdfast.node.commands.geo.Geohash.ROW_BITS;

/**
 * A rectangle of the finest grid, outside which a search has nothing to find.
 *
 * <p>Its edges are kept with their bits spread as in a hash. A hash grows with its column and with
 * its row, so no hash in a rectangle is below that of one corner or above that of the opposite one.
 */
final class Window {
  private long firstColumn;
  private long lastColumn;
  private long firstRow;
  private long lastRow;

  /** Takes in the whole world. */
  void open() {
    firstColumn = firstRow = 0;
    lastColumn = lastRow = Long.MAX_VALUE;
  }

  /** Leaves out what is beyond these degrees, which may pass the date line or a pole. */
  void narrow(double west, double east, double south, double north) {
    if (west > -Geohash.MOST_LONGITUDE && east < Geohash.MOST_LONGITUDE) {
      firstColumn = Math.max(firstColumn, Geohash.interleave(Geohash.column(west, FINEST), 0));
      lastColumn = Math.min(lastColumn, Geohash.interleave(Geohash.column(east, FINEST), 0));
    }
    if (south > -Geohash.MOST_LATITUDE) {
      firstRow = Math.max(firstRow, Geohash.interleave(0, Geohash.row(south, FINEST)));
    }
    if (north < Geohash.MOST_LATITUDE) {
      lastRow = Math.min(lastRow, Geohash.interleave(0, Geohash.row(north, FINEST)));
    }
  }

  boolean contains(long hash) {
    return meets(hash, hash);
  }

  /** Whether it has any of the cell with these lowest and highest hashes. */
  boolean meets(long first, long last) {
    return (last & COLUMN_BITS) >= firstColumn
        && (first & COLUMN_BITS) <= lastColumn
        && (last & ROW_BITS) >= firstRow
        && (first & ROW_BITS) <= lastRow;
  }

  /** The lowest hash that it shares with the cell that starts here. */
  long raise(long first) {
    return Math.max(first & COLUMN_BITS, firstColumn) | Math.max(first & ROW_BITS, firstRow);
  }

  /** The highest hash that it shares with the cell that ends here. */
  long lower(long last) {
    return Math.min(last & COLUMN_BITS, lastColumn) | Math.min(last & ROW_BITS, lastRow);
  }
}
