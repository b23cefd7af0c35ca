package io.holdfast.node.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Slabs;
import io.holdfast.node.memory.Span;
import io.holdfast.node.memory.SpanDeadlines;
import java.util.HashSet;
import java.util.Set;

/** Checks a store's internals against each other. No command may be running. */
public final class Audit {
  private Audit() {}

  public static void check(Store store) {
    long spans = 0;
    for (Partition partition : store.partitions) {
      long live = 0;
      Set<Long> seen = new HashSet<>();
      for (int db = 0; db < Store.DATABASES; db++) {
        assertThat(partition.indexes[db].db).isEqualTo(db);
        live += check(store, partition, partition.indexes[db], seen);
      }
      assertThat(partition.heap.allSlabs().mapToLong(Slabs::bytesInChunks).sum())
          .isGreaterThanOrEqualTo(live);
      check(partition.slabs.deadlines());
      spans += partition.heap.allSlabs().mapToLong(Slabs::bytesInSpans).sum();
    }
    assertThat(store.pool().used()).isEqualTo(spans);
  }

  /** Returns the bytes that the index and its items hold. */
  private static long check(Store store, Partition partition, Index index, Set<Long> seen) {
    Items items = new Items();
    for (int bucket = 0; bucket < index.buckets(); bucket++) {
      index.collect(bucket, items);
    }
    long bytes = index.bytes();
    long expiring = 0;
    long withExpiringElements = 0;
    for (int i = 0; i < items.size(); i++) {
      long item = items.get(i);
      long hash = Item.hash(item);
      require(Item.isItem(item) && seen.add(item), "each slot refers to an item of its own");
      require(store.partitionOf(hash) == partition.number, "an item is in its key's partition");
      long slot = index.find(hash, Item.key(item), Item.keyLength(item));
      require(slot != 0 && index.item(slot) == item, "an item is found by its key");
      int size = partition.slabs.sizeOf(item);
      require(size == partition.slabs.sizeFor(Item.size(item)), "an item is in its size class");
      bytes += size;
      if (Item.has(item, Item.EXTERNAL)) {
        bytes += new Blocks().at(partition.heap, Item.blocksNumber(item)).bytes();
      }
      if (Item.has(item, Item.EXPIRES)) {
        expiring++;
        long deadline = Span.deadline(store.pool().spanOf(item));
        require(deadline <= Item.expiry(item), "a span's deadline covers its items");
      }
      withExpiringElements += Item.elementExpiry(item) != 0 ? 1 : 0;
    }
    assertThat(index.size()).isEqualTo(items.size());
    assertThat(index.expiring).isEqualTo(expiring);
    assertThat(index.withExpiringElements).isEqualTo(withExpiringElements);
    return bytes;
  }

  private static void check(SpanDeadlines deadlines) {
    for (int rank = 1; rank < deadlines.size(); rank++) {
      long parent = Span.deadline(deadlines.get((rank - 1) / 2));
      require(parent <= Span.deadline(deadlines.get(rank)), "deadlines are in heap order");
    }
  }

  private static void require(boolean holds, String rule) {
    if (!holds) {
      throw new AssertionError("broken: " + rule);
    }
  }
}
