package io.holdfast.benchmarks.eviction;

import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.report.Figure;
import io.holdfast.benchmarks.report.Table;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.EvictionPolicy;
import io.holdfast.node.store.Keyspace;
import io.holdfast.node.store.Store;
import io.holdfast.node.store.Type;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.SequencedMap;
import java.util.function.IntToLongFunction;

/**
 * Sets the store's miss ratio beside that of an exact LRU list with the same room and the same
 * overhead for each key. Misses count over the last 40% of each workload.
 */
public final class MissRatios {
  private static final long MEMORY = 32 << 20;
  private static final int KEY_BYTES = 16;
  private static final int OVERHEAD = 13;

  /** A cache that stores a key when it misses. */
  private interface Cache {
    boolean hits(long key, int size);
  }

  private MissRatios() {}

  public static void measure(Bench bench) {
    Table table = bench.table("Misses, %", Table.Better.LESS, List.of("Holdfast", "Exact LRU"));
    for (Workload workload : Workload.all()) {
      if (bench.wants(workload.name())) {
        try (Store store = new Store(MEMORY, 1, EvictionPolicy.ALLKEYS_LRU);
            Buffer name = new Buffer()) {
          table.add(
              workload.name(),
              1,
              List.of(misses(workload, holdfast(store, name)), misses(workload, lru())));
        }
      }
    }
  }

  private static Figure misses(Workload workload, Cache cache) {
    IntToLongFunction keys = workload.keys().get();
    int from = workload.requests() * 3 / 5;
    long misses = 0;
    for (int i = 0; i < workload.requests(); i++) {
      long key = keys.applyAsLong(i);
      misses += cache.hits(key, workload.sizes().applyAsInt(key)) || i < from ? 0 : 1;
    }
    return Figure.of(100.0 * misses / (workload.requests() - from));
  }

  private static Cache holdfast(Store store, Buffer name) {
    Keyspace keyspace = new Keyspace(store, Keyspace.Listener.NONE);
    keyspace.locks().wantAll();
    keyspace.locks().acquire();
    long address = name.extend(KEY_BYTES);
    Mem.fill(address, KEY_BYTES, 0);
    return (key, size) -> {
      Mem.putLong(address, key);
      try (Entry entry = keyspace.open(0, address, KEY_BYTES)) {
        if (entry.exists()) {
          return true;
        }
        keyspace.reserve(size);
        entry.put(Type.STRING, size, Entry.NEVER);
        return false;
      }
    };
  }

  private static Cache lru() {
    SequencedMap<Long, Integer> sizes = new LinkedHashMap<>(16, 0.75f, true);
    long[] used = {0};
    return (key, size) -> {
      if (sizes.put(key, KEY_BYTES + OVERHEAD + size) != null) {
        return true;
      }
      used[0] += KEY_BYTES + OVERHEAD + size;
      while (used[0] > MEMORY) {
        used[0] -= sizes.pollFirstEntry().getValue();
      }
      return false;
    };
  }
}
