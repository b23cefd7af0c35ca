package io.holdfast.node.store;

import static io.holdfast.node.store.EvictionPolicy.ALLKEYS_LRU;
import static io.holdfast.node.store.EvictionPolicy.NOEVICTION;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.store.ModelledStore.Name;
import io.holdfast.node.store.ModelledStore.Value;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import net.jqwik.api.Example;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;

/** Closing a {@link ModelledStore} compares it with its model, audits it and looks for leaks. */
@PropertyDefaults(shrinking = ShrinkingMode.OFF)
class StoreProperties {
  private static final long MB = 1 << 20;

  @Property(tries = 8, seed = "1")
  void behavesAsAMapWithExpiry(@ForAll long seed, @ForAll @IntRange(min = 1, max = 3) int threads) {
    try (ModelledStore store = new ModelledStore(seed, 1024 * MB, threads, ALLKEYS_LRU)) {
      for (int step = 1; step <= 30_000; step++) {
        store.changeAtRandom(8000);
        if (step % 10_000 == 0) {
          Audit.check(store.store);
        }
      }
      assertThat(store.evicted).isEmpty();
    }
  }

  @Property
  void staysWithinItsLimitAndEvictsOnlyWhatThePolicyAllows(@ForAll EvictionPolicy policy) {
    try (ModelledStore store = new ModelledStore(1, 2 * MB, 1, policy)) {
      Random random = new Random(2);
      int refused = 0;
      for (int i = 0; i < 20_000; i++) {
        long expiry = random.nextInt(4) == 0 ? Entry.NEVER : store.now() + 1 + random.nextInt(1000);
        int length = i < 15_000 ? random.nextInt(1000) : random.nextInt(40_000);
        refused += store.put(new Name(i % 2, "key" + i), length, expiry) ? 0 : 1;
        assertThat(store.store.pool().used()).isLessThanOrEqualTo(2 * MB + 256 * 1024);
      }
      assertThat(refused == 0).isEqualTo(policy.evictsAnyKey());
      assertThat(store.evicted.isEmpty()).isEqualTo(policy == NOEVICTION);
      assertThat(store.evicted.stream().anyMatch(value -> value.expiry() == Entry.NEVER))
          .isEqualTo(policy.evictsAnyKey());
    }
  }

  @Example
  void expiredKeysGoBeforeLiveOnes() {
    try (ModelledStore store = new ModelledStore(1, 4 * MB, 1, ALLKEYS_LRU)) {
      for (int i = 0; i < 24_000; i++) {
        store.put(new Name(0, "old" + i), 100, i % 2 == 0 ? Entry.NEVER : store.now() + 10);
      }
      store.advance(11);
      for (int i = 0; i < 12_000; i++) {
        store.put(new Name(0, "new" + i), 140, Entry.NEVER);
      }
      assertThat(store.evicted).isEmpty();
    }
  }

  @Example
  void aScanOfNewKeysDoesNotFlushKeysInUse() {
    try (ModelledStore store = new ModelledStore(1, 4 * MB, 1, ALLKEYS_LRU)) {
      for (int i = 0; i < 5000; i++) {
        store.put(new Name(0, "hot" + i), 100, Entry.NEVER);
        store.with(new Name(0, "hot" + i), _ -> {});
        store.with(new Name(0, "hot" + i), _ -> {});
      }
      for (int i = 0; i < 50_000; i++) {
        store.put(new Name(0, "once" + i), 100, Entry.NEVER);
      }
      assertThat(store.evicted).hasSizeGreaterThan(15_000);
      assertThat(store.model.keySet().stream().filter(name -> name.key().startsWith("hot")).count())
          .isGreaterThan(4500);
    }
  }

  @Property(tries = 8, seed = "3")
  void aScanMeetsEveryKeyThatStaysWhileTheIndexGrowsAndShrinks(@ForAll long seed) {
    try (ModelledStore store = new ModelledStore(seed, 1024 * MB, 2, ALLKEYS_LRU)) {
      Random random = new Random(seed);
      Set<Name> unseen = new HashSet<>();
      for (int i = 0; i < 1000; i++) {
        unseen.add(new Name(0, "stays" + i));
        store.put(new Name(0, "stays" + i), 1, Entry.NEVER);
      }
      int others = 0;
      long cursor = 0;
      do {
        cursor =
            store
                .keyspace
                .databases()
                .scan(0, cursor, e -> unseen.remove(ModelledStore.nameOf(0, e)));
        for (int wanted = random.nextInt(40) == 0 ? random.nextInt(2) * 6000 : others;
            others != wanted; ) {
          if (others < wanted) {
            store.put(new Name(0, "other" + others++), 1, Entry.NEVER);
          } else {
            Name name = new Name(0, "other" + --others);
            store.with(name, Entry::delete);
            store.model.remove(name);
          }
        }
      } while (cursor != 0);
      assertThat(unseen).isEmpty();
    }
  }

  @Property(tries = 8, seed = "4")
  void aSnapshotShowsOneMomentWhateverHappensMeanwhile(@ForAll long seed) {
    try (ModelledStore store = new ModelledStore(seed, 4 * MB, 1, ALLKEYS_LRU)) {
      for (int step = 0; step < 10_000; step++) {
        store.changeAtRandom(5000);
      }
      Map<Name, Value> expected = Map.copyOf(store.model);
      Map<Name, Value> saved = new HashMap<>();
      Snapshot.Sink inParts =
          (db, entry, cursor) -> {
            Name name = ModelledStore.nameOf(db, entry);
            assertThat(saved.put(name, Value.of(entry)))
                .isEqualTo(cursor == 0 ? null : expected.get(name));
            return (cursor + 1) * 280 < entry.valueLength() && cursor < 5
                ? cursor + 1
                : Snapshot.DONE;
          };
      Snapshot snapshot = store.keyspace.databases().snapshot(inParts);
      while (snapshot.step(0)) {
        for (int step = 0; step < 1 + Math.floorMod(seed, 200); step++) {
          store.changeAtRandom(50_000);
        }
      }
      assertThat(saved.equals(expected)).isTrue();
    }
  }
}
