package io.holdfast.node.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.holdfast.node.memory.Buffer;
import java.math.BigDecimal;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DoublesTest {
  @AutoClose private final Buffer buffer = new Buffer();

  @ParameterizedTest
  @CsvSource({
    "4.6e18, 4600000000000000000",
    "4.7e18, 4.7e+18",
    "1e23, 99999999999999990000000",
    "123456789012345678901234, 123456789012345690000000",
    "1e-6, 0.000001",
    "1e-7, 1e-7",
    "0.00001234, 1.234e-5",
    "0.00012345678901234567, 1.2345678901234567e-4",
    "1234567890123456.5, 1234567890123456.5",
    "5e-324, 5e-324",
    "-0, -0",
    ".5, 0.5",
    "5., 5",
    "0x1.8, 1.5",
    "-inf, -inf",
    "+Infinity, inf"
  })
  void spellsAsRedisDoes(String given, String written) {
    assertThat(write(parse(given))).isEqualTo(written);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ".", "-", " 1", "1 ", "1e", "1d", "nan", "1e400", "1e-400", "1.2.3"})
  void refusesWhatRedisRefuses(String text) {
    assertThat(parse(text)).isNaN();
  }

  @ParameterizedTest
  @CsvSource({"'', 0", "' 2', 2", "1e400, Infinity", "' ', NaN"})
  void readsTheEndsOfRangesLoosely(String text, double value) {
    load(text);
    assertEquals(value, Doubles.parseLoosely(buffer.address(), text.length()));
  }

  @Test
  void whatIsWrittenReadsBackTheSame() {
    Random random = new Random(1);
    for (int i = 0; i < 30_000; i++) {
      double value = Double.longBitsToDouble(random.nextLong());
      assertEquals(value, parse(write(value)));
    }
  }

  @Test
  void decimalsAreRoundedCorrectly() {
    Random random = new Random(2);
    for (int i = 0; i < 100_000; i++) {
      long digits = random.nextLong() >> random.nextInt(16);
      String text = BigDecimal.valueOf(digits, random.nextInt(30)).toPlainString();
      assertEquals(Double.parseDouble(text), parse(text), text);
      String scaled = "%se%+d".formatted(text, random.nextInt(-9, 10));
      assertEquals(Double.parseDouble(scaled), parse(scaled), scaled);
    }
  }

  private void load(String text) {
    buffer.reset();
    buffer.append(text.getBytes(ISO_8859_1));
  }

  private double parse(String text) {
    load(text);
    return Doubles.parse(buffer.address(), text.length());
  }

  private String write(double value) {
    buffer.reset();
    buffer.endAt(Doubles.write(buffer.ensure(Doubles.LONGEST), value));
    return new String(buffer.toBytes(), ISO_8859_1);
  }
}
