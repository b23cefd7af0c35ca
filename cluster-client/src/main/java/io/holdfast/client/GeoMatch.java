package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.util.List;

/**
 * A place that a search found.
 *
 * @param <V> the type of the member
 * @param member the member
 * @param metres its distance from the centre of the search
 * @param point where it is
 */
public record GeoMatch<V>(V member, double metres, GeoPoint point) {
  static <V> GeoMatch<V> of(Resp match, Codec<V> codec) {
    List<Resp> items = match.asList();
    return new GeoMatch<>(
        codec.decode(items.get(0).asBytes()), items.get(1).asDouble(), GeoPoint.of(items.get(2)));
  }
}
