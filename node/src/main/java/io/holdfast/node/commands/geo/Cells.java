package io.holdfast.node.commands.geo;

import static io.holdfast.node.commands.geo.Geohash.southEdge;
import static io.holdfast.node.commands.geo.Geohash.westEdge;

/**
 * Up to nine cells that cover an area: the one that holds its centre, and those around it that it
 * reaches. Their size and order are Valkey's, since they decide the order of an unsorted reply and
 * which places {@code COUNT ... ANY} finds.
 */
final class Cells {
  private static final double HALF_EQUATOR = 20037726.37;

  // The centre, north, south, east and west, and then the corners.
  private static final int[] EASTWARD = {0, 0, 0, 1, -1, 1, -1, 1, -1};
  private static final int[] NORTHWARD = {0, 1, -1, 0, 0, 1, 1, -1, -1};

  private final long[] cells = new long[EASTWARD.length];
  private int count;
  private int halvings;
  private long column;
  private long row;

  void cover(Area area) {
    centreOn(area, halvingsFor(area));
    if (halvings > 1 && !neighboursCover(area)) {
      centreOn(area, halvings - 1);
    }
    count = 0;
    for (int i = 0; i < EASTWARD.length; i++) {
      long cell = Geohash.interleave(step(column, EASTWARD[i]), step(row, NORTHWARD[i]));
      // In the coarsest grid, the neighbours on opposite sides are one cell.
      if (halvings == 1 ? count == 0 || cell != cells[count - 1] : reaches(area, i)) {
        cells[count++] = cell;
      }
    }
  }

  int count() {
    return count;
  }

  /** The lowest score in a cell. */
  long first(int i) {
    return cells[i] << (2 * (Geohash.FINEST - halvings));
  }

  /** The highest. */
  long last(int i) {
    return ((cells[i] + 1) << (2 * (Geohash.FINEST - halvings))) - 1;
  }

  private static int halvingsFor(Area area) {
    if (area.reach() == 0) {
      return Geohash.FINEST;
    }
    int halvings = -1;
    for (double span = area.reach(); span < HALF_EQUATOR; span *= 2) {
      halvings++;
    }
    double latitude = Math.abs(area.latitude()); // Cells narrow towards the poles.
    return Math.clamp(halvings - (latitude > 80 ? 2 : latitude > 66 ? 1 : 0), 1, Geohash.FINEST);
  }

  private void centreOn(Area area, int halvings) {
    this.halvings = halvings;
    column = Geohash.column(area.longitude(), halvings);
    row =
        Geohash.row(
            Math.clamp(area.latitude(), -Geohash.MOST_LATITUDE, Geohash.MOST_LATITUDE), halvings);
  }

  private boolean neighboursCover(Area area) {
    return southEdge(step(row, 1) + 1, halvings) >= area.north()
        && southEdge(step(row, -1), halvings) <= area.south()
        && westEdge(step(column, 1) + 1, halvings) >= area.east()
        && westEdge(step(column, -1), halvings) <= area.west();
  }

  private boolean reaches(Area area, int neighbour) {
    return (NORTHWARD[neighbour] >= 0 || southEdge(row, halvings) >= area.south())
        && (NORTHWARD[neighbour] <= 0 || southEdge(row + 1, halvings) <= area.north())
        && (EASTWARD[neighbour] >= 0 || westEdge(column, halvings) >= area.west())
        && (EASTWARD[neighbour] <= 0 || westEdge(column + 1, halvings) <= area.east());
  }

  /** The grid wraps round. */
  private long step(long index, int by) {
    return by == 0 ? index : (index + by) & ((1L << halvings) - 1);
  }
}
