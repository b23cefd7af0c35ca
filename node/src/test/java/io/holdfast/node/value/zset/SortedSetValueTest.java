package io.holdfast.node.value.zset;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import io.holdfast.node.memory.Hash;
import io.holdfast.node.value.OneKey;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SortedSetValueTest {
  @AutoClose private final OneKey key = new OneKey();
  private final SortedSetValue set = new SortedSetValue().at(key.entry());
  private final Map<String, Double> scores = new HashMap<>();
  private final List<Scored> order = new ArrayList<>();

  @ParameterizedTest
  @CsvSource({"3, -1", "100, -1", "400, 1", "12000, 2"})
  void matchesItsModelWhileItGrowsAndShrinks(int members, int height) {
    Random random = new Random(members);
    List<String> names = IntStream.range(0, members).mapToObj(Scored::member).toList();
    int tallest = -1;
    for (int removals : new int[] {5, 40, 97, 20, 100}) {
      for (int i = 1; i <= Math.max(3000, 3 * members); i++) {
        String member = names.get(random.nextInt(members));
        if (random.nextInt(100) >= removals) {
          put(member, Scored.anyScore(random));
        } else if (random.nextInt(400) == 0 && !order.isEmpty()) {
          int first = random.nextInt(order.size());
          removeRange(first, 1 + random.nextInt(Math.min(200, order.size() - first)));
        } else {
          remove(member);
        }
        if (i % 1500 == 0) {
          tallest = Math.max(tallest, audit());
          checkCounts(Scored.anyScore(random));
        }
      }
    }
    assertThat(tallest).isEqualTo(height);
  }

  @Test
  void servesAsAQueueFromEitherEnd() {
    for (boolean lowest : new boolean[] {true, false}) {
      for (int i = 0; i < 9000; i++) {
        put("job" + i, lowest ? i : -i);
      }
      while (!order.isEmpty()) {
        removeRange(lowest ? 0 : order.size() - 1, 1);
        if (order.size() % 1000 == 1) {
          audit();
        }
      }
      assertThat(key.entry().exists()).isFalse();
    }
  }

  @ParameterizedTest
  @CsvSource({"50, 0", "50, 1", "5000, 0", "5000, 1"})
  void countsByBytesWheneverMembersAreInThatOrder(int members, int scoreStep) {
    for (int i = 0; i < members; i++) {
      put("m" + (10_000 + 2 * i), i * scoreStep);
    }
    for (int i = 0; i < 2 * members; i += 7) {
      long address = key.address("m" + (10_000 + i));
      assertEquals((i + 1) / 2, set.countBelow(address, 6, false));
      assertEquals(i / 2 + 1, set.countBelow(address, 6, true));
    }
  }

  @Test
  void takesUnderFortyBytesForAProductCode() {
    Random random = new Random(1);
    for (int i = 0; i < 100_000; i++) {
      long address = key.address(Integer.toString(100_000_000 + i));
      set.add(address, 9, Hash.of(address, 9), random.nextDouble());
    }
    assertThat(key.entry().bytes()).isLessThan(100_000 * 40);
    set.removeRange(0, 99_000);
    assertThat(key.entry().bytes()).isLessThan(1000 * 120);
  }

  private boolean find(String member) {
    long address = key.address(member);
    double score = set.find(address, member.length(), Hash.of(address, member.length()));
    assertEquals(scores.getOrDefault(member, Double.NaN), score);
    if (!scores.containsKey(member)) {
      return false;
    }
    int rank = Collections.binarySearch(order, new Scored(member, score), Scored.ORDER);
    assertEquals(rank, set.rankOfFound());
    order.remove(rank);
    scores.remove(member);
    return true;
  }

  private void put(String member, double score) {
    boolean found = find(member);
    long address = key.address(member);
    if (found) {
      set.rescoreFound(address, member.length(), score);
    } else {
      set.add(address, member.length(), Hash.of(address, member.length()), score);
    }
    Scored row = new Scored(member, score + 0.0);
    order.add(~Collections.binarySearch(order, row, Scored.ORDER), row);
    scores.put(member, row.score());
  }

  private void remove(String member) {
    if (find(member)) {
      set.removeFound();
    }
  }

  private void removeRange(int first, int count) {
    set.removeRange(first, count);
    List<Scored> removed = order.subList(first, first + count);
    removed.forEach(row -> scores.remove(row.member()));
    removed.clear();
  }

  private void checkCounts(double score) {
    assertEquals(
        order.stream().filter(r -> r.score() < score).count(), set.countBelow(score, false));
    assertEquals(
        order.stream().filter(r -> r.score() <= score).count(), set.countBelow(score, true));
  }

  private int audit() {
    assertEquals(order, Scored.in(set));
    assertEquals(
        order.stream().flatMap(r -> Stream.of(Double.toString(r.score()), r.member())).toList(),
        key.walk(150));
    return TreeAudit.check(key.entry());
  }
}
