package io.holdfast.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.Random;
import org.junit.jupiter.api.Test;

class KeysTest {
  @Test
  void anyBytesComeBackAsTheyWere() {
    Random random = new Random(1);
    for (int i = 0; i < 50_000; i++) {
      byte[] bytes = new byte[random.nextInt(12)];
      random.nextBytes(bytes);
      assertThat(Keys.bytes(Keys.of(bytes))).isEqualTo(bytes);
    }
  }

  @Test
  void textIsItsOwnKey() {
    String text = "é" + Character.toString(0x1F4A9) + Character.toString(0xFFFD);
    assertThat(Keys.bytes(text)).isEqualTo(text.getBytes(UTF_8));
    assertThat(Keys.of(text.getBytes(UTF_8))).isEqualTo(text);
  }
}
