package io.holdfast.node.commands.geo;

import static io.holdfast.node.commands.geo.Sphere.degrees;
import static io.holdfast.node.commands.geo.Sphere.radians;

/** The circle, box or polygon that a search covers. It is reused from one search to the next. */
final class Area {
  static final double OUTSIDE = -1;

  /** Keeps a quick rejection from overruling the exact distance through rounding. */
  private static final double MARGIN = 1 + 1e-9;

  private static final double[] NO_VERTICES = {};

  private enum Shape {
    CIRCLE,
    BOX,
    POLYGON
  }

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

  /** No place further than this from the centre's meridian, in degrees, is inside. */
  private double widest;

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
    if (shape == Shape.POLYGON) {
      boundPolygon();
      return;
    }
    cosine = sphere.cos(radians(latitude));
    double height = degrees(halfHeight / Sphere.RADIUS);
    south = latitude - height;
    north = latitude + height;
    double poleward = latitude < 0 ? south : north;
    double narrowest = sphere.cos(radians(poleward));
    double width = degrees(halfWidth / Sphere.RADIUS / narrowest);
    west = longitude - width;
    east = longitude + width;
    // A chord is shorter than its parallel, but by under a tenth across 60 degrees.
    widest = Math.abs(poleward) < 90 && width < 50 ? width * 1.1 + 1e-9 : 360;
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

  /** Returns a place's distance from the centre, or {@link #OUTSIDE}. */
  double locate(double x, double y) {
    if (shape == Shape.POLYGON) {
      return isInPolygon(x, y) ? fromCentre(x, y) : OUTSIDE;
    }
    double rise = Sphere.alongMeridian(y, latitude);
    double across = Math.abs(x - longitude);
    if (rise > halfHeight * MARGIN || (across > widest && 360 - across > widest)) {
      return OUTSIDE;
    } else if (shape == Shape.BOX) {
      boolean inside = rise <= halfHeight && sphere.distance(x, y, longitude, y) <= halfWidth;
      return inside ? fromCentre(x, y) : OUTSIDE;
    }
    double distance = fromCentre(x, y);
    return distance <= reach ? distance : OUTSIDE;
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

  private double fromCentre(double x, double y) {
    return sphere.distance(longitude, latitude, cosine, x, y);
  }

  /** About how much work {@link #locate} is, where a plain comparison is 1. */
  int cost() {
    return 16 + vertices.length;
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
