package io.holdfast.node.store;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Deque;
import java.util.List;
import java.util.stream.Stream;

/**
 * Every key as it was at one moment, delivered while writes go on, with no fork and no copy.
 *
 * <p>At the start, the hashes of each index are cut into regions, one to a bucket. {@link #step}
 * saves the regions in turn, and a command saves an eighth of a region out of turn just before it
 * first changes or depends on a key there. So each key is delivered once, unchanged, and keys added
 * later are not; and a write adds little more than its own key to the stream. A large value goes in
 * parts, one for each step, unless a command needs it first.
 */
public final class Snapshot {
  /** What {@link Sink#save} returns after the last part of a value. */
  public static final long DONE = -1;

  /** Called under the lock of the entry's partition, so from several threads at once. */
  public interface Sink {
    /**
     * Saves one part of a value, the first when the cursor is 0.
     *
     * @return the cursor of the next part, or {@link #DONE}
     */
    long save(int db, Entry entry, long cursor);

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
  private final Strangers.Test wanted;
  private final List<Deque<Table>> tablesByPartition = new ArrayList<>();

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
      if (!unfinished.isEmpty()) {
        savePart(unfinished.removeFirst());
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

    private void saveNow(long hash) {
      int region = (int) hash & (regions - 1);
      int eighths = region < next ? 0 : Mem.getByte(unsaved.address() + region);
      int eighth = Index.eighthOf(hash);
      if ((eighths & eighth) != 0) {
        Mem.putByte(unsaved.address() + region, eighths & ~eighth);
        items.clear();
        collect(region, eighth);
        saveCollected();
      }
      for (int left = unfinished.size(); left > 0; left--) {
        Unfinished value = unfinished.removeFirst();
        if (value.hash() != hash) {
          unfinished.addLast(value);
        } else if (savePart(value)) {
          left++;
        }
      }
    }

    private void collect(int region, int eighths) {
      for (long bucket = region; bucket < index.buckets(); bucket += regions) {
        index.collect((int) bucket, eighths, items);
      }
    }

    private void saveCollected() {
      items.prefetchKeys();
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

    /** Returns true if more parts remain, and then the value is at the head of the queue. */
    private boolean savePart(Unfinished value) {
      view.find(partition, index, value.key().address(), (int) value.key().size(), value.hash());
      long cursor = sink.save(dbAtStart, view, value.cursor());
      if (cursor == DONE) {
        value.key().close();
      } else {
        unfinished.addFirst(new Unfinished(value.key(), value.hash(), cursor));
      }
      return cursor != DONE;
    }

    private void detach() {
      unfinished.forEach(value -> value.key().close());
      unfinished.clear();
      unsaved.close();
      next = regions;
      index.snapshots =
          Arrays.stream(index.snapshots).filter(other -> !equals(other)).toArray(Table[]::new);
    }
  }
}
