package io.holdfast.client;

import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An area to search for places, nearest first. Give a centre its {@link #radius} or {@link #box}.
 * Each method returns a changed copy.
 *
 * @param <V> the type of the members
 */
public final class GeoSearch<V> {
  private final @Nullable V member;
  private final Words words;

  private GeoSearch(@Nullable V member, Words words) {
    this.member = member;
    this.words = words;
  }

  /** Centres the search on a point. */
  public static <V> GeoSearch<V> around(GeoPoint centre) {
    return new GeoSearch<>(
        null, Words.of("FROMLONLAT", centre.longitude(), centre.latitude(), "ASC"));
  }

  /** Centres the search on one of the places. */
  public static <V> GeoSearch<V> aroundMember(V member) {
    return new GeoSearch<>(member, Words.of("ASC"));
  }

  /** Searches inside a polygon. */
  public static <V> GeoSearch<V> inside(List<GeoPoint> corners) {
    Stream<Double> degrees =
        corners.stream().flatMap(corner -> Stream.of(corner.longitude(), corner.latitude()));
    return new GeoSearch<>(
        null, Words.of("BYPOLYGON", corners.size()).and(degrees.toArray()).and("ASC"));
  }

  /** Searches a circle. */
  public GeoSearch<V> radius(double metres) {
    return and("BYRADIUS", metres, "m");
  }

  /** Searches a rectangle. */
  public GeoSearch<V> box(double widthMetres, double heightMetres) {
    return and("BYBOX", widthMetres, heightMetres, "m");
  }

  /** Puts the farthest first. */
  public GeoSearch<V> farthestFirst() {
    return and("DESC");
  }

  /** Keeps the first {@code count} places. */
  public GeoSearch<V> limit(int count) {
    return and("COUNT", count);
  }

  /** Stops at any {@code count} places, which is quicker than finding the nearest. */
  public GeoSearch<V> any(int count) {
    return and("COUNT", count, "ANY");
  }

  private GeoSearch<V> and(Object... more) {
    return new GeoSearch<>(member, words.and(more));
  }

  void addTo(Command command, Codec<V> codec) {
    if (member != null) {
      command.arg("FROMMEMBER").arg(codec.encode(member));
    }
    command.words(words.list());
  }
}
