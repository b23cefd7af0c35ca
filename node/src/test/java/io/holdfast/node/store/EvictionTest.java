package io.holdfast.node.store;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Hash;
import io.holdfast.node.store.Reclaimer.Room;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.IntPredicate;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.EnumSource.Mode;

/** Every policy with the 32 partitions of 8 threads. No value is filled in, so few are resident. */
class EvictionTest {
  private static final int MB = 1 << 20;
  private static final int MEMORY = 64 * MB;
  private static final long LATER = 1_000_000;
  private static final int HOT = -1;

  @ParameterizedTest
  @EnumSource(mode = Mode.MATCH_ALL, names = ".*_(LRU|LFU|TTL)")
  void theKeyInUseOutlastsLargeColdValues(EvictionPolicy policy) {
    try (Store store = store(8, policy);
        Client client = new Client(store)) {
      for (int key = 0; key < 60; key++) {
        client.put(key, MB, LATER + key);
      }
      for (int size = MB; size < 30 * MB; size += MB / 4) {
        assertThat(client.put(HOT, size, 2 * LATER)).isEqualTo(Room.MADE);
        assertThat(client.read(HOT)).isTrue();
        assertThat(client.locked(HOT, () -> client.reclaimer.makeRoom(MB))).isEqualTo(Room.MADE);
        assertThat(client.read(HOT)).as("at %d bytes", size).isTrue();
      }
      assertThat(store.size()).isBetween(25L, 35L);
    }
  }

  @ParameterizedTest
  @EnumSource(mode = Mode.EXCLUDE, names = "NOEVICTION")
  @Tag("slow")
  void missesAsSeldomAsWithOnePartition(EvictionPolicy policy) {
    for (int size : new int[] {20_000, 500_000}) {
      assertThat(missRatio(8, policy, size))
          .as("values of %d bytes", size)
          .isLessThan(missRatio(1, policy, size) + 0.03);
    }
  }

  @Test
  void theSoonestToExpireGoFirstFromAnyPartition() {
    try (Store store = store(8, EvictionPolicy.VOLATILE_TTL);
        Client client = new Client(store)) {
      for (int key = 0; key < 20_000; key++) {
        client.put(key, 2000, 100 * LATER);
      }
      for (int key = -10; key < 0; key++) {
        client.put(key, MB, LATER);
      }

      client.locked(0, () -> client.reclaimer.makeRoom(store.freeBytes() + 9 * MB));

      assertThat(count(20_000, client::read)).isGreaterThan(19_900);
    }
  }

  @ParameterizedTest
  @EnumSource(mode = Mode.MATCH_ALL, names = "VOLATILE.*")
  void theLastKeyThatMayGoIsFoundBehindOpenOnesAndHeldLocks(EvictionPolicy policy) {
    try (Store store = store(8, policy);
        Client client = new Client(store);
        Client other = new Client(store)) {
      for (int key = 1; key < 1000; key++) {
        client.put(key, 1000, Entry.NEVER);
      }
      client.put(0, MB, 2 * LATER);
      int inUse = client.keyFrom(1000, partition -> partition == client.partitionOf(0));
      int elsewhere = client.keyFrom(1000, partition -> partition != client.partitionOf(0));
      client.put(inUse, 10, LATER);
      long bytes = store.freeBytes() + MB / 2;
      store.pool().charge(bytes - MB);

      Supplier<Room> ask = () -> client.locked(elsewhere, () -> client.reclaimer.makeRoom(MB));
      assertThat(other.locked(0, ask)).isEqualTo(Room.CONTENDED);
      assertThat(client.whileOpen(inUse, MB)).isEqualTo(Room.MADE);
      assertThat(client.read(0)).isFalse();
      assertThat(client.whileOpen(inUse, 4 * MB)).isEqualTo(Room.FULL);
      assertThat(store.size()).isEqualTo(1000);
    }
  }

  @Test
  void noKeyIsChosenWhileMostOfItsRivalsAreLocked() {
    try (Store store = store(8, EvictionPolicy.ALLKEYS_LRU);
        Client client = new Client(store);
        Client other = new Client(store)) {
      for (int key = 0; key < 50; key++) {
        client.put(key, MB, Entry.NEVER);
      }
      IntStream.range(0, store.partitions())
          .filter(partition -> partition != client.partitionOf(0))
          .forEach(other.keyspace.locks()::wantPartition);
      other.keyspace.locks().acquire();

      assertThat(client.locked(0, () -> client.reclaimer.makeRoom(20 * MB)))
          .isEqualTo(Room.CONTENDED);
      assertThat(store.size()).isEqualTo(50);
    }
  }

