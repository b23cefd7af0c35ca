package io.holdfast.node.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Hash;
import java.util.SplittableRandom;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Memory follows the values: a cache that has held other sizes does as well as a fresh one. */
@Tag("slow")
class ShiftingSizesTest {
  private static final long MEMORY = 64 << 20;

  @Test
  void afterOneCacheFullOfWritesTheHitRatioIsWithinTwoPointsOfAFreshStores() {
    try (Cache used = new Cache()) {
      int phase = 0;
      for (int size : new int[] {100, 10_000, 500_000, 10_000, 100}) {
        try (Cache fresh = new Cache()) {
          phase++;
          assertThat(used.hitRatio(phase, size))
              .as("values of %d bytes", size)
              .isGreaterThan(fresh.hitRatio(phase, size) - 0.02);
        }
        Audit.check(used.store);
      }
    }
  }

  private static final class Cache implements AutoCloseable {
    final Store store = new Store(MEMORY, 2, EvictionPolicy.ALLKEYS_LRU);
    final Keyspace keyspace = new Keyspace(store, Keyspace.Listener.NONE);
    final Buffer key = new Buffer();

    /** Over keys that would fill it twice, once it has taken a cache-full of them. */
    double hitRatio(int phase, int size) {
      SplittableRandom random = new SplittableRandom(phase);
      int fill = (int) (MEMORY / (size + 28));
      for (int written = 0; written < fill; ) {
        written += request(phase, random.nextInt(2 * fill), size) ? 0 : 1;
      }
      int requests = Math.max(fill / 2, 20_000);
      int hits = 0;
      for (int i = 0; i < requests; i++) {
        hits += request(phase, random.nextInt(2 * fill), size) ? 1 : 0;
      }
      return (double) hits / requests;
    }

    private boolean request(int phase, int number, int size) {
      key.reset();
      key.appendLong(phase);
      key.appendLong(number);
      keyspace.locks().wantKey(Hash.of(key.address(), 16));
      keyspace.locks().acquire();
      try (Entry entry = keyspace.open(0, key.address(), 16)) {
        if (entry.exists()) {
          return true;
        }
        keyspace.reserve(size);
        entry.put(Type.STRING, size, Entry.NEVER);
        assertThat(store.pool().used()).isLessThan(MEMORY + (256 << 10));
        return false;
      } finally {
        keyspace.locks().release();
      }
    }

    @Override
    public void close() {
      key.close();
      store.close();
    }
  }
}
