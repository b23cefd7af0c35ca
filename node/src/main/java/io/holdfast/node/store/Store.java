package io.holdfast.node.store;

import io.holdfast.node.memory.PagePool;
import io.holdfast.node.memory.Slabs;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * All of a node's keys. Each thread works on them through a {@link Keyspace} of its own; the
 * figures here may be read from any thread, and are exact when no command is running.
 */
public final class Store implements AutoCloseable {
  public static final int DATABASES = 16;
  public static final int LONGEST_KEY = 64 << 10;
  public static final int LONGEST_STRING = 512 << 20;

  /** Each key that a command holds open costs a few hundred bytes of the Java heap. */
  public static final int MOST_OPEN_KEYS = 250_000;

  private static final int MOST_PARTITIONS = Long.SIZE;
  private static final int PARTITIONS_PER_THREAD = 4;

  /** Each partition has a part-filled span in every size class, so a small cache has few. */
  private static final long SMALLEST_PARTITION = 32 << 20;

  final Partition[] partitions;

  /** See {@link Databases#successorOf}. */
  final int[] origins = new int[DATABASES];

  final MovingKeys movingKeys;

  private final PagePool pool;
  private final AtomicInteger snapshots = new AtomicInteger();
  private final AtomicLong claimed = new AtomicLong();
  private volatile EvictionPolicy policy;
  private volatile long cap = Long.MAX_VALUE;

  volatile long expiryHeldUntil;

  public Store(long maxMemory, int threads, EvictionPolicy policy) {
    long wanted = threads == 1 ? 1 : (long) threads * PARTITIONS_PER_THREAD;
    int count = Math.clamp(Math.min(wanted, maxMemory / SMALLEST_PARTITION), 1, MOST_PARTITIONS);
    this.pool = new PagePool(maxMemory);
    this.policy = policy;
    this.partitions = new Partition[Integer.highestOneBit(count)];
    Epochs epochs = new Epochs(partitions.length);
    this.movingKeys = new MovingKeys(partitions.length);
    Arrays.setAll(partitions, number -> new Partition(number, pool, epochs, threads > 1));
  }

  public PagePool pool() {
    return pool;
  }

  public boolean hasSnapshots() {
    return snapshots.get() > 0;
  }

  /** One {@link Snapshot} has begun, with every partition held, or has ended. */
  public void snapshotRuns(boolean runs) {
    snapshots.addAndGet(runs ? 1 : -1);
  }

  public int partitions() {
    return partitions.length;
  }

  public int partitionOf(long hash) {
    return partitionOf(hash, partitions.length);
  }

  static int partitionOf(long hash, int count) {
    return (int) (hash >>> 56) & (count - 1);
  }

  public EvictionPolicy policy() {
    return policy;
  }

  public void setPolicy(EvictionPolicy policy) {
    this.policy = policy;
  }

  /** Keeps memory below the pool's limit too, as a master must for its tightest replica. */
  public void capAt(long bytes) {
    cap = bytes;
  }

  /** Anything larger is refused at once: it might not fit even after evicting every key. */
  public long largestWrite() {
    return effectiveLimit() - effectiveLimit() / 8;
  }

  /**
   * Keeps free room from other writers, until the result is run. Returns null if claims would then
   * pass the eighth of memory that no single write may need.
   */
  public @Nullable Runnable claim(long bytes) {
    if (claimed.addAndGet(bytes) > effectiveLimit() - largestWrite()) {
      claimed.addAndGet(-bytes);
      return null;
    }
    pool.charge(bytes);
    return () -> {
      pool.charge(-bytes);
      claimed.addAndGet(-bytes);
    };
  }

  public long effectiveLimit() {
    return PagePool.usable(Math.min(cap, pool.limit()));
  }

  /** Negative while the store is over its limit. */
  public long freeBytes() {
    return effectiveLimit() - pool.used();
  }

  /** Until then, keys that are past their time are hidden but kept. */
  public void holdExpiryUntil(long epochMillis) {
    expiryHeldUntil = epochMillis;
  }

  public MovingKeys movingKeys() {
    return movingKeys;
  }

  /** How many keys of a database a client can see. */
  public long size(int db) {
    return Math.max(0, items(db) - movingKeys.hidden(db));
  }

  /** The same with those that are hidden. */
  public long items(int db) {
    return sum(partition -> partition.indexes[db].size());
  }

  public long size() {
    return sum(Partition::size);
  }

  public long expiring(int db) {
    return sum(partition -> partition.indexes[db].expiring);
  }

  /** How many keys have elements that expire. */
  public long withExpiringElements(int db) {
    return sum(partition -> partition.indexes[db].withExpiringElements);
  }

  public long indexBytes() {
    return sum(partition -> Arrays.stream(partition.indexes).mapToLong(Index::bytes).sum());
  }

  /** The memory in use, less the free chunks of part-filled spans. */
  public long bytesInChunks() {
    return allSlabs().mapToLong(Slabs::bytesInChunks).sum();
  }

  /** One row for each size class of each allocator. */
  public List<Slabs.Usage> slabUsage() {
    return allSlabs().flatMap(slabs -> slabs.usage().stream()).toList();
  }

  private Stream<Slabs> allSlabs() {
    return Arrays.stream(partitions).flatMap(partition -> partition.heap.allSlabs());
  }

  private long sum(ToLongFunction<Partition> figure) {
    return Arrays.stream(partitions).mapToLong(figure).sum();
  }

  @Override
  public void close() {
    pool.close();
  }
}
