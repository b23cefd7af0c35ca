package io.holdfast.node.value.zset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.holdfast.node.memory.Hash;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.OneKey;
import io.holdfast.node.value.hash.Dictionary;
import io.holdfast.node.value.zset.Combiner.Source;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CombinerTest {
  private static final double[] WEIGHTS = {1, 1, 1, 0, -1, 0.1, 3e300, Double.NEGATIVE_INFINITY};

  private record Input(Source source, Map<String, Double> scores) {}

  @AutoClose private final OneKey key = new OneKey();
  private final Combiner combiner = new Combiner();
  private final List<Input> inputs = new ArrayList<>();
  private int breaths;
  private final Pace pace = new Pace(key.keyspace(), () -> breaths++);

  @ParameterizedTest
  @CsvSource({"5, 150", "150, 60", "1500, 12", "25000, 1"})
  void eachOperationMatchesItsModel(int members, int rounds) {
    Random random = new Random(members);
    for (int round = 0; round < rounds; round++) {
      inputs.clear();
      for (int i = rounds == 1 ? 3 : random.nextInt(1, 5); i > 0; i--) {
        addInput(random, members, random.nextInt(2 * members));
      }
      Aggregate aggregate = Aggregate.values()[random.nextInt(3)];
      check(combiner.union(sources(), aggregate, key.entry(), pace), combine(aggregate, false));
      Map<String, Double> common = combine(aggregate, true);
      check(combiner.intersection(sources(), aggregate, key.entry(), pace), common);
      assertEquals(Math.min(99, common.size()), combiner.intersectionSize(sources(), 99, pace));
      checkDifference();
    }
  }

  @Test
  void manySmallSetsAreTakenFromALargeOneWithoutAskingEach() {
    Random random = new Random(1);
    addInput(random, 20_000, 20_000);
    for (int i = 0; i < 300; i++) {
      addInput(random, 20_000, 3);
    }
    checkDifference();
    assertThat(breaths).isLessThan(10);
  }

  @Test
  void aLongJobBreathesAndASmallResultKeepsNoLargeTable() {
    Random random = new Random(2);
    addInput(random, 1_000_000, 20_000);
    addInput(random, 1_000_000, 20_000);
    check(
        combiner.intersection(sources(), Aggregate.SUM, key.entry(), pace),
        combine(Aggregate.SUM, true));
    assertThat(breaths).isPositive();
    assertThat(key.entry().bytes()).isLessThan(40_000);
  }

  @Test
  void membersThatEachExtendTheLastDoNotDeepenTheSort() {
    Entry entry = key.open("ladder");
    SortedSetValue set = new SortedSetValue().at(entry);
    Map<String, Double> zeroed = new HashMap<>();
    for (int i = 0; i < 1500; i++) {
      String member = "a".repeat(8 * i);
      long address = key.address(member);
      set.add(address, member.length(), Hash.of(address, member.length()), -i);
      zeroed.put(member, 0.0);
    }
    List<Source> sources = List.of(combiner.source(entry).weighted(0));
    check(combiner.union(sources, Aggregate.SUM, key.entry(), pace), zeroed);
  }

  private void checkDifference() {
    Map<String, Double> rest = new HashMap<>(inputs.getFirst().scores());
    inputs.stream().skip(1).forEach(other -> rest.keySet().removeAll(other.scores().keySet()));
    List<Source> unweighted = sources().stream().map(source -> source.weighted(1)).toList();
    check(combiner.difference(unweighted, key.entry(), pace), rest);
  }

  private void check(Draft result, Map<String, Double> expected) {
    List<Scored> rows = Scored.inOrder(expected);
    assertEquals(rows, Scored.in(result));
    if (!rows.isEmpty()) {
      result.store();
      assertEquals(rows, Scored.in(new SortedSetValue().at(key.entry())));
      TreeAudit.check(key.entry());
    }
  }

  private void addInput(Random random, int members, int draws) {
    Entry entry = key.open("input" + inputs.size());
    entry.delete();
    boolean plain = random.nextInt(4) == 0;
    Map<String, Double> scores = new HashMap<>();
    for (int i = 0; i < draws; i++) {
      scores.put(Scored.member(random.nextInt(members)), plain ? 1 : Scored.anyScore(random) + 0.0);
    }
    Dictionary set = new Dictionary(Type.SET).at(entry);
    SortedSetValue sorted = new SortedSetValue().at(entry);
    scores.forEach(
        (member, score) -> {
          long address = key.address(member);
          if (plain) {
            set.add(address, member.length());
          } else {
            sorted.add(address, member.length(), Hash.of(address, member.length()), score);
          }
        });
    double weight = WEIGHTS[random.nextInt(WEIGHTS.length)];
    inputs.add(new Input(combiner.source(entry).weighted(weight), scores));
  }

  private List<Source> sources() {
    return inputs.stream().map(Input::source).toList();
  }

  /** Redis's rules: smallest input first, and an intersection alone lets a later NaN through. */
  private Map<String, Double> combine(Aggregate aggregate, boolean intersect) {
    Map<String, Double> result = new HashMap<>();
    for (Input input :
        inputs.stream().sorted(Comparator.comparingInt(i -> i.scores.size())).toList()) {
      input.scores.forEach(
          (member, score) -> {
            double weighted = score * input.source.weight();
            double cleaned = Aggregate.orZero(weighted);
            result.merge(
                member, cleaned, (old, _) -> aggregate.apply(old, intersect ? weighted : cleaned));
          });
    }
    if (intersect) {
      inputs.forEach(input -> result.keySet().retainAll(input.scores.keySet()));
    }
    return result;
  }
}
