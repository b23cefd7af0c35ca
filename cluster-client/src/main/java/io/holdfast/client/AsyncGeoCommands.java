package io.holdfast.client;

import static io.holdfast.client.Command.read;
import static io.holdfast.client.Command.write;
import static io.holdfast.client.Replies.listOf;
import static io.holdfast.client.Replies.scored;

import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Commands on places, which are kept in sorted sets.
 *
 * @param <V> the type of the values
 */
public interface AsyncGeoCommands<V> extends AsyncRunner<V> {
  /** Adds a place or moves it, and returns whether it is new. */
  default CompletableFuture<Boolean> geoadd(
      String key, double longitude, double latitude, V member) {
    return run(
        write("GEOADD").key(key).arg(longitude).arg(latitude).arg(codec().encode(member)),
        Replies::flag);
  }

  /**
   * Adds or moves each place for which the conditions hold, and returns how many were added or
   * moved.
   */
  default CompletableFuture<Long> geoadd(
      String key, Map<V, GeoPoint> places, Condition... conditions) {
    return run(
        write("GEOADD")
            .key(key)
            .when(conditions)
            .arg("CH")
            .with(
                command ->
                    places.forEach(
                        (member, point) -> command.with(point::addTo).arg(codec().encode(member)))),
        Resp::asLong);
  }

  /** Returns the distance between two places in metres, or null if either is missing. */
  default CompletableFuture<@Nullable Double> geodist(String key, V from, V to) {
    return run(
        read("GEODIST").key(key).values(codec(), List.of(from, to)), Replies::optionalDouble);
  }

  /**
   * Returns up to {@code limit} places near a point, nearest first, each scored by its distance in
   * metres.
   */
  default CompletableFuture<List<Scored<V>>> geosearch(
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

  /** Returns the places in an area. */
  default CompletableFuture<List<GeoMatch<V>>> geosearch(String key, GeoSearch<V> search) {
    return run(
        read("GEOSEARCH")
            .key(key)
            .with(command -> search.addTo(command, codec()))
            .arg("WITHDIST")
            .arg("WITHCOORD"),
        listOf(match -> GeoMatch.of(match, codec())));
  }

  /** Returns where places are, with null for each that is missing. */
  @SuppressWarnings("unchecked") // The array is only read.
  default CompletableFuture<List<@Nullable GeoPoint>> geopos(String key, V... members) {
    return this.<List<@Nullable GeoPoint>>run(
        read("GEOPOS").key(key).values(codec(), List.of(members)),
        Replies.<@Nullable GeoPoint>listOf(point -> point.isNil() ? null : GeoPoint.of(point)));
  }

  /** Returns the geohashes of places, with null for each that is missing. */
  @SuppressWarnings("unchecked") // The array is only read.
  default CompletableFuture<List<@Nullable String>> geohash(String key, V... members) {
    return this.<List<@Nullable String>>run(
        read("GEOHASH").key(key).values(codec(), List.of(members)),
        Replies.optionalValues(Codec.STRING));
  }

  /**
   * Stores the places in an area, and returns how many there are. With {@code asDistances} their
   * scores are metres from its centre instead of positions.
   */
  default CompletableFuture<Long> geosearchstore(
      String destination, String key, GeoSearch<V> search, boolean asDistances) {
    return run(
        write("GEOSEARCHSTORE")
            .key(destination)
            .key(key)
            .with(command -> search.addTo(command, codec()))
            .argIf(asDistances, "STOREDIST"),
        Resp::asLong);
  }
}
