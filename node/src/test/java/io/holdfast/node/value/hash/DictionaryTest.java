package io.holdfast.node.value.hash;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.store.Type;
import io.holdfast.node.value.OneKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class DictionaryTest {
  private final OneKey key = new OneKey();
  private final Map<String, String> model = new HashMap<>();
  private Type type = Type.SET;
  private Dictionary view = new Dictionary(type);

  @AfterEach
  void close() {
    key.close();
  }

  @ParameterizedTest
  @CsvSource({
    "1, HASH, 6, 400",
    "2, HASH, 200, 12",
    "3, HASH, 30, 6000",
    "4, HASH, 9000, 300",
    "5, SET, 6, 0",
    "6, SET, 200, 0",
    "7, SET, 9000, 0"
  })
  void followsAHashMap(long seed, Type tested, int members, int longestValue) {
    type = tested;
    view = new Dictionary(tested);
    Random random = new Random(seed);
    for (int step = 0; step < 30_000; step++) {
      int number = random.nextInt(members);
      String member =
          number == 0 ? "" : Integer.toString(number).repeat(number % 50 == 5 ? 300 : 1);
      if (random.nextInt(10) < (step / 7500 % 2 == 0 ? 8 : 2)) {
        put(member, ("" + step % 10).repeat(random.nextInt(longestValue + 1)));
      } else if (model.isEmpty() || random.nextBoolean()) {
        assertThat(dictionary().remove(key.address(member), member.length()))
            .isEqualTo(model.remove(member) != null);
      } else {
        dictionary().pickRandom();
        assertThat(model.remove(member())).isEqualTo(value());
        view.removeFound();
      }
      assertThat(view.size()).isEqualTo(model.size());
      if (step % (members / 5 + 7) == 0) {
        audit(random);
      }
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {20, 400})
  void samplesEveryMemberAboutEqually(int size) {
    fill(0, size);
    Map<String, Integer> picks = new HashMap<>();
    for (int i = 0; i < size * 100; i++) {
      dictionary().sample(4, () -> picks.merge(member(), 1, Integer::sum));
    }
    // 400 each on average, and these bounds are more than seven deviations away.
    assertThat(picks.values()).hasSize(size).allMatch(count -> count > 250 && count < 560);
  }

  @Test
  void aScanMeetsEveryMemberThatStaysWhileOthersComeAndGo() {
    fill(0, 1000);
    Set<String> stayers = new HashSet<>(model.keySet());
    long cursor = 0;
    int round = 0;
    do {
      cursor = dictionary().scan(cursor, 100, () -> stayers.remove(member()));
      if (round++ % 2 == 0) {
        fill(1000, 6000);
      } else {
        for (int i = 1000; i < 6000; i++) {
          dictionary().remove(key.address("" + i), 4);
          model.remove("" + i);
        }
      }
    } while (cursor != 0);
    assertThat(stayers).isEmpty();
  }

  @Test
  void keepsItsExpiryAsItChangesForm() {
    fill(0, 128);
    assertThat(key.entry().isPacked()).isTrue();
    key.entry().setExpiry(12345);
    fill(128, 129);
    assertThat(key.entry().isPacked()).isFalse();
    assertThat(key.entry().expiry()).isEqualTo(12345);
  }

  private void fill(int from, int to) {
    for (int i = from; i < to; i++) {
      put("" + i, "");
    }
  }

  private void put(String member, String value) {
    long both = key.address(member + value);
    assertThat(dictionary().put(both, member.length(), both + member.length(), value.length()))
        .isEqualTo(model.put(member, value) == null);
  }

  private void audit(Random random) {
    assertThat(key.entry().exists()).isEqualTo(!model.isEmpty());
    List<String> words = new ArrayList<>();
    Map<String, String> listed = new HashMap<>();
    for (dictionary().rewind(); view.next(); ) {
      assertThat(listed.put(member(), value())).isNull();
      words.addAll(type == Type.HASH ? List.of(member(), value()) : List.of(member()));
    }
    assertThat(listed).isEqualTo(model);
    assertThat(key.walk(1 + random.nextInt(200))).isEqualTo(words);

    int count = random.nextInt(model.size() + 1);
    Set<String> sample = new HashSet<>();
    dictionary().sample(count, () -> assertThat(sample.add(member())).isTrue());
    assertThat(sample).hasSize(count).allMatch(model::containsKey);
  }

  private Dictionary dictionary() {
    return view.at(key.entry());
  }

  private String member() {
    return OneKey.text(view.member(), view.memberLength());
  }

  private String value() {
    return type == Type.HASH ? OneKey.text(view.value(), view.valueLength()) : "";
  }
}
