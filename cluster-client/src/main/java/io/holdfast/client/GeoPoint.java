package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;

/**
 * A point on Earth.
 *
 * @param longitude degrees east
 * @param latitude degrees north
 */
public record GeoPoint(double longitude, double latitude) {
  static GeoPoint of(Resp pair) {
    return new GeoPoint(pair.asList().get(0).asDouble(), pair.asList().get(1).asDouble());
  }

  void addTo(Command command) {
    command.arg(longitude).arg(latitude);
  }
}
