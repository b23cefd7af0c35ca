package io.holdfast.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;

class BindingTest {
  @Test
  void loopbackNeedsNothing() {
    assertThat(Binding.of("127.0.0.1", null, Credentials.NONE, true).announced(7))
        .hasToString("127.0.0.1:7");
  }

  @Test
  void anyOtherAddressNeedsThePasswordAndInAClusterTheSecretAndAName() {
    Credentials password = new Credentials("p", "");
    Credentials both = new Credentials("p", "s");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Binding.of("0.0.0.0", null, Credentials.NONE, false))
        .withMessageEndingWith("set HOLDFAST_PASSWORD");
    assertThat(Binding.of("0.0.0.0", null, password, false).bind().isAnyLocalAddress()).isTrue();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Binding.of("0.0.0.0", "a", password, true))
        .withMessageEndingWith("set HOLDFAST_CLUSTER_SECRET");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Binding.of("0.0.0.0", null, both, true))
        .withMessageContaining("--announce");
    assertThat(Binding.of("0.0.0.0", "Cache-1", both, true).announced(7)).hasToString("cache-1:7");
  }
}
