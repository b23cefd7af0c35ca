package io.holdfast.node.commands.geo;

import static io.holdfast.node.commands.geo.Sphere.degrees;
import static io.holdfast.node.commands.geo.Sphere.radians;

/** The circle, box or polygon that a search covers. It is reused from one search to the next. */
final class Area {
  /** Keeps an estimate from overruling the exact distance through rounding. */
  private static final double MARGIN = 1 + 1e-9;

  private static final double[] NO_VERTICES = {};

  private enum Shape {
    CIRCLE,
    BOX,
    POLYGON
  }

  private final Window window = new Window();
  private Sphere sphere = Sphere.QUICK;
  private Shape shape = Shape.CIRCLE;
  private double longitude;
  private double latitude;
  private double cosine;

  // In metres from the centre: to the sides, to the top and bottom, and to the furthest corner.
  private double halfWidth;
  private double halfHeight;
  private double reach;

  /** Longitudes and latitudes in turn. */
  private double[] vertices = NO_VERTICES;

  // The bounds, in degrees. They may pass the date line or a pole.
  private double west;
  private double east;
  private double south;
  private double north;

  /** The haversine of the angle that {@link #halfWidth} spans. */
  private double edge;

  void begin(Sphere sphere) {
    this.sphere = sphere;
    vertices = NO_VERTICES;
  }

  void centreOn(double longitude, double latitude) {
    this.longitude = longitude;
    this.latitude = latitude;
  }

  void circle(double radius) {
    shape = Shape.CIRCLE;
    halfWidth = halfHeight = reach = radius;
  }

  /** The sides are in a unit of this many metres. */
  void box(double width, double height, double unit) {
    shape = Shape.BOX;
    halfWidth = width * unit / 2;
    halfHeight = height * unit / 2;
    reach = Math.sqrt((width / 2) * (width / 2) + (height / 2) * (height / 2)) * unit;
  }

  void polygon(double[] vertices) {
    shape = Shape.POLYGON;
    this.vertices = vertices;
  }

  /** Works out the bounds, once the shape and the centre are known. */
  void finish() {
    window.open();
    if (shape == Shape.POLYGON) {
      boundPolygon();
      window.narrow(west, east, south, north);
      return;
    }
    cosine = sphere.cos(radians(latitude));
    double height = degrees(halfHeight / Sphere.RADIUS);
    south = latitude - height;
    north = latitude + height;
    double width = widthAtNarrowest(halfWidth, height);
    west = longitude - width;
    east = longitude + width;
    narrowWindow(width, height);
    double sine = sphere.sin(Math.min(halfWidth / Sphere.RADIUS, Math.PI) / 2);
    edge = sine * sine;
  }

  /** Says that no place further than this from the centre is wanted any more. */
  void forgetBeyond(double metres) {
    double height = degrees(metres / Sphere.RADIUS);
    narrowWindow(widthAtNarrowest(metres, height), height);
  }

  /** The degrees that a length spans on the shortest parallel within a height of the centre. */
  private double widthAtNarrowest(double metres, double height) {
    double poleward = latitude < 0 ? latitude - height : latitude + height;
    return degrees(metres / Sphere.RADIUS / sphere.cos(radians(poleward)));
  }

  private void narrowWindow(double width, double height) {
    // A chord is shorter than its parallel, but by under a tenth across 60 degrees.
    double across = Math.abs(latitude) + height < 90 && width < 50 ? width * 1.1 : 360;
    window.narrow(longitude - across, longitude + across, latitude - height, latitude + height);
  }

  /** The centre is the mean of the vertices as points in space. */
  private void boundPolygon() {
    west = south = Double.POSITIVE_INFINITY;
    east = north = Double.NEGATIVE_INFINITY;
    double x = 0;
    double y = 0;
    double z = 0;
    for (int i = 0; i < vertices.length; i += 2) {
      west = Math.min(west, vertices[i]);
      east = Math.max(east, vertices[i]);
      south = Math.min(south, vertices[i + 1]);
      north = Math.max(north, vertices[i + 1]);
      double parallel = Sphere.RADIUS * sphere.cos(radians(vertices[i + 1]));
      x += parallel * sphere.cos(radians(vertices[i]));
      y += parallel * sphere.sin(radians(vertices[i]));
      z += Sphere.RADIUS * sphere.sin(radians(vertices[i + 1]));
    }
    int count = vertices.length / 2;
    x /= count;
    y /= count;
    z /= count;
    centreOn(
        degrees(StrictMath.atan2(y, x)), degrees(StrictMath.atan2(z, Math.sqrt(x * x + y * y))));
    cosine = sphere.cos(radians(latitude));
    // The centre of one that spans half the world may lie on the other side, nearest its corners.
    reach =
        east - west >= Geohash.MOST_LONGITUDE
            ? Double.POSITIVE_INFINITY
            : Math.max(
                Math.max(fromCentre(west, north), fromCentre(east, north)),
                Math.max(fromCentre(west, south), fromCentre(east, south)));
  }

  /**
   * Only a place near the edge needs a sine. For the rest it is enough that a sine lies between
   * {@code t - t³/6} and {@code t}, and that a cosine changes by no more than its angle does.
   */
  boolean contains(double x, double y) {
    if (shape == Shape.POLYGON) {
      return isInPolygon(x, y);
    }
    double up = Math.abs(radians(y) - radians(latitude)) / 2;
    double across = Math.abs(radians(x) - radians(longitude)) / 2;
    double mostCosine = cosine + 2 * up;
    if (shape == Shape.BOX) {
      return Sphere.alongMeridian(y, latitude) <= halfHeight
          && (mostCosine * mostCosine * across * across * MARGIN < edge
              || sphere.distance(x, y, longitude, y) <= halfWidth);
    } else if ((up * up + cosine * mostCosine * across * across) * MARGIN < edge) {
      return true;
    }
    double least = up * up + cosine * Math.max(0, cosine - 2 * up) * across * across;
    return least * (1 - (up * up + across * across) / 3) <= edge * MARGIN
        && fromCentre(x, y) <= reach;
  }

  /** A ray to the east crosses an odd number of edges. */
  private boolean isInPolygon(double x, double y) {
    if (x < west || x > east || y < south || y > north) {
      return false;
    }
    boolean inside = false;
    for (int from = vertices.length - 2, to = 0; to < vertices.length; from = to, to += 2) {
      double toX = vertices[to];
      double toY = vertices[to + 1];
      double fromY = vertices[from + 1];
      if ((toY > y) != (fromY > y)) {
        inside ^= x < (vertices[from] - toX) * (y - toY) / (fromY - toY) + toX;
      }
    }
    return inside;
  }

  double fromCentre(double x, double y) {
    return sphere.distance(longitude, latitude, cosine, x, y);
  }

  /** About how much work {@link #contains} is, where a plain comparison is 1. */
  int cost() {
    return 16 + vertices.length;
  }

  Window window() {
    return window;
  }

  double longitude() {
    return longitude;
  }

  double latitude() {
    return latitude;
  }

  double reach() {
    return reach;
  }

  double west() {
    return west;
  }

  double east() {
    return east;
  }

  double south() {
    return south;
  }

  double north() {
    return north;
  }
}
