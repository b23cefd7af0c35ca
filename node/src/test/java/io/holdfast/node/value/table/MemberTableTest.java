package io.holdfast.node.value.table;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import io.holdfast.node.memory.BlockHeap;
import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Hash;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.memory.PagePool;
import io.holdfast.node.memory.Slabs;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class MemberTableTest {
  @AutoClose private final PagePool pool = new PagePool(1 << 30);
  @AutoClose private final Buffer buffer = new Buffer();
  private final Slabs slabs = new Slabs(pool);
  private final BlockHeap heap = new BlockHeap(slabs);
  private final Blocks blocks = new Blocks().at(heap, heap.create());
  private final MemberTable table = new MemberTable().create(blocks, 0);
  private final MemberBatch batch = new MemberBatch();
  private final Map<String, String> model = new HashMap<>();

  @ParameterizedTest
  @ValueSource(ints = {5, 300, 20_000})
  void behavesAsAMapWhileItGrowsAndShrinks(int members) {
    Random random = new Random(members);
    for (int removals : new int[] {10, 50, 98, 30}) {
      for (int i = 0; i < Math.max(5000, 4 * members); i++) {
        int number = random.nextInt(members);
        String member = number == 0 ? "" : number + "x".repeat(number % 97 == 1 ? 250 : 0);
        if (random.nextInt(100) < removals) {
          remove(member);
        } else {
          put(member, "p".repeat(random.nextInt(random.nextInt(30) == 0 ? 400 : 9)) + i);
        }
      }
      while (slabs.compact((_, to) -> heap.moved(to))) {}
      assertEquals(model.size(), table.size());
      assertEquals(model, contents());
    }
  }

  @Test
  void aScanMissesNothingThatStaysWhileTheTableGrowsAndShrinks() {
    for (int i = 0; i < 500; i++) {
      put("stays" + i, "");
    }
    Set<String> unseen = new HashSet<>(model.keySet());
    long cursor = 0;
    int step = 0;
    do {
      cursor = table.scan(cursor, 10, batch);
      for (int i = 0; i < batch.size(); i++) {
        unseen.remove(text(batch.address(i), batch.length(i)));
      }
      for (int i = 0; i < 5000; i++) {
        if (step % 3 == 0) {
          put("passes" + i, "");
        } else {
          remove("passes" + i);
        }
      }
      step++;
    } while (cursor != 0);
    assertThat(unseen).isEmpty();
  }

  @Test
  void findsABatchAsItFindsEachMember() {
    for (int i = 0; i < 60_000; i += 2) {
      put(Integer.toString(100_000 + i), "");
    }
    for (int first = 0; first < 60_000; first += MemberBatch.USUAL) {
      buffer.reset();
      batch.clear();
      buffer.ensure(6 * MemberBatch.USUAL);
      while (!batch.isFull()) {
        buffer.append(Integer.toString(100_000 + first + batch.size()).getBytes(ISO_8859_1));
        batch.add(buffer.end() - 6, 6);
      }
      table.findAll(batch);
      for (int i = 0; i < batch.size(); i++) {
        assertEquals(table.find(batch.address(i), 6, batch.hash(i)), batch.ref(i));
        assertEquals(i % 2 == 0 && first + i < 60_000, batch.ref(i) != 0);
      }
    }
  }

  @Test
  void givesMemoryBackAsMembersGo() {
    for (int i = 0; i < 50_000; i++) {
      put("member" + i, "12345678");
    }
    assertThat(blocks.bytes()).isLessThan(50_000 * 34);
    for (int i = 0; i < 50_000; i++) {
      if (i % 100 != 0) {
        remove("member" + i);
      }
    }
    assertThat(blocks.bytes()).isLessThan(500 * 100);
  }

  @Test
  void picksEveryMemberAboutAsOften() {
    for (int i = 0; i < 50; i++) {
      put("member" + i, "");
    }
    Random random = new Random(1);
    Map<Long, Integer> picks = new HashMap<>();
    for (int i = 0; i < 50_000; i++) {
      picks.merge(table.random(random), 1, Integer::sum);
    }
    assertThat(picks.values()).hasSize(50).allMatch(count -> count > 750 && count < 1250);
  }

  private long find(String member) {
    buffer.reset();
    buffer.append(member.getBytes(ISO_8859_1));
    long ref = table.find(buffer.address(), member.length(), hash());
    assertEquals(model.get(member), ref == 0 ? null : payload(ref));
    return ref;
  }

  private void put(String member, String payload) {
    long ref = find(member);
    long to =
        ref == 0
            ? table.payload(table.add(buffer.address(), member.length(), hash(), payload.length()))
            : table.resizePayload(ref, payload.length());
    Mem.copyIn(payload.getBytes(ISO_8859_1), 0, to, payload.length());
    model.put(member, payload);
  }

  private void remove(String member) {
    long ref = find(member);
    if (ref != 0) {
      table.remove(ref);
      model.remove(member);
    }
  }

  private Map<String, String> contents() {
    Map<String, String> contents = new HashMap<>();
    long cursor = 0;
    do {
      cursor = table.scan(cursor, Long.MAX_VALUE, batch);
      for (int i = 0; i < batch.size(); i++) {
        assertNull(contents.put(text(batch.address(i), batch.length(i)), payload(batch.ref(i))));
      }
    } while (cursor != 0);
    return contents;
  }

  private long hash() {
    return Hash.of(buffer.address(), (int) buffer.size());
  }

  private String payload(long ref) {
    return text(table.payload(ref), table.payloadLength(ref));
  }

  private static String text(long address, int length) {
    return new String(Mem.toBytes(address, length), ISO_8859_1);
  }
}
