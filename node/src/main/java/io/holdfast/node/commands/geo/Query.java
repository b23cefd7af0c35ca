package io.holdfast.node.commands.geo;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.text.Doubles;
import io.holdfast.node.value.zset.SortedSetValue;

/** The arguments of a search. It is reused from one search to the next. */
final class Query {
  /** The commands that search, by where their source key is and where their options begin. */
  enum Syntax {
    RADIUS(1, 6),
    RADIUS_BY_MEMBER(1, 5),
    SEARCH(1, 2),
    SEARCH_STORE(2, 3);

    final int source;
    final int firstOption;

    Syntax(int source, int firstOption) {
      this.source = source;
      this.firstOption = firstOption;
    }

    boolean isRadius() {
      return this == RADIUS || this == RADIUS_BY_MEMBER;
    }
  }

  // The options, as bits. The first four are lone words.
  private static final String[] WORDS = {"withdist", "withhash", "withcoord", "any"};
  static final int WITH_DISTANCE = 1;
  static final int WITH_HASH = 1 << 1;
  static final int WITH_COORDINATES = 1 << 2;
  static final int ANY = 1 << 3;
  static final int STORE_DISTANCE = 1 << 4;
  private static final int FROM_MEMBER = 1 << 5;
  private static final int FROM_PLACE = 1 << 6;
  private static final int BY_RADIUS = 1 << 7;
  private static final int BY_BOX = 1 << 8;
  private static final int BY_POLYGON = 1 << 9;

  private static final int WITH = WITH_DISTANCE | WITH_HASH | WITH_COORDINATES;
  private static final int FROM = FROM_MEMBER | FROM_PLACE;
  private static final int BY = BY_RADIUS | BY_BOX | BY_POLYGON;
  private static final int MOST_VERTICES = 100_000;

  private final Area area = new Area();
  private int options;
  private int order;
  private long count;
  private int target;
  private double unit;

  /** Finds the key that the last STORE or STOREDIST of a GEORADIUS command names. */
  static int targetAfter(Args args, int previous) {
    int target = 0;
    for (int i = Syntax.RADIUS_BY_MEMBER.firstOption; previous <= 1 && i < args.count() - 1; i++) {
      if (args.is(i, "store") || args.is(i, "storedist")) {
        target = ++i;
      }
    }
    return target;
  }

  void parse(Args args, Syntax syntax, boolean mayStore, SortedSetValue set) {
    options = 0;
    order = 0;
    count = Long.MAX_VALUE;
    target = syntax == Syntax.SEARCH_STORE ? 1 : 0;
    if (syntax == Syntax.RADIUS) {
      fromPlace(args, 2);
      byRadius(args, 4);
    } else if (syntax == Syntax.RADIUS_BY_MEMBER && set.size() > 0) {
      fromMember(args, 2, set);
      byRadius(args, 3);
    }
    boolean counted = false;
    for (int i = syntax.firstOption; i < args.count(); i++) {
      int left = args.count() - i - 1;
      int word = loneWord(args, i);
      if (word != 0) {
        options |= word;
      } else if (args.is(i, "asc") || args.is(i, "desc")) {
        order = args.is(i, "asc") ? 1 : -1;
      } else if (left >= 1 && args.is(i, "count")) {
        count = positive(args.integer(++i));
        counted = true;
      } else if (syntax == Syntax.SEARCH_STORE && args.is(i, "storedist")) {
        options |= STORE_DISTANCE;
      } else if (!syntax.isRadius()) {
        i += parseArea(args, i, set);
      } else if (mayStore && left >= 1 && (args.is(i, "store") || args.is(i, "storedist"))) {
        options = args.is(i, "store") ? options & ~STORE_DISTANCE : options | STORE_DISTANCE;
        target = ++i;
      } else {
        throw CommandException.syntax();
      }
    }
    check(args, syntax, counted);
    order = order == 0 && counted && !has(ANY) ? 1 : order;
  }

  Area area() {
    return area;
  }

  boolean has(int anyOf) {
    return (options & anyOf) != 0;
  }

  boolean needsDistances() {
    return order != 0 || has(WITH_DISTANCE | STORE_DISTANCE);
  }

  /** How many things each result has besides its member. */
  int extras() {
    return Integer.bitCount(options & WITH);
  }

  /** 1 for the nearest first, -1 for the furthest first, and 0 for as they are found. */
  int order() {
    return order;
  }

  /** The most results that are wanted. */
  long count() {
    return count;
  }

  /** The argument that names the key to store at, or 0. */
  int target() {
    return target;
  }

  /** The metres in the unit of the results. */
  double unit() {
    return unit;
  }

