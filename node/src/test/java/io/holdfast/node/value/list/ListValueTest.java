package io.holdfast.node.value.list;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.value.OneKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ListValueTest {
  private final OneKey key = new OneKey();
  private final ListValue view = new ListValue();
  private final List<String> model = new ArrayList<>();

  @AfterEach
  void close() {
    key.close();
  }

  @ParameterizedTest
  @CsvSource({"1, 8, 40", "2, 8, 5000", "3, 300, 10", "4, 300, 800", "5, 6000, 4", "6, 6000, 150"})
  void followsAnArrayList(long seed, int longest, int usualSize) {
    Random random = new Random(seed);
    for (int step = 0; step < 30_000; step++) {
      int length = random.nextInt(1 + random.nextInt(longest));
      String element = (random.nextBoolean() ? "a" : "\u00ff").repeat(length);
      // Long spells of growth and of decline carry the list back and forth between its forms.
      if (model.isEmpty()
          || (step / 6000 % 2 == 0 && model.size() < random.nextInt(usualSize * 2))) {
        push(random.nextBoolean(), element);
      } else {
        edit(random, element);
      }
      assertThat(list().size()).isEqualTo(model.size());
      if (step % 101 == 0) {
        audit(random);
      }
    }
  }

  @Test
  void aQueueTakesMemoryForWhatItHoldsNow() {
    for (int i = 0; i < 300_000; i++) {
      list().push(true, key.address("0123456789"), 10);
    }
    assertThat(key.entry().bytes()).isLessThan(300_000 * 13);
    list().drop(false, 299_990);
    assertThat(key.entry().bytes()).isLessThan(200);
  }

  @Test
  void keepsItsExpiryAsItChangesForm() {
    push(true, "first");
    key.entry().setExpiry(12345);
    push(true, "x".repeat(5000));
    assertThat(key.entry().isPacked()).isFalse();
    list().drop(true, 1);
    assertThat(key.entry().isPacked()).isTrue();
    assertThat(key.entry().expiry()).isEqualTo(12345);
  }

  private ListValue list() {
    return view.at(key.entry());
  }

  private void push(boolean head, String element) {
    list().push(head, key.address(element), element.length());
    model.add(head ? 0 : model.size(), element);
  }

  private void edit(Random random, String element) {
    int index = random.nextInt(model.size());
    boolean head = random.nextBoolean();
    ListValue list = list();
    list.seek(index);
    assertThat(OneKey.text(list.address(), list.length())).isEqualTo(model.get(index));
    switch (random.nextInt(6)) {
      case 0 -> push(head, element);
      case 1, 2 -> {
        list.insert(head, key.address(element), element.length());
        model.add(head ? index + 1 : index, element);
      }
      case 3 -> {
        list.set(key.address(element), element.length());
        model.set(index, element);
      }
      case 4 -> {
        int count = random.nextInt(200) == 0 ? index + 1 : 1;
        list.drop(head, count);
        (head ? model : model.reversed()).subList(0, count).clear();
      }
      default -> remove(model.get(index), random.nextInt(100) == 0 ? 100_000 : 2, head);
    }
  }

  private void remove(String element, int most, boolean fromHead) {
    int removed = 0;
    var elements = (fromHead ? model : model.reversed()).iterator();
    while (removed < most && elements.hasNext()) {
      if (elements.next().equals(element)) {
        elements.remove();
        removed++;
      }
    }
    assertThat(list().remove(key.address(element), element.length(), most, fromHead, () -> {}))
        .isEqualTo(removed);
  }

  private void audit(Random random) {
    assertThat(key.walk(1 + random.nextInt(50))).isEqualTo(model);
    assertThat(key.entry().exists()).isEqualTo(!model.isEmpty());
    if (model.isEmpty() || key.entry().isPacked()) {
      return;
    }
    Chunks chunks = new Chunks();
    chunks.at(key.entry().blocks());
    long bytes = 0;
    for (int chunk = 0; chunk < chunks.chunks(); chunk++) {
      long at = chunks.begin(chunk) + chunks.used(chunk);
      for (int i = 0; i < chunks.count(chunk); i++) {
        at = Cell.before(at);
      }
      assertThat(at).isEqualTo(chunks.begin(chunk));
      assertThat(chunks.count(chunk)).isPositive();
      assertThat(chunks.count(chunk) == 1 || chunks.used(chunk) <= Chunks.LARGEST).isTrue();
      bytes += chunks.used(chunk);
    }
    assertThat(key.entry().bytes()).isLessThan(2 * bytes + 4 * Chunks.LARGEST);
  }
}
