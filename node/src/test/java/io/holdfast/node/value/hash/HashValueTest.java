package io.holdfast.node.value.hash;

import static io.holdfast.node.store.Entry.NEVER;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.value.Gathered;
import io.holdfast.node.value.OneKey;
import io.holdfast.node.value.Packed;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class HashValueTest {
  private record Field(String value, long expiry) {}

  private final OneKey key = new OneKey();
  private final HashValue view = new HashValue();

  /** Every stored field, hidden or not. */
  private final Map<String, Field> model = new HashMap<>();

  private long now = 1L << 40;

  @AfterEach
  void close() {
    key.close();
  }

  @ParameterizedTest
  @CsvSource({"1, 3, 10", "2, 12, 600", "3, 140, 12", "4, 300, 400", "5, 5000, 30"})
  void followsAModelWhileTimePasses(long seed, int fields, int longestValue) {
    Random random = new Random(seed);
    for (int step = 0; step < 20_000; step++) {
      now += random.nextInt(2);
      int number = random.nextInt(fields);
      String name = Integer.toString(number).repeat(number % 50 == 2 ? 300 : 1);
      long expiry = random.nextInt(4) == 0 ? NEVER : now + 1 + random.nextInt(2 * fields);
      String value = ("" + step % 10).repeat(random.nextInt(3) * longestValue / 2);
      switch (random.nextInt(10)) {
        case 0, 1, 2 -> put(name, value, expiry);
        case 3 -> put(name, value, HashValue.KEEP);
        case 4, 5, 6, 7 -> setExpiry(name, expiry);
        case 8 -> {
          assertThat(hash().remove(key.address(name), name.length())).isEqualTo(isLive(name));
          model.remove(name);
        }
        default -> {
          if (step / 2500 % 2 == 0) {
            removeSomeDue();
          }
        }
      }
      if (step % (fields / 10 + 1) == 0) {
        audit();
      }
    }
    now += 2L * fields + 1;
    while (removeSomeDue()) {
      audit();
    }
    assertThat(model.values()).allMatch(field -> field.expiry == NEVER);
  }

  @Test
  void drawsEachOfAFewFieldsAmongManyThatAreDue() {
    for (int i = 0; i < 5000; i++) {
      put("f" + i, "v", i < 3 ? NEVER : now + 1);
    }
    now += 2;
    Set<String> drawn = new HashSet<>();
    hash();
    for (int i = 0; i < 200; i++) {
      view.pickRandom();
      drawn.add(name());
    }
    assertThat(drawn).containsExactlyInAnyOrder("f0", "f1", "f2");
  }

  @Test
  void aPackedHashGivesBackWhatItsExpiriesTook() {
    put("a", "1", NEVER);
    put("b", "2", NEVER);
    long plain = key.entry().bytes();
    setExpiry("a", Long.MAX_VALUE);
    audit();
    assertThat(key.entry().bytes()).isGreaterThan(plain);
    setExpiry("a", NEVER);
    assertThat(key.entry().bytes()).isEqualTo(plain);
  }

  private HashValue hash() {
    key.keyspace().assume(Keyspace.Role.REPLICA, now, false);
    return view.at(key.entry());
  }

  private boolean isLive(String name) {
    Field field = model.get(name);
    return field != null && (field.expiry == NEVER || field.expiry >= now);
  }

  private void put(String name, String value, long expiry) {
    boolean live = isLive(name);
    long at = key.address(name + value);
    assertThat(hash().put(at, name.length(), at + name.length(), value.length(), expiry))
        .isEqualTo(!live);
    long kept = live ? model.get(name).expiry : NEVER;
    model.put(name, new Field(value, expiry == HashValue.KEEP ? kept : expiry));
  }

  private void setExpiry(String name, long expiry) {
    assertThat(hash().find(key.address(name), name.length())).isEqualTo(isLive(name));
    if (isLive(name)) {
      view.setExpiry(expiry);
      model.put(name, new Field(model.get(name).value, expiry));
    }
  }

  /** Returns false if the store would not ask. */
  private boolean removeSomeDue() {
    Entry entry = key.entry();
    if (!entry.exists() || entry.elementExpiry() == NEVER || entry.elementExpiry() >= now) {
      return false;
    }
    try (Gathered names = new Gathered()) {
      hash().removeDue(names);
      for (long at = names.begin(); at < names.end(); at = Packed.next(at)) {
        String name = OneKey.text(Packed.bytes(at), Packed.length(at));
        assertThat(isLive(name)).isFalse();
        assertThat(model.remove(name)).isNotNull();
      }
    }
    return true;
  }

  private void audit() {
    Map<String, Field> live = new HashMap<>(model);
    live.keySet().removeIf(name -> !isLive(name));
    assertThat(hash().size()).isEqualTo(live.size());
    assertThat(fields(view).equals(live)).isTrue();
    assertThat(fields(view.asStored(key.entry())).equals(model)).isTrue();
    assertThat(key.entry().exists()).isEqualTo(!model.isEmpty());
    long soonest =
        model.values().stream().mapToLong(Field::expiry).filter(at -> at > 0).min().orElse(NEVER);
    if (!model.isEmpty()) {
      assertThat(key.entry().elementExpiry()).isBetween(Math.min(1, soonest), soonest);
    }
  }

  private Map<String, Field> fields(HashValue hash) {
    Map<String, Field> fields = new HashMap<>();
    Runnable add =
        () ->
            fields.put(
                name(), new Field(OneKey.text(hash.value(), hash.valueLength()), hash.expiry()));
    long cursor = 0;
    do {
      cursor = hash.scan(cursor, 100, add);
    } while (cursor != 0);
    return fields;
  }

  private String name() {
    return OneKey.text(view.member(), view.memberLength());
  }
}
