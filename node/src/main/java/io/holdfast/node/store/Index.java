package io.holdfast.node.store;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.memory.PagePool;
import io.holdfast.node.memory.Slabs;
import java.util.Arrays;

/**
 * The items of one database in one partition, by key: a linear hash table (Litwin, 1980).
 *
 * <p>It grows and shrinks a bucket at a time, so it never stops to resize and always costs under
 * eight bytes a key. A bucket is one cache line, and a one-byte tag from the hash spares nearly all
 * visits to the wrong item.
 *
 * <pre>| 0 overflow list's reference | 4 twelve tags, 0 if empty | 16 twelve references |</pre>
 *
 * A <em>slot</em> is the address of an item's reference, good until the next insertion or removal.
 */
final class Index {
  static final int RETIRED = -1;
  static final int ALL_EIGHTHS = 0xff;

  private static final int BUCKET_BYTES = 64;
  private static final int TAGS = 4;
  private static final int REFERENCES = 16;
  private static final int WIDTH = 12;
  private static final int PAGE_SHIFT = 9;
  private static final int BUCKETS_PER_PAGE = 1 << PAGE_SHIFT;
  private static final int SPLIT_ABOVE = 9;
  private static final int MERGE_BELOW = 3;
  private static final long EACH_BYTE = 0x0101010101010101L;
  private static final long LOW_SEVEN = 0x7f7f7f7f7f7f7f7fL;
  private static final Snapshot.Table[] NO_SNAPSHOTS = {};

  private final PagePool pool;
  private final Slabs slabs;
  private final Items moving = new Items();
  private long[] pages = new long[1];
  private int buckets;
  private long size;

  /** How many items have room kept for them, and have yet to be inserted. */
  private long expected;

  /** The database this index serves now, or {@link #RETIRED} once flushed. */
  int db;

  /** How many of the items expire. */
  long expiring;

  /** How many items have elements that expire. */
  long withExpiringElements;

  /** The snapshots that have yet to finish with this index. It does not shrink meanwhile. */
  Snapshot.Table[] snapshots = NO_SNAPSHOTS;

  Index(PagePool pool, Slabs slabs, int db) {
    this.pool = pool;
    this.slabs = slabs;
    this.db = db;
  }

  long size() {
    return size;
  }

  int buckets() {
    return buckets;
  }

  long bytes() {
    return (long) Math.ceilDiv(buckets, BUCKETS_PER_PAGE) * BUCKETS_PER_PAGE * BUCKET_BYTES;
  }

  long item(long slot) {
    return pool.address(Mem.getInt(slot));
  }

  /** Returns the key's slot, or 0. */
  long find(long hash, long key, int length) {
    if (size == 0) {
      return 0;
    }
    long bucket = address(bucketOf(hash, buckets));
    int tag = tagOf(hash);
    for (long found = matches(bucket, tag); found != 0; found &= found - 1) {
      long slot = slot(bucket, position(found));
      if (Item.hasKey(item(slot), key, length)) {
        return slot;
      }
    }
    long list = overflow(bucket);
    for (int i = Overflow.count(list) - 1; i >= 0; i--) {
      long slot = Overflow.slot(list, i);
      if (Overflow.tag(slot) == tag && Item.hasKey(item(slot), key, length)) {
        return slot;
      }
    }
    return 0;
  }

  /** The key must be absent. */
  void insert(long hash, long item) {
    if (size >= (long) buckets * SPLIT_ABOVE) {
      split();
    }
    place(hash, item);
    size++;
    expected = Math.max(0, expected - 1);
  }

  /**
   * Grows now, while there are few items to move, for about this many more. It does not shrink for
   * want of them, so at least seven eighths must come.
   */
  void expect(long items) {
    expected = items - items / 8;
    while (size + items > (long) buckets * SPLIT_ABOVE) {
      split();
    }
  }

  void replace(long slot, long item) {
    Mem.putInt(slot, pool.reference(item));
  }

