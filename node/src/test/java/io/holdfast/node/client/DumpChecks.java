package io.holdfast.node.client;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.Expiry;
import io.holdfast.client.Ttl;
import java.time.Instant;
import org.junit.jupiter.api.Test;

/** DUMP and RESTORE. */
interface DumpChecks extends Checks {
  @Test
  default void dumps() {
    var c = client();
    assertThat(c.dump("k")).isNull();
    c.set("k", "v");
    byte[] dump = c.dump("k");
    Instant later = later();
    c.restore("copy", dump, Expiry.NEVER, false);
    assertThat(c.pttl("copy")).isEqualTo(Ttl.LASTING);
    c.restore("copy", dump, Expiry.at(later), true);
    assertThat(c.expireTime("copy")).isEqualTo(later);
    assertThat(c.get("copy")).isEqualTo("v");
  }
}
