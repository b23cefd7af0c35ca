package io.holdfast.chaos.history;

import static io.holdfast.chaos.history.Operation.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.history.Operation.Kind;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** A history is written as operations of four words: kind, value, start and end. */
class LinearizabilityTest {
  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          one after another         | GET - 0 1, INCR 1 2 3, SET 7 4 5, DEL 1 6 7, DEL 0 8 9
          a read during a write     | SET 1 0 9, GET - 1 2, GET 1 3 4
          writes in either order    | SET 1 0 5, SET 2 1 6, GET 1 7 8
          replies out of order      | INCR 2 0 3, INCR 1 1 4
          touching is overlapping   | SET 1 0 1, GET - 1 2
          unknown, never applied    | SET 1 0 1, SET 2 2 -, GET 1 3 4
          unknown, applied much later | SET 2 0 -, SET 1 1 2, GET 1 3 4, GET 2 5 6
          unknowns, applied in turn | INCR - 0 -, SET 5 1 -, INCR - 2 -, GET 7 3 4
          an unknown delete         | SET 1 0 1, DEL - 2 -, INCR 1 3 4
          """)
  void accepts(String name, String history) {
    assertThat(Linearizability.violation(parse(history))).isEmpty();
  }

  @ParameterizedTest(name = "{0}")
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          a lost write              | SET 1 0 1, GET - 2 3
          a stale read              | SET 1 0 1, SET 2 2 3, GET 1 4 5
          a value from nowhere      | SET 1 0 1, GET 2 2 3
          a read of the future      | SET 1 2 3, GET 1 0 1
          a read that goes back     | SET 1 0 9, GET 1 1 2, GET - 3 4
          two masters count alike   | INCR 1 0 3, INCR 1 1 4
          an increment applied twice | INCR 1 0 1, INCR 3 2 3
          a deleted key comes back  | SET 1 0 1, DEL 1 2 3, GET 1 4 5
          one key deleted twice     | SET 1 0 1, DEL 1 2 5, DEL 1 3 6
          unknown, shown, then undone | SET 1 0 1, SET 2 2 -, GET 2 3 4, GET 1 5 6
          unknown, applied twice    | INCR - 0 -, GET 1 1 2, GET 2 3 4
          unknown, before it was sent | SET 1 2 -, GET 1 0 1
          """)
  void blamesTheLastOperationOf(String name, String history) {
    List<Operation> operations = parse(history);
    assertThat(Linearizability.violation(operations)).contains(operations.getLast());
  }

  @Test
  void agreesWithTryingEveryOrder() {
    Random random = new Random(1);
    int rounds = 5000;
    int bad = 0;
    for (int round = 0; round < rounds; round++) {
      List<Operation> history = simulate(random, 7, 3, 4);
      int victim = random.nextInt(history.size());
      Operation old = history.get(victim);
      history.set(victim, new Operation(old.kind(), random.nextLong(3), old.start(), old.end()));

      boolean good = hasOrder(history, null);
      assertThat(Linearizability.violation(history).isEmpty()).as("%s", history).isEqualTo(good);
      bad += good ? 0 : 1;
    }
    assertThat(bad).isBetween(rounds / 5, rounds * 4 / 5);
  }

  @Test
  @Timeout(120)
  void dozensOfUnknownOutcomesNeitherSlowItNorHideAStaleRead() {
    List<Operation> history = simulate(new Random(2), 2000, 1L << 40, 60);
    assertThat(history).filteredOn(operation -> !operation.answered()).hasSizeGreaterThan(24);
    assertThat(Linearizability.violation(history)).isEmpty();

    Operation early =
        history.stream()
            .filter(o -> o.kind() == Kind.SET && o.answered())
            .findFirst()
            .orElseThrow();
    Operation stale = new Operation(Kind.GET, early.value(), 1_000_000, 1_000_001);
    history.add(stale);
    assertThat(Linearizability.violation(history)).contains(stale);
  }

  /**
   * A correct key, with overlapping operations of which one in {@code unknownOdds} gets no reply.
   */
  private static List<Operation> simulate(Random random, int count, long values, int unknownOdds) {
    List<Operation> history = new ArrayList<>();
    Long held = null;
    for (long now = 0; history.size() < count; now += 10) {
      Kind kind = Kind.values()[random.nextInt(4)];
      Long value =
          switch (kind) {
            case SET -> Long.valueOf(random.nextLong(values));
            case GET -> held;
            case INCR -> Long.valueOf(held == null ? 1 : held + 1);
            case DEL -> Long.valueOf(held == null ? 0 : 1);
          };
      long start = now - random.nextInt(20);
      Operation operation =
          random.nextInt(unknownOdds) == 0
              ? new Operation(kind, kind == Kind.SET ? value : null, start, NEVER)
              : new Operation(kind, value, start, now + random.nextInt(20));
      history.add(operation);
      if (operation.answered() || random.nextBoolean()) {
        held = operation.apply(held);
      }
    }
    return history;
  }

  /** The definition itself, with no pruning. */
  private static boolean hasOrder(List<Operation> left, Long held) {
    if (left.stream().noneMatch(Operation::answered)) {
      return true;
    }
    for (Operation first : left) {
      List<Operation> rest = new ArrayList<>(left);
      rest.remove(first);
      if (rest.stream().allMatch(other -> other.end() >= first.start())
          && first.fits(held)
          && hasOrder(rest, first.apply(held))) {
        return true;
      }
    }
    return false;
  }

  private static List<Operation> parse(String history) {
    return Stream.of(history.split(", "))
        .map(text -> text.split(" "))
        .map(
            words ->
                new Operation(
                    Kind.valueOf(words[0]),
                    words[1].equals("-") ? null : Long.valueOf(words[1]),
                    Long.parseLong(words[2]),
                    words[3].equals("-") ? NEVER : Long.parseLong(words[3])))
        .toList();
  }
}
