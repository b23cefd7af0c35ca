package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * How long a key or field has to live.
 *
 * @param exists whether it exists
 * @param remaining its time to live, or null if it does not exist or never expires
 */
public record Ttl(boolean exists, @Nullable Duration remaining) {
  /** It does not exist. */
  public static final Ttl MISSING = new Ttl(false, null);

  /** It exists and never expires. */
  public static final Ttl LASTING = new Ttl(true, null);

  static Ttl of(Resp reply) {
    long millis = reply.asLong();
    if (millis >= 0) {
      return new Ttl(true, Duration.ofMillis(millis));
    }
    return millis == -1 ? LASTING : MISSING;
  }
}
