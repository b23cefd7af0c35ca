package io.holdfast.node.rdb;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.fuzz.Subject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Seeded damage to what real servers wrote. {@link RdbTarget} does the checks. */
class MutationTest {
  private static final byte[] EDGES = Samples.hex("00 01 3f 40 7f 80 81 c0 c3 f0 f4 fe ff");

  private final Random random = new Random(1);

  @ParameterizedTest
  @ValueSource(strings = {"redis-6.2", "redis-8.8", "valkey-9.1"})
  void files(String server) throws IOException {
    byte[] file = Samples.fixture(server);
    Arrays.fill(file, file.length - Long.BYTES, file.length, (byte) 0);

    mutate(file, 1500, RdbTarget::takesFile);
  }

  @Test
  void payloads() throws IOException {
    List<Path> seeds;
    try (var files = Files.list(Path.of("src/test/resources/fuzz/rdb"))) {
      seeds = files.filter(file -> file.toString().endsWith(".dump")).sorted().toList();
    }
    assertThat(seeds).isNotEmpty();
    for (Path seed : seeds) {
      mutate(Files.readAllBytes(seed), 700, RdbTarget::takesPayload);
    }
  }

  @AfterAll
  static void stop() throws IOException {
    Subject.get().close();
  }

  private void mutate(byte[] seed, int rounds, Predicate<byte[]> takes) {
    assertThat(takes.test(seed)).isTrue();
    int taken = 0;
    for (int round = 0; round < rounds; round++) {
      byte[] data = seed.clone();
      for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
        int at = random.nextInt(data.length);
        int other = random.nextInt(data.length);
        switch (random.nextInt(4)) {
          case 0 -> data[at] ^= (byte) (1 << random.nextInt(8));
          case 1 -> data[at] = EDGES[random.nextInt(EDGES.length)];
          case 2 -> data[at] = (byte) random.nextInt(32);
          default ->
              System.arraycopy(
                  data, other, data, at, Math.min(8, data.length - Math.max(at, other)));
        }
      }
      taken += takes.test(data) ? 1 : 0;
    }
    assertThat(taken).as("mutants taken").isBetween(1, rounds - 1);
  }
}
