package io.holdfast.node.client;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

/** HyperLogLogs. */
interface HyperLogLogChecks extends Checks {
  @Test
  default void hyperLogLogs() {
    var c = client();
    assertThat(c.pfadd("p", "a", "b")).isTrue();
    c.pfmerge("q", "p");
    assertThat(c.pfcount("q")).isEqualTo(2);
  }
}
