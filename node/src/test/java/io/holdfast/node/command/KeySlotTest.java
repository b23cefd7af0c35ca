package io.holdfast.node.command;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.memory.Buffer;
import io.holdfast.protocol.Slots;
import java.util.Random;
import org.junit.jupiter.api.Test;

class KeySlotTest {
  @Test
  void agreesWithTheClientsForKeysOfAnyLengthWithAndWithoutTags() {
    Random random = new Random(1);
    try (Buffer copy = new Buffer()) {
      for (int round = 0; round < 20_000; round++) {
        byte[] key = new byte[random.nextInt(40)];
        random.nextBytes(key);
        for (int braces = random.nextInt(4); braces > 0 && key.length > 0; braces--) {
          key[random.nextInt(key.length)] = (byte) (random.nextBoolean() ? '{' : '}');
        }
        copy.truncate(0);
        copy.append(key);
        assertThat(KeySlot.of(copy.address(), key.length)).isEqualTo(Slots.of(key));
      }
    }
  }
}