  void remove(long hash, long slot) {
    long bucket = address(bucketOf(hash, buckets));
    long list = overflow(bucket);
    boolean inBucket = slot > bucket && slot < bucket + BUCKET_BYTES;
    int tag = 0;
    if (list != 0) {
      long last = Overflow.slot(list, Overflow.count(list) - 1);
      tag = Overflow.tag(last);
      if (inBucket) {
        Mem.putInt(slot, Mem.getInt(last));
      } else {
        Overflow.set(slot, Mem.getInt(last), tag);
      }
      setOverflow(bucket, Overflow.resize(slabs, list, Overflow.count(list) - 1));
    }
    if (inBucket) {
      Mem.putByte(bucket + TAGS + (slot - bucket - REFERENCES) / Integer.BYTES, tag);
    }
    size--;
    shrink();
  }

  /** Follows an overflow list that has moved, if it is this index's. */
  boolean overflowMoved(long hash, long from, long to) {
    if (size == 0 || overflow(address(bucketOf(hash, buckets))) != from) {
      return false;
    }
    setOverflow(address(bucketOf(hash, buckets)), to);
    return true;
  }

  /** Adds the items of one bucket to {@code into}. */
  void collect(int number, Items into) {
    collect(number, ALL_EIGHTHS, into);
  }

  /** The same for some eighths of it, which the tags tell apart without a look at any item. */
  void collect(int number, int eighths, Items into) {
    long bucket = address(number);
    for (int i = 0; i < WIDTH; i++) {
      int tag = Mem.getByte(bucket + TAGS + i);
      if (tag != 0 && (eighths & eighthOfTag(tag)) != 0) {
        into.add(item(slot(bucket, i)));
      }
    }
    long list = overflow(bucket);
    for (int i = Overflow.count(list) - 1; i >= 0; i--) {
      if ((eighths & eighthOfTag(Overflow.tag(Overflow.slot(list, i)))) != 0) {
        into.add(item(Overflow.slot(list, i)));
      }
    }
  }

  /** The bit, in a byte, of the eighth of its bucket that a key is in. */
  static int eighthOf(long hash) {
    return eighthOfTag(tagOf(hash));
  }

  private static int eighthOfTag(int tag) {
    return 1 << (tag & 7);
  }

  /**
   * Collects the bucket at a cursor and returns the next cursor, 0 after the last.
   *
   * <p>The cursor counts with its bits reversed, as in Redis. In that order a bucket covers one
   * interval of hashes, which a split only cuts in two: so a scan meets every item that is present
   * throughout, however the table changes between steps.
   */
  int scan(int cursor, Items into) {
    if (size == 0) {
      return 0;
    }
    int number = bucketOf(cursor, buckets);
    collect(number, into);
    int half = Integer.highestOneBit(buckets);
    boolean hasSplit = (number & (half - 1)) < buckets - half;
    int mask = hasSplit ? 2 * half - 1 : half - 1;
    return Integer.reverse(Integer.reverse(cursor | ~mask) + 1);
  }

  /** Without the lock: most likely the key's bucket, and in any case readable. */
  long guessBucket(long hash) {
    int number = bucketOf(hash, Math.max(1, buckets));
    long[] known = pages;
    long page = number >>> PAGE_SHIFT < known.length ? known[number >>> PAGE_SHIFT] : 0;
    return page == 0
        ? pool.address(0)
        : page + (long) (number & (BUCKETS_PER_PAGE - 1)) * BUCKET_BYTES;
  }

  /** A bit for each of a bucket's items that has the key's tag. */
  static long candidates(long bucket, long hash) {
    return matches(bucket, tagOf(hash));
  }

  /** The reference of the candidate with the lowest bit. */
  static int firstReference(long bucket, long candidates) {
    return Mem.getInt(slot(bucket, position(candidates)));
  }

  static int overflowReference(long bucket) {
    return Mem.getInt(bucket);
  }

  /** A reference with the key's tag among the first slots of what may be an overflow list, or 0. */
  static int guessSpilledReference(long list, long hash) {
    for (int i = Math.min(Overflow.count(list), WIDTH) - 1; i >= 0; i--) {
      if (Overflow.tag(Overflow.slot(list, i)) == tagOf(hash)) {
        return Mem.getInt(Overflow.slot(list, i));
      }
    }
    return 0;
  }

  /** Gives up one bucket if the table is far too large for its items. */
  boolean shrink() {
    boolean sparse = isSparse();
    if (sparse) {
      merge();
    }
    return sparse;
  }

