package io.holdfast.node.commands.geo;

/** Distances in metres on the sphere that Redis takes the Earth for. Angles are in degrees. */
enum Sphere {
  /** Uses the processor's quickest sines, whose last bit may differ from host to host. */
  QUICK,
  /** Gives the same bits everywhere, as a command that replicas run again must. */
  STRICT;

  static final double RADIUS = 6372797.560856;

  private static final double RADIANS_PER_DEGREE = Math.PI / 180;

  static double radians(double degrees) {
    return degrees * RADIANS_PER_DEGREE;
  }

  static double degrees(double radians) {
    return radians / RADIANS_PER_DEGREE;
  }

  static double alongMeridian(double latitude1, double latitude2) {
    return RADIUS * Math.abs(radians(latitude2) - radians(latitude1));
  }

  double sin(double radians) {
    return this == STRICT ? StrictMath.sin(radians) : Math.sin(radians);
  }

  double cos(double radians) {
    return this == STRICT ? StrictMath.cos(radians) : Math.cos(radians);
  }

  double distance(double longitude1, double latitude1, double longitude2, double latitude2) {
    return distance(longitude1, latitude1, cos(radians(latitude1)), longitude2, latitude2);
  }

  /** By the haversine formula, from a place whose latitude has this cosine. */
  double distance(
      double longitude1, double latitude1, double cosine1, double longitude2, double latitude2) {
    double across = sin((radians(longitude2) - radians(longitude1)) / 2);
    if (across == 0) {
      return alongMeridian(latitude1, latitude2);
    }
    double up = sin((radians(latitude2) - radians(latitude1)) / 2);
    double haversine = up * up + cosine1 * cos(radians(latitude2)) * across * across;
    return 2 * RADIUS * StrictMath.asin(Math.sqrt(Math.min(1, haversine)));
  }
}