  /** Returns how many arguments the option has. */
  private int parseArea(Args args, int i, SortedSetValue set) {
    int left = args.count() - i - 1;
    if (left >= 1 && args.is(i, "frommember") && !has(FROM_PLACE | BY_POLYGON)) {
      fromMember(args, i + 1, set);
      return 1;
    } else if (left >= 2 && args.is(i, "fromlonlat") && !has(FROM_MEMBER | BY_POLYGON)) {
      fromPlace(args, i + 1);
      return 2;
    } else if (left >= 2 && args.is(i, "byradius") && !has(BY_BOX | BY_POLYGON)) {
      byRadius(args, i + 1);
      return 2;
    } else if (left >= 3 && args.is(i, "bybox") && !has(BY_RADIUS | BY_POLYGON)) {
      byBox(args, i + 1);
      return 3;
    } else if (left >= 2 && args.is(i, "bypolygon") && !has(BY_RADIUS | BY_BOX | FROM)) {
      return 1 + byPolygon(args, i + 1);
    }
    throw CommandException.syntax();
  }

  private void fromMember(Args args, int i, SortedSetValue set) {
    options |= FROM_MEMBER;
    double score = set.find(args.address(i), args.length(i), args.hash(i));
    if (!Double.isNaN(score)) {
      area.centreOn(Geohash.longitude((long) score), Geohash.latitude((long) score));
    } else if (set.size() > 0) {
      throw CommandException.error("member " + args.excerpt(i) + " does not exist");
    }
  }

  private void fromPlace(Args args, int i) {
    options |= FROM_PLACE;
    area.centreOn(Places.longitude(args, i), args.real(i + 1));
  }

  private void byRadius(Args args, int i) {
    options |= BY_RADIUS;
    double radius = length(args, i, "radius");
    if (radius < 0) {
      throw CommandException.error("radius cannot be negative");
    }
    unit = Places.unit(args, i + 1);
    area.circle(radius * unit);
  }

  private void byBox(Args args, int i) {
    options |= BY_BOX;
    double width = length(args, i, "width");
    double height = length(args, i + 1, "height");
    if (width < 0 || height < 0) {
      throw CommandException.error("height or width cannot be negative");
    }
    unit = Places.unit(args, i + 2);
    area.box(width, height, unit);
  }

  /** Returns how many coordinates follow the count. */
  private int byPolygon(Args args, int i) {
    options |= BY_POLYGON;
    long vertices = args.isInteger(i) ? args.integer(i) : Long.MIN_VALUE;
    if (vertices != (int) vertices) {
      throw CommandException.error("invalid number of vertices");
    } else if (vertices < 3 || vertices > (args.count() - i - 1) / 2) {
      throw CommandException.error("GEOSEARCH BYPOLYGON must have at least 3 vertices");
    } else if (vertices > MOST_VERTICES) {
      throw CommandException.error("a polygon may have at most " + MOST_VERTICES + " vertices");
    }
    double[] coordinates = new double[2 * (int) vertices];
    for (int k = 0; k < coordinates.length; k += 2) {
      coordinates[k] = Places.longitude(args, i + 1 + k);
      coordinates[k + 1] = args.real(i + 2 + k);
    }
    unit = 1;
    area.polygon(coordinates);
    return coordinates.length;
  }

  private void check(Args args, Syntax syntax, boolean counted) {
    if (target != 0 && has(WITH)) {
      throw CommandException.error(
          (syntax.isRadius() ? "STORE option in GEORADIUS" : "GEOSEARCHSTORE")
              + " is not compatible with WITHDIST, WITHHASH and WITHCOORD options");
    } else if (!syntax.isRadius() && !has(FROM | BY_POLYGON)) {
      throw exactlyOneOf("FROMMEMBER or FROMLONLAT", args);
    } else if (!syntax.isRadius() && !has(BY)) {
      throw exactlyOneOf("BYRADIUS, BYBOX and BYPOLYGON", args);
    } else if (has(ANY) && !counted) {
      throw CommandException.error("the ANY argument requires COUNT argument");
    }
  }

  private static CommandException exactlyOneOf(String options, Args args) {
    return CommandException.error(
        "exactly one of " + options + " can be specified for " + args.excerpt(0));
  }

  private static int loneWord(Args args, int i) {
    for (int bit = 0; bit < WORDS.length; bit++) {
      if (args.is(i, WORDS[bit])) {
        return 1 << bit;
      }
    }
    return 0;
  }

  private static double length(Args args, int i, String what) {
    double length = Doubles.parse(args.address(i), args.length(i));
    if (Double.isNaN(length)) {
      throw CommandException.error("need numeric " + what);
    }
    return length;
  }

  private static long positive(long count) {
    if (count <= 0) {
      throw CommandException.error("COUNT must be > 0");
    }
    return count;
  }
}
