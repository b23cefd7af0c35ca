package io.holdfast.node.client;

import io.holdfast.client.HoldfastClient;
import java.time.Duration;
import java.time.Instant;

/** Checks of the client's typed methods, in families, that run against any server. */
interface Checks {
  Duration HOUR = Duration.ofHours(1);
  Duration DAY = Duration.ofDays(1);
  Duration BRIEFLY = Duration.ofMillis(10);

  /** Returns a client of an empty server. */
  HoldfastClient<String> client();

  /** Returns a whole second, an hour from now. */
  default Instant later() {
    return Instant.ofEpochSecond(Instant.now().getEpochSecond()).plus(HOUR);
  }
}
