package io.holdfast.node.disk;

import static org.assertj.core.api.Assertions.assertThatCode;

import io.holdfast.node.fuzz.Subject;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;

/** Gives {@link SegmentTarget} seeded mutants of its inputs. {@code -Dmutants} sets how many. */
class SegmentMutationTest {
  private static final String MEANINGFUL = "||||MPSXFR0123456789-";

  @Test
  void everyMutantIsRecoveredOrRefusedByName() throws IOException {
    List<byte[]> seeds = new ArrayList<>();
    try (var files = Files.list(Path.of("src/test/resources/fuzz/segment"))) {
      for (Path file : files.sorted().toList()) {
        seeds.add(Files.readAllBytes(file));
      }
    }
    Random random = new Random(1);
    for (int left = Integer.getInteger("mutants", 500); left > 0; left--) {
      byte[] mutant = mutate(seeds.get(random.nextInt(seeds.size())), random);
      assertThatCode(() -> SegmentTarget.fuzzerTestOneInput(mutant))
          .as(() -> HexFormat.of().formatHex(mutant))
          .doesNotThrowAnyException();
    }
  }

  @AfterAll
  static void stop() throws IOException {
    Subject.get().close();
  }

  private static byte[] mutate(byte[] seed, Random random) {
    byte[] mutant =
        Arrays.copyOf(seed, random.nextInt(4) > 0 ? seed.length : 1 + random.nextInt(seed.length));
    for (int changes = 1 + random.nextInt(3); changes > 0; changes--) {
      int at = random.nextInt(mutant.length);
      int from = random.nextInt(seed.length);
      switch (random.nextInt(3)) {
        case 0 -> mutant[at] = (byte) random.nextInt();
        case 1 -> mutant[at] = (byte) MEANINGFUL.charAt(random.nextInt(MEANINGFUL.length()));
        default ->
            System.arraycopy(
                seed, from, mutant, at, Math.min(seed.length - from, mutant.length - at));
      }
    }
    return mutant;
  }
}
