package io.holdfast.ops.config;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import picocli.CommandLine.TypeConversionException;

class ValuesTest {
  @ParameterizedTest
  @CsvSource({
    "4096, 4096",
    "1k, 1000",
    "1KB, 1024",
    "512mb, 536870912",
    "512 MiB, 536870912",
    "1G, 1000000000",
    "1Gi, 1073741824",
    "1.5gb, 1610612736",
    ".5gb, 536870912",
    "2tb, 2199023255552"
  })
  void sizes(String text, long bytes) {
    assertThat(Values.parse(Size.class, text)).isEqualTo(new Size(bytes));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"", "gb", "-1gb", "1,5gb", "1,024mb", "1e9", "50%", "1 gig", "99999999tb"})
  void notSizes(String text) {
    assertThatThrownBy(() -> Values.parse(Size.class, text))
        .isInstanceOf(TypeConversionException.class);
  }

  @ParameterizedTest
  @CsvSource({
    "500ms, 500",
    "1s, 1000",
    "1.5 S, 1500",
    "2 seconds, 2000",
    "5m, 300000",
    "1h, 3600000"
  })
  void times(String text, long millis) {
    assertThat(Values.parse(Duration.class, text)).isEqualTo(Duration.ofMillis(millis));
  }

  @ParameterizedTest
  @ValueSource(strings = {"a", "a:0", "a:1,a:1", ",", "a:1;b:2"})
  void notAddresses(String text) {
    assertThatThrownBy(() -> Values.parse(Addresses.class, text))
        .isInstanceOf(TypeConversionException.class);
  }
}
