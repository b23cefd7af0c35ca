package io.holdfast.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class GlobTest {
  @ParameterizedTest
  @CsvSource({
    "h?llo, hello, true",
    "h?llo, hllo, false",
    "h*llo, heeello, true",
    "*a*b, xaxbxb, true",
    "*a*b, xaxbx, false",
    "h[ae]llo, hallo, true",
    "h[^e]llo, hello, false",
    "[c-a], b, true",
    "a\\*, a*, true",
    "a\\*, ab, false",
    "[\\]], ], true",
    "[ab, b, true",
    "a**, a, true"
  })
  void matchesAsRedisDoes(String pattern, String text, boolean expected) {
    assertThat(new Glob(pattern).matches(text)).isEqualTo(expected);
  }

  @Test
  void manyStarsDoNotExplode() {
    assertThat(new Glob("a*".repeat(200) + "b").matches("a".repeat(5000))).isFalse();
  }
}