  private boolean isSparse() {
    return snapshots.length == 0
        && buckets > 0
        && expected == 0
        && (size == 0 || size < (long) (buckets - 1) * MERGE_BELOW);
  }

  private void split() {
    int added = buckets;
    if (added % BUCKETS_PER_PAGE == 0) {
      if (added >>> PAGE_SHIFT == pages.length) {
        pages = Arrays.copyOf(pages, pages.length * 2);
      }
      pages[added >>> PAGE_SHIFT] = slabs.allocatePages(BUCKETS_PER_PAGE * BUCKET_BYTES);
    }
    clear(address(added));
    buckets++;
    if (added > 0) {
      empty(added - Integer.highestOneBit(added), moving);
      placeMoving();
    }
  }

  private void merge() {
    takeLastBucket(moving);
    size += moving.size();
    placeMoving();
  }

  /** Drops the last bucket, and leaves the items it held in {@code into}. */
  void takeLastBucket(Items into) {
    empty(--buckets, into);
    size -= into.size();
    if (buckets % BUCKETS_PER_PAGE == 0) {
      slabs.free(pages[buckets >>> PAGE_SHIFT]);
      pages[buckets >>> PAGE_SHIFT] = 0;
    }
  }

  private void empty(int number, Items into) {
    long bucket = address(number);
    into.clear();
    collect(number, into);
    Overflow.resize(slabs, overflow(bucket), 0);
    clear(bucket);
  }

  private void placeMoving() {
    moving.prefetch();
    for (int i = 0; i < moving.size(); i++) {
      place(Item.hash(moving.get(i)), moving.get(i));
    }
  }

  private void place(long hash, long item) {
    long bucket = address(bucketOf(hash, buckets));
    long free = matches(bucket, 0);
    if (free != 0) {
      Mem.putByte(bucket + TAGS + position(free), tagOf(hash));
      replace(slot(bucket, position(free)), item);
    } else {
      int count = Overflow.count(overflow(bucket));
      long list = Overflow.resize(slabs, overflow(bucket), count + 1);
      Overflow.set(Overflow.slot(list, count), pool.reference(item), tagOf(hash));
      setOverflow(bucket, list);
    }
  }

  private static void clear(long bucket) {
    Mem.putLong(bucket, 0);
    Mem.putLong(bucket + Long.BYTES, 0);
  }

  private long overflow(long bucket) {
    return Mem.getInt(bucket) == 0 ? 0 : pool.address(Mem.getInt(bucket));
  }

  private void setOverflow(long bucket, long list) {
    Mem.putInt(bucket, list == 0 ? 0 : pool.reference(list));
  }

  private long address(int number) {
    return pages[number >>> PAGE_SHIFT] + (long) (number & (BUCKETS_PER_PAGE - 1)) * BUCKET_BYTES;
  }

  private static int bucketOf(long hash, int buckets) {
    int mask = -1 >>> Integer.numberOfLeadingZeros(buckets);
    int number = (int) hash & mask;
    // Without a branch, which would be a coin toss: drop the top bit if that bucket is yet to come.
    return number & (mask >>> ((buckets - 1 - number) >>> 31));
  }

  private static int tagOf(long hash) {
    return Math.max(1, (int) (hash >>> 32) & 0xff);
  }

  private static long slot(long bucket, int position) {
    return bucket + REFERENCES + (long) position * Integer.BYTES;
  }

  /** Compares all twelve tags at once. Bit 8n+7 stands for tag n, and bit 8n+3 for tag 8+n. */
  private static long matches(long bucket, int tag) {
    long wanted = tag * EACH_BYTE;
    long first = zeroBytes(Mem.getLong(bucket + TAGS) ^ wanted);
    long rest = zeroBytes(Mem.getInt(bucket + TAGS + Long.BYTES) ^ wanted) & 0xffffffffL;
    return first | rest >>> 4;
  }

  private static int position(long matches) {
    int bit = Long.numberOfTrailingZeros(matches);
    return (bit >>> 3) + ((~bit & 4) << 1);
  }

  private static long zeroBytes(long word) {
    return ~(((word & LOW_SEVEN) + LOW_SEVEN) | word | LOW_SEVEN);
  }
}
