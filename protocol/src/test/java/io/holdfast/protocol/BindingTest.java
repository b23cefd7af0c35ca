package io.holdfast.protocol;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

  @ParameterizedTest
  @CsvSource({"127.0.0.1 -::1, 127.0.0.1", "'127.0.0.1,-::1', 127.0.0.1", "-::1, ::1"})
  void valkeysOptionalAddressesAreUnderstood(String bind, String host) {
    assertThat(Binding.of(bind, null, Credentials.NONE, true).announcedHost()).isEqualTo(host);
  }

  @ParameterizedTest
  @CsvSource({"*", "* -::*", "::*"})
  void aStarIsEveryInterfaceAndSoNeedsAPassword(String bind) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Binding.of(bind, null, Credentials.NONE, false))
        .withMessageContaining("open to other hosts");
  }

  @ParameterizedTest
  @CsvSource({"127.0.0.1 10.0.0.1", "127.0.0.1 -10.0.0.1", "'127.0.0.1,::1'"})
  void severalAddressesAreRefusedWithTheReason(String bind) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Binding.of(bind, null, Credentials.NONE, false))
        .withMessageContaining("listens on one");
  }

  @ParameterizedTest
  @CsvSource({
    "cache, cache:6379, cache:7379",
    "cache:16379, cache:16379, cache:17379",
    "fd00::1, [fd00::1]:6379, [fd00::1]:7379",
    "[fd00::1], [fd00::1]:6379, [fd00::1]:7379",
    "[fd00::1]:379, [fd00::1]:379, [fd00::1]:1379"
  })
  void everyPortIsAnnouncedAsTheMainOneIsMapped(String announce, String main, String other) {
    Binding binding = Binding.of(Binding.DEFAULT_BIND, announce, Credentials.NONE, true);

    assertThat(binding.announced(6379)).hasToString(main);
    assertThat(binding.announced(6379, 7379)).hasToString(other);
  }
}
