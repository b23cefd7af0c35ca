package io.holdfast.node.store;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Every key as it was at one moment, delivered while writes go on, with no fork and no copy.
 *
 * <p>At the start, the hashes of each index are cut into regions, one to a bucket. {@link #step}
 * saves the regions in turn, and a command saves an eighth of a region out of turn just before it
 * first changes or depends on a key there. So each key is delivered once, unchanged, and keys added
 * later are not; and a write adds little more than its own key to the snapshot. A long value goes
 * in parts, one for each step, unless a command needs it first.
 *
 * <p>To save a {@link #LARGE} value out of turn would hold its partition for long and flood the
 * sink. So whoever can put a change off first asks whether a snapshot {@link #defers} it. If so,
 * the value is <em>awaited</em>: its parts go before anything else, still one for each step, and
 * only that change waits. One that cannot be put off, such as a record that a replica replays, has
 * the rest of the value saved at once.
 */
public final class Snapshot {
  /** What {@link Sink#save} returns after the last part of a value. */
  public static final long DONE = -1;

  /** The most memory that a value may take for a writer to save it, in a few milliseconds. */
  public static final long LARGE = 2 << 20;

  /** Called under the lock of the entry's partition, so from several threads at once. */
  public interface Sink {
    /**
     * Saves one part of a value, the first when the cursor is 0.
     *
     * @return the cursor of the next part, or {@link #DONE}
     */
    long save(int db, Entry entry, long cursor);

    /** Saves every part from this cursor on. */
    default void saveRest(int db, Entry entry, long cursor) {
      for (long next = cursor; next != DONE; ) {
        next = save(db, entry, next);
      }
    }

    /** Asked once about each key, before its value is read. */
    default boolean wants(long key, int length) {
      return true;
    }
  }

  /** A sink that takes short strings many at a time, and only the other values singly. */
  public interface BulkSink extends Sink {
    void save(int db, StringRun strings);
  }

  /** Enough items for their cache misses to overlap. */
  private static final int ITEMS_PER_STEP = 64;

  private final Sink sink;
  private final MovingKeys.Test wanted;
  private final List<Deque<Table>> tablesByPartition = new ArrayList<>();

  /** A bit for each partition that has an awaited value, changed under that partition's lock. */
  private final AtomicLong awaitedPartitions = new AtomicLong();

  Snapshot(Keyspace keyspace, Sink sink) {
    this.sink = sink;
    this.wanted = sink::wants;
    for (Partition partition : keyspace.store.partitions) {
      Deque<Table> tables = new ArrayDeque<>();
      for (Index index : partition.indexes) {
        if (index.size() > 0) {
          tables.add(new Table(new Entry(keyspace), partition, index));
        }
      }
      tablesByPartition.add(tables);
    }
  }

  /** Saves a little of a partition, which the caller holds. Returns false when none is left. */
  public boolean step(int partition) {
    Deque<Table> tables = tablesByPartition.get(partition);
    for (Table table : tables) {
      if (!table.awaited.isEmpty()) {
        return table.step();
      }
    }
    if (!tables.isEmpty() && !tables.getFirst().step()) {
      tables.removeFirst().detach();
    }
    return !tables.isEmpty();
  }

  /** Gives up on a partition, which the caller holds. */
  public void abandon(int partition) {
    tablesByPartition.get(partition).forEach(Table::detach);
    tablesByPartition.get(partition).clear();
  }

  /** A bit for each partition in which a change is waiting for {@link #step}. */
  public long awaitedPartitions() {
    return awaitedPartitions.get();
  }

  /**
   * Whether a change to this key, in any database, should be put off. The caller holds its
   * partition, and asks again later.
   */
  public static boolean defers(Store store, long key, int length, long hash) {
    return anyItem(store, key, length, hash, Snapshot::defers);
  }

  /** The same for an item, such as one that is to expire or be evicted. */
  static boolean defers(Partition partition, long item) {
    if (!isLarge(partition, item)) {
      return false;
    }
    long hash = Item.hash(item);
    boolean deferred = false;
    for (Table table : partition.indexOf(hash, item).snapshots) {
      deferred |= table.await(hash);
    }
    return deferred;
  }

  /**
   * Whether this key has a {@link #LARGE} value in any database. The caller holds its partition.
   */
  public static boolean isLarge(Store store, long key, int length, long hash) {
    return anyItem(store, key, length, hash, Snapshot::isLarge);
  }

  private interface ItemTest {
    boolean holds(Partition partition, long item);
  }

  private static boolean anyItem(Store store, long key, int length, long hash, ItemTest test) {
    Partition partition = store.partitions[store.partitionOf(hash)];
    for (Index index : partition.indexes) {
      long slot = index.size() == 0 ? 0 : index.find(hash, key, length);
      if (slot != 0 && test.holds(partition, index.item(slot))) {
        return true;
      }
    }
    return false;
  }

  private static boolean isLarge(Partition partition, long item) {
    return Item.has(item, Item.EXTERNAL) && partition.recency.size(item) > LARGE;
  }

  static void beforeChange(Index index, long hash) {
    for (Table table : index.snapshots) {
      table.saveNow(hash);
    }
  }

  /** Hurries the snapshots of a flushed index, whose memory is wanted. */
  static void beforeLoss(Index index) {
    for (Table table : index.snapshots) {
      if (!table.step()) {
        table.detach();
      }
    }
  }

  /** A value that is partly saved. */
  private record Unfinished(Buffer key, long hash, long cursor) {}

  /** The progress through one index. */
  final class Table {
    private final Entry view;
    private final Partition partition;
    private final Index index;
    private final int dbAtStart;
    private final int regions;

    /** For each region from {@code next} on, a byte: its eighths that have yet to be saved. */
    private final Buffer unsaved = new Buffer();

    private final Deque<Unfinished> unfinished = new ArrayDeque<>();

    /** The unfinished values that a change is waiting for. They take turns. */
    private final Deque<Unfinished> awaited = new ArrayDeque<>();

    private final Items items = new Items();
    private final StringRun strings = new StringRun();
    private int next;

    private Table(Entry view, Partition partition, Index index) {
      this.view = view;
      this.partition = partition;
      this.index = index;
      this.dbAtStart = index.db;
      this.regions = Integer.highestOneBit(index.buckets());
      Mem.fill(unsaved.extend(regions), regions, Index.ALL_EIGHTHS);
      index.snapshots =
          Stream.concat(Arrays.stream(index.snapshots), Stream.of(this)).toArray(Table[]::new);
    }

    private boolean step() {
      if (!awaited.isEmpty()) {
        savePart(awaited.removeFirst()).ifPresentOrElse(awaited::addLast, this::reviewAwaited);
        return true;
      }
      if (!unfinished.isEmpty()) {
        savePart(unfinished.removeFirst()).ifPresent(unfinished::addFirst);
        return true;
      }
      if (next == regions) {
        return false;
      }
      items.clear();
      for (int left = ITEMS_PER_STEP;
          left > 0 && next < regions && items.size() < ITEMS_PER_STEP;
          left--) {
        collect(next, Mem.getByte(unsaved.address() + next));
        next++;
      }
      saveCollected();
      return true;
    }

    /** Returns false if the key has been saved, or is of no interest to the sink. */
    private boolean await(long hash) {
      saveEighth(hash);
      for (Unfinished value; (value = take(unfinished, hash)) != null; ) {
        awaited.addLast(value);
        reviewAwaited();
      }
      return awaited.stream().anyMatch(value -> value.hash() == hash);
    }

    private void saveNow(long hash) {
      saveEighth(hash);
      for (Unfinished value; (value = take(unfinished, hash)) != null; ) {
        saveRest(value);
      }
      for (Unfinished value; (value = take(awaited, hash)) != null; ) {
        saveRest(value);
        reviewAwaited();
      }
    }

    private static @Nullable Unfinished take(Deque<Unfinished> values, long hash) {
      for (int left = values.size(); left > 0; left--) {
        Unfinished value = values.removeFirst();
        if (value.hash() == hash) {
          return value;
        }
        values.addLast(value);
      }
      return null;
    }

    private void reviewAwaited() {
      long bit = 1L << partition.number;
      boolean any =
          tablesByPartition.get(partition.number).stream()
              .anyMatch(table -> !table.awaited.isEmpty());
      awaitedPartitions.updateAndGet(bits -> any ? bits | bit : bits & ~bit);
    }

    private void saveEighth(long hash) {
      int region = (int) hash & (regions - 1);
      int eighths = region < next ? 0 : Mem.getByte(unsaved.address() + region);
      int eighth = Index.eighthOf(hash);
      if ((eighths & eighth) != 0) {
        Mem.putByte(unsaved.address() + region, eighths & ~eighth);
        items.clear();
        collect(region, eighth);
        saveCollected();
      }
    }

    private void collect(int region, int eighths) {
      for (long bucket = region; bucket < index.buckets(); bucket += regions) {
        index.collect((int) bucket, eighths, items);
      }
    }

    private void saveCollected() {
      items.prefetch();
      items.retain(wanted);
      items.prefetchValues();
      if (sink instanceof BulkSink bulk) {
        Items others = strings.take(items);
        if (strings.count() > 0) {
          bulk.save(dbAtStart, strings);
        }
        saveEach(others);
      } else {
        saveEach(items);
      }
    }

    private void saveEach(Items values) {
      for (int i = 0; i < values.size(); i++) {
        long cursor = sink.save(dbAtStart, view.show(partition, index, values.get(i)), 0);
        if (cursor != DONE) {
          Buffer key = new Buffer();
          key.append(view.keyAddress(), view.keyLength());
          unfinished.addLast(new Unfinished(key, view.hash(), cursor));
        }
      }
    }

    /** Returns what remains of the value. */
    private Optional<Unfinished> savePart(Unfinished value) {
      long cursor = sink.save(dbAtStart, find(value), value.cursor());
      if (cursor != DONE) {
        return Optional.of(new Unfinished(value.key(), value.hash(), cursor));
      }
      value.key().close();
      return Optional.empty();
    }

    private void saveRest(Unfinished value) {
      sink.saveRest(dbAtStart, find(value), value.cursor());
      value.key().close();
    }

    private Entry find(Unfinished value) {
      view.find(partition, index, value.key().address(), (int) value.key().size(), value.hash());
      return view;
    }

    private void detach() {
      for (Deque<Unfinished> values : List.of(unfinished, awaited)) {
        values.forEach(value -> value.key().close());
        values.clear();
      }
      reviewAwaited();
      unsaved.close();
      next = regions;
      index.snapshots =
          Arrays.stream(index.snapshots).filter(other -> !equals(other)).toArray(Table[]::new);
    }
  }
}