  @ParameterizedTest
  @EnumSource(mode = Mode.EXCLUDE, names = "NOEVICTION")
  @Tag("slow")
  void eightThreadsAreNeverRefused(EvictionPolicy policy) throws Exception {
    try (Store store = store(8, policy);
        ExecutorService threads = Executors.newFixedThreadPool(8)) {
      List<Callable<Long>> writers =
          IntStream.range(0, 8).<Callable<Long>>mapToObj(i -> () -> refusals(store, i)).toList();
      for (Future<Long> refusals : threads.invokeAll(writers)) {
        assertThat(refusals.get()).isZero();
      }
      assertThat(store.pool().used()).isLessThan(MEMORY + 8 * MB);
      Audit.check(store);
    }
  }

  @Test
  void aStringThatGrowsTakesItsSlackFromFreeMemoryOnly() {
    try (Store store = store(8, EvictionPolicy.NOEVICTION);
        Client client = new Client(store)) {
      client.put(0, 40 * MB, Entry.NEVER);
      client.put(1, 22 * MB, Entry.NEVER);

      client.locked(0, () -> client.open(0).resize(40 * MB + 20_000));

      assertThat(store.freeBytes()).isBetween(MB / 2L, (long) MB);
    }
  }

  private static long refusals(Store store, int seed) {
    SplittableRandom random = new SplittableRandom(seed);
    try (Client client = new Client(store)) {
      return count(500, i -> client.put(random.nextInt(), 16 << i % 17, LATER + i) == Room.FULL);
    }
  }

  /** Four requests in five are for keys that take half of the cache. */
  private static double missRatio(int threads, EvictionPolicy policy, int size) {
    SplittableRandom random = new SplittableRandom(1);
    int fill = MEMORY / size;
    int requests = 20_000;
    try (Store store = store(threads, policy);
        Client client = new Client(store)) {
      IntPredicate misses =
          i -> {
            int key =
                random.nextInt(5) > 0 ? random.nextInt(fill / 2) : fill + random.nextInt(1 << 30);
            return !client.read(key) && client.put(key, size, LATER + i) == Room.MADE;
          };
      return (double) count(requests, misses) / requests;
    }
  }

  private static long count(int tries, IntPredicate counts) {
    return IntStream.range(0, tries).filter(counts).count();
  }

  /** A store that starts small has few partitions, so this one shrinks. */
  private static Store store(int threads, EvictionPolicy policy) {
    Store store = new Store(1 << 30, threads, policy);
    store.pool().setLimit(MEMORY);
    return store;
  }

  /** Works as a thread does: makes room first, and tries again if others hold what it needs. */
  private static final class Client implements AutoCloseable {
    final Keyspace keyspace;
    final Reclaimer reclaimer;
    private final Buffer name = new Buffer();

    Client(Store store) {
      keyspace = new Keyspace(store, Keyspace.Listener.NONE);
      reclaimer = keyspace.reclaimer();
    }

    Room put(int key, int size, long expiry) {
      Room room;
      while ((room = locked(key, () -> putLocked(key, size, expiry))) == Room.CONTENDED) {
        LockSupport.parkNanos(1000);
      }
      return room;
    }

    private Room putLocked(int key, int size, long expiry) {
      Entry entry = open(key);
      Room room = reclaimer.makeRoom(size - (entry.exists() ? entry.valueLength() : 0));
      if (room == Room.MADE) {
        entry.put(Type.STRING, size, expiry);
      }
      return room;
    }

    boolean read(int key) {
      return locked(key, () -> open(key).exists());
    }

    Room whileOpen(int key, long bytes) {
      return locked(key, () -> open(key).exists() ? reclaimer.makeRoom(bytes) : null);
    }

    <T> T locked(int key, Supplier<T> work) {
      for (keyspace.locks().wantKey(hash(key));
          !keyspace.locks().acquire();
          keyspace.locks().wantKey(hash(key))) {
        LockSupport.parkNanos(1000);
      }
      int begun = keyspace.begin(true);
      try {
        return work.get();
      } finally {
        keyspace.end(begun);
        keyspace.locks().release();
      }
    }

    Entry open(int key) {
      long hash = hash(key);
      return keyspace.open(0, name.address(), Integer.BYTES, hash);
    }

    int partitionOf(int key) {
      return keyspace.store.partitionOf(hash(key));
    }

    int keyFrom(int first, IntPredicate partition) {
      return IntStream.iterate(first, key -> key + 1)
          .filter(key -> partition.test(partitionOf(key)))
          .findFirst()
          .orElseThrow();
    }

    private long hash(int key) {
      name.reset();
      name.appendInt(key);
      return Hash.of(name.address(), Integer.BYTES);
    }

    @Override
    public void close() {
      name.close();
    }
  }
}
