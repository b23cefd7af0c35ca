package io.holdfast.node.value.stream;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.value.OneKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Random;
import java.util.TreeMap;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** In the models an id is one number: a thousand times its milliseconds, plus its sequence. */
class StreamValueTest {
  private final OneKey key = new OneKey();
  private final StreamValue stream = new StreamValue().create(key.entry());
  private final Entries entries = stream.entries();
  private final Groups groups = stream.groups();

  @AfterEach
  void close() {
    key.close();
  }

  @ParameterizedTest
  @CsvSource({"1, 8", "2, 300", "3, 6000"})
  void entriesFollowATreeMap(long seed, int longest) {
    Random random = new Random(seed);
    NavigableMap<Long, List<String>> model = new TreeMap<>();
    long last = 0;
    for (int step = 0; step < 12_000; step++) {
      long near = last - random.nextLong(1 + (last >> random.nextInt(12)));
      int choice = random.nextInt(1000);
      if (choice < 600) {
        last += 1 + random.nextInt(random.nextBoolean() ? 3 : 2000);
        model.put(last, append(last, words(random, longest)));
      } else if (choice < 800 && model.floorKey(near) != null) {
        long doomed = model.floorKey(near);
        assertThat(stream.delete(id(doomed))).isTrue();
        assertThat(stream.delete(id(doomed))).isFalse();
        model.remove(doomed);
      } else if (choice == 800 && !model.isEmpty()) {
        last = model.lastKey();
        stream.setHistory(id(last), id(0), stream.added());
      } else if (choice == 801) {
        entries.trimBelow(id(last - near), false, Long.MAX_VALUE);
        model.headMap(last - near).clear();
      } else if (choice == 802) {
        long length = model.size() * 9L / 10;
        boolean whole = random.nextBoolean();
        for (long n = entries.trimToLength(length, whole, Long.MAX_VALUE); n > 0; n--) {
          model.pollFirstEntry();
        }
        assertThat(entries.length() - length).isBetween(0L, whole ? Entries.PER_CHUNK - 1L : 0);
      } else {
        boolean forward = random.nextBoolean();
        var rest = forward ? model.tailMap(near, true) : model.headMap(near, true).descendingMap();
        assertThat(read(entries.seek(id(near), forward), forward, 5))
            .isEqualTo(rest.entrySet().stream().limit(5).toList());
      }
      assertThat(entries.length()).isEqualTo(model.size());
    }
    assertThat(read(entries.first(), true, model.size())).isEqualTo(List.copyOf(model.entrySet()));
  }

  @ParameterizedTest
  @CsvSource({"1, 3", "2, 1500"})
  void pendingEntriesFollowATreeMapAndGiveTheirMemoryBack(long seed, int consumers) {
    Random random = new Random(seed);
    long empty = key.entry().bytes();
    groups.findOrAdd(key.address("g"), 1);
    PendingEntries pending = groups.pending();
    NavigableMap<Long, String> model = new TreeMap<>();
    for (int step = 1; step <= 60_000; step++) {
      long id = random.nextBoolean() ? step : random.nextInt(step);
      String name = "c" + random.nextInt(consumers);
      groups.consumers().findOrAdd(key.address(name), name.length());
      if (step % (consumers > 3 ? 100 : 25_000) == 0) {
        groups.consumers().find(key.address(name), name.length());
        pending.removeOwned(() -> {});
        groups.consumers().remove();
        model.values().removeIf(name::equals);
      } else if (random.nextInt(10) < (step / 15_000 % 2 == 0 ? 9 : 1)) {
        pending.assign(id(id), 0, id);
        model.put(id, name);
      } else {
        long doomed = model.floorKey(id) != null ? model.floorKey(id) : id;
        assertThat(pending.remove(id(doomed))).isEqualTo(model.remove(doomed) != null);
      }
      if (step % 5000 == 0) {
        assertPending(model);
      }
    }
    groups.find(key.address("g"), 1);
    groups.remove();
    assertThat(key.entry().bytes()).as("only the table of handles grew").isLessThan(empty + 65_536);
  }

  @Test
  void anEntryOfOneShortFieldTakesSevenBytesMoreThanItsValue() {
    for (long id = 1; id <= 50_000; id++) {
      append(id, List.of("temperature", "0123456789"));
    }
    assertThat(key.entry().bytes()).isLessThan(50_000 * 17);
  }

  private void assertPending(NavigableMap<Long, String> model) {
    PendingEntries pending = groups.pending();
    Consumers consumers = groups.consumers();
    List<Map.Entry<Long, String>> inOrder = new ArrayList<>();
    for (boolean more = pending.first(false); more; more = pending.next(false)) {
      inOrder.add(Map.entry(number(pending.id()), name(pending.owner())));
    }
    assertThat(inOrder).isEqualTo(List.copyOf(model.entrySet()));
    List<String> names = new ArrayList<>();
    NavigableMap<Long, String> owned = new TreeMap<>();
    for (boolean consumer = consumers.first(); consumer; consumer = consumers.next()) {
      names.add(name(consumers));
      for (boolean more = pending.first(true); more; more = pending.next(true)) {
        owned.put(pending.deliveries(), name(consumers));
      }
    }
    assertThat(names).isSorted().hasSize((int) consumers.count());
    assertThat(owned).isEqualTo(model);
  }

  private List<Map.Entry<Long, List<String>>> read(boolean found, boolean forward, int most) {
    List<Map.Entry<Long, List<String>>> read = new ArrayList<>();
    for (boolean more = found; more && read.size() < most; more = entries.step(forward)) {
      List<String> words = new ArrayList<>();
      for (FieldReader fields = entries.fields(); fields.next(); ) {
        words.add(OneKey.text(fields.name(), fields.nameLength()));
        words.add(OneKey.text(fields.value(), fields.valueLength()));
      }
      read.add(Map.entry(number(entries.id()), words));
    }
    return read;
  }

  private List<String> append(long id, List<String> words) {
    long text = key.address(String.join("", words));
    stream.append(
        id(id),
        new Fields() {
          @Override
          public int words() {
            return words.size();
          }

          @Override
          public long address(int word) {
            return text + words.stream().limit(word).mapToInt(String::length).sum();
          }

          @Override
          public int length(int word) {
            return words.get(word).length();
          }
        });
    return words;
  }

  private static List<String> words(Random random, int longest) {
    String text = "v".repeat(random.nextInt(1 + random.nextInt(longest)));
    String number = Long.toString(random.nextLong() >> random.nextInt(Long.SIZE));
    return random.nextInt(4) > 0 ? List.of("a", text, "b", number) : List.of(text, "0" + number);
  }

  private static String name(Roster member) {
    return OneKey.text(member.name(), member.nameLength());
  }

  private static StreamId id(long number) {
    return new StreamId().set(number / 1000, number % 1000);
  }

  private static long number(StreamId id) {
    return id.millis() * 1000 + id.sequence();
  }
}
