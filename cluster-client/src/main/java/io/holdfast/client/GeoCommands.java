package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;
import static io.holdfast.client.Replies.scored;

import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Commands on places, which are kept in sorted sets.
 *
 * @param <V> the type of the values
 */
public interface GeoCommands<V> extends Runner<V> {
  /** Adds a place or moves it, and returns whether it is new. */
  default boolean geoadd(String key, double longitude, double latitude, V member) {
    return run(
        write("GEOADD").key(key).arg(longitude).arg(latitude).arg(codec().encode(member)),
        Replies::flag);
  }

  /** Returns the distance between two places in metres, or null if either is missing. */
  default @Nullable Double geodist(String key, V from, V to) {
    return run(
        read("GEODIST").key(key).values(codec(), List.of(from, to)), Replies::optionalDouble);
  }

  /**
   * Returns up to {@code limit} places near a point, nearest first, each scored by its distance in
   * metres.
   */
  default List<Scored<V>> geosearch(
      String key, double longitude, double latitude, double metres, int limit) {
    return run(
        read("GEOSEARCH")
            .key(key)
            .arg("FROMLONLAT")
            .arg(longitude)
            .arg(latitude)
            .arg("BYRADIUS")
            .arg(metres)
            .args(List.of("m", "ASC", "WITHDIST", "COUNT"))
            .arg(limit),
        scored(codec()));
  }
}
