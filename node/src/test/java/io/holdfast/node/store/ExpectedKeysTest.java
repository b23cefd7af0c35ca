package io.holdfast.node.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.memory.Buffer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Indexes that are sized ahead of a snapshot's keys. */
class ExpectedKeysTest {
  private static final int KEYS = 30_000;

  private final Store store = new Store(64 << 20, 2, EvictionPolicy.NOEVICTION);
  private final Keyspace keyspace = new Keyspace(store, Keyspace.Listener.NONE);

  @BeforeEach
  void lock() {
    keyspace.locks().wantAll();
    keyspace.locks().acquire();
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void keepTheirRoomUntilTheKeysHaveComeAndGiveItBackWhenTheyHaveGone() {
    keyspace.databases().expect(0, KEYS);
    long sized = store.indexBytes();
    tidy();
    assertThat(store.indexBytes()).isEqualTo(sized).isGreaterThan(4L * KEYS);

    load();
    Audit.check(store);
    assertThat(store.size()).isEqualTo(KEYS);
    assertThat(store.indexBytes()).isEqualTo(sized);

    for (Partition partition : store.partitions) {
      Index index = partition.indexes[0];
      Items items = new Items();
      for (int bucket = 0; bucket < index.buckets(); bucket++) {
        index.collect(bucket, items);
      }
      for (int i = 0; i < items.size(); i++) {
        partition.remove(index, Item.hash(items.get(i)), items.get(i));
      }
    }
    tidy();
    assertThat(store.pool().used()).isZero();
  }

  @Test
  void anImpossibleCountTakesUnderHalfTheMemoryAndTheNextLoadFreesIt() {
    keyspace.databases().expect(0, Long.MAX_VALUE);
    assertThat(store.pool().used()).isLessThan(store.effectiveLimit() / 2);

    keyspace.databases().reset();
    tidy();
    assertThat(store.pool().used()).isZero();
  }

  private void load() {
    try (Buffer run = new Buffer()) {
      for (int key = 0; key < KEYS; key++) {
        run.appendInt(Integer.BYTES);
        run.appendInt(key);
      }
      assertThat(new StringLoader(store).load(keyspace, 0, run.address(), run.end())).isTrue();
    }
  }

  private void tidy() {
    for (int number = 0; number < store.partitions(); number++) {
      while (keyspace.reclaimer().tidy(number, System.nanoTime())) {}
    }
  }
}
