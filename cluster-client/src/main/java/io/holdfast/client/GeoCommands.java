// Generated from AsyncGeoCommands.java by BlockingFormsTest. Do not edit.
package io.holdfast.client;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Commands on places, which are kept in sorted sets.
 *
 * @param <V> the type of the values
 */
public interface GeoCommands<V> extends Runner<V> {
  /** Adds a place or moves it, and returns whether it is new. */
  default boolean geoadd(String key, double longitude, double latitude, V member) {
    return new Immediate<>(this).geoadd(key, longitude, latitude, member).join();
  }

  /**
   * Adds or moves each place for which the conditions hold, and returns how many were added or
   * moved.
   */
  default long geoadd(String key, Map<V, GeoPoint> places, Condition... conditions) {
    return new Immediate<>(this).geoadd(key, places, conditions).join();
  }

  /** Returns the distance between two places in metres, or null if either is missing. */
  default @Nullable Double geodist(String key, V from, V to) {
    return new Immediate<>(this).geodist(key, from, to).join();
  }

  /**
   * Returns up to {@code limit} places near a point, nearest first, each scored by its distance in
   * metres.
   */
  default List<Scored<V>> geosearch(
      String key, double longitude, double latitude, double metres, int limit) {
    return new Immediate<>(this).geosearch(key, longitude, latitude, metres, limit).join();
  }

  /** Returns the places in an area. */
  default List<GeoMatch<V>> geosearch(String key, GeoSearch<V> search) {
    return new Immediate<>(this).geosearch(key, search).join();
  }

  /** Returns where places are, with null for each that is missing. */
  @SuppressWarnings("unchecked")
  default List<@Nullable GeoPoint> geopos(String key, V... members) {
    return new Immediate<>(this).geopos(key, members).join();
  }

  /** Returns the geohashes of places, with null for each that is missing. */
  @SuppressWarnings("unchecked")
  default List<@Nullable String> geohash(String key, V... members) {
    return new Immediate<>(this).geohash(key, members).join();
  }

  /**
   * Stores the places in an area, and returns how many there are. With {@code asDistances} their
   * scores are metres from its centre instead of positions.
   */
  default long geosearchstore(
      String destination, String key, GeoSearch<V> search, boolean asDistances) {
    return new Immediate<>(this).geosearchstore(destination, key, search, asDistances).join();
  }
}
