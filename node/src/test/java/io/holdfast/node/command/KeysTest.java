package io.holdfast.node.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.Arena;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class KeysTest {
  @ParameterizedTest
  @CsvSource({
    "xread STREAMS a 0, a",
    "xread count 1 streams streams b 0 0, streams b",
    "xread streams a b 0, a",
    "xread streams a, ''",
    "xread count 1, ''"
  })
  void keysMayFollowAKeyword(String request, String expected) {
    Keys keys = Keys.NONE.andHalfAfter("streams", 1);
    try (Arena arena = Arena.ofConfined()) {
      Args args = new Args();
      for (String word : request.split(" ", -1)) {
        args.add(arena.allocate(64).copyFrom(arena.allocateFrom(word)).address(), word.length());
      }
      String found =
          IntStream.iterate(keys.next(args, 0), i -> i != 0, i -> keys.next(args, i))
              .mapToObj(args::text)
              .collect(Collectors.joining(" "));
      assertThat(found).isEqualTo(expected);
    }
  }
}
