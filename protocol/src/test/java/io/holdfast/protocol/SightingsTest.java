package io.holdfast.protocol;

import static io.holdfast.protocol.Sightings.Kind.OLD_PASSWORD;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class SightingsTest {
  private long now;
  private final Sightings sightings = new Sightings(() -> now);

  @Test
  void aHostIsListedUntilAWhileAfterItsLastConnection() {
    sightings.begin(OLD_PASSWORD, "10.0.0.1");
    sightings.begin(OLD_PASSWORD, "10.0.0.1").end();
    sightings.begin(OLD_PASSWORD, "10.0.0.2").end();
    assertThat(sightings.fields()).containsEntry("old_password_hosts", "10.0.0.1,10.0.0.2");
    now += Sightings.MEMORY.toNanos() + 1;
    assertThat(sightings.fields()).containsEntry("old_password_hosts", "10.0.0.1");
  }

  @Test
  void theListIsBounded() {
    for (int i = 0; i < 200; i++) {
      sightings.begin(OLD_PASSWORD, "10.0.0." + i);
    }
    assertThat(sightings.fields().get("old_password_hosts").split(",", -1))
        .hasSize(Sightings.MOST_HOSTS);
  }
}
