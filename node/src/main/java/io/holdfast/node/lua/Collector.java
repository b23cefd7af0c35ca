package io.holdfast.node.lua;

import io.holdfast.node.memory.Mem;

/**
 * Lua's garbage collector and its table of strings, in the state that all threads share.
 *
 * <pre>
 * | 0 string buckets | 8 string count | 12 bucket count | 32 current white | 33 phase |
 * | 40 newest object | 112 threshold | 120 bytes in use | 144 pause | 148 step multiplier |
 * </pre>
 *
 * <p>Strings and tables are made here in Java, exactly as {@code lstring.c} and {@code ltable.c}
 * would, which saves a call down to Lua and others back up to the allocator for each. Nothing is
 * collected while Java works, except in {@link #catchUp} and in calls to Lua code, so addresses of
 * values stay good in between.
 */
final class Collector {
  private static final int BUCKETS = 0;
  private static final int STRING_COUNT = 8;
  private static final int BUCKET_COUNT = 12;
  private static final int CURRENT_WHITE = 32;
  private static final int PHASE = 33;
  private static final int NEWEST = 40;
  private static final int THRESHOLD = 112;
  private static final int IN_USE = 120;
  private static final int PAUSE = 144;
  private static final int STEP_MULTIPLIER = 148;

  private static final int WHITES = 3;
  private static final int RESTING = 0;
  private static final int SWEEPING_STRINGS = 2;
  private static final int STEP = 5;
  private static final int DEFAULT_PERCENT = 200;

  /** Below this, a cycle would spend most of its time marking the libraries again. */
  private static final long SMALLEST_THRESHOLD = 256 * 1024;

  private static final int HASH_SHIFT = NativeLibrary.get().hashShift();

  private final long state;
  private final LuaHeap heap;

  /** Keeps the JIT from dropping the loads of {@link #prefetch}. */
  long touched;

  Collector(long state, LuaHeap heap) {
    this.state = state;
    this.heap = heap;
  }

  long bytesInUse() {
    return Mem.getLong(state + IN_USE);
  }

  /** Does the collecting that Java's allocations have put off. */
  void catchUp(long thread) {
    long debt = bytesInUse() - Mem.getLong(state + THRESHOLD);
    if (debt >= 0) {
      LuaApi.collect(thread, STEP, (int) (debt >> 10));
    }
  }

  /** Keeps the API from collecting until {@link #release} is given the result. */
  long hold() {
    long threshold = Mem.getLong(state + THRESHOLD);
    Mem.putLong(state + THRESHOLD, Long.MAX_VALUE);
    return threshold;
  }

  void release(long threshold) {
    Mem.putLong(state + THRESHOLD, threshold);
  }

  /** Skips the next cycle if most of the heap is a value just built, as it would find little. */
  void noteLiveSince(long bytesBefore) {
    long inUse = bytesInUse();
    if (inUse > 2 * bytesBefore && Mem.getByte(state + PHASE) == RESTING) {
      release(Math.max(2 * inUse, Mem.getLong(state + THRESHOLD)));
    }
  }

  /** Undoes whatever a script has set through {@code collectgarbage}. */
  void restoreSettings() {
    Mem.putInt(state + PAUSE, DEFAULT_PERCENT);
    Mem.putInt(state + STEP_MULTIPLIER, DEFAULT_PERCENT);
    long threshold = Mem.getLong(state + THRESHOLD);
    if (threshold < 0 || threshold > 2 * bytesInUse()) {
      threshold = 2 * bytesInUse();
    }
    boolean resting = Mem.getByte(state + PHASE) == RESTING;
    release(resting ? Math.max(threshold, SMALLEST_THRESHOLD) : threshold);
  }

  /** Returns the one Lua string with these bytes. */
  long intern(long chars, int length) {
    int hash = hash(chars, length);
    int white = Mem.getByte(state + CURRENT_WHITE) & WHITES;
    long bucket = bucket(Mem.getLong(state + BUCKETS), Mem.getInt(state + BUCKET_COUNT), hash);
    for (long string = Mem.getLong(bucket); string != 0; string = Mem.getLong(string)) {
      if (Mem.getInt(string + Values.HASH) == hash
          && Values.length(string) == length
          && Mem.equal(Values.chars(string), chars, length)) {
        int colour = Mem.getByte(string + Values.COLOUR);
        if ((colour & (white ^ WHITES)) != 0) {
          Mem.putByte(string + Values.COLOUR, colour ^ WHITES); // Dead but not yet swept: revive.
        }
        return string;
      }
    }
    long string = allocate(Values.STRING_HEADER + 1L + length);
    Values.initializeString(string, white, hash, chars, length);
    prepend(bucket, string);
    Mem.putInt(state + STRING_COUNT, Mem.getInt(state + STRING_COUNT) + 1);
    expectStrings(0);
    return string;
  }

  /** Returns a new table with room for this much. One with no fields has {@code noNodes}. */
  long newTable(int elements, int fields, long noNodes) {
    int nodes = fields <= 1 ? fields : Integer.highestOneBit(fields - 1) << 1;
    long table = allocate(Values.TABLE_BYTES);
    Values.initializeTable(
        table,
        Mem.getByte(state + CURRENT_WHITE) & WHITES,
        elements == 0 ? 0 : allocate((long) elements * Values.SLOT_BYTES),
        elements,
        nodes == 0 ? noNodes : allocate((long) nodes * Values.NODE_BYTES),
        nodes);
    prepend(state + NEWEST, table);
    return table;
  }

  /** Loads the buckets of these hashes, then their strings, so that the cache misses overlap. */
  void prefetch(int[] hashes, int count) {
    long buckets = Mem.getLong(state + BUCKETS);
    int bucketCount = Mem.getInt(state + BUCKET_COUNT);
    long sum = 0;
    for (int i = 0; i < count; i++) {
      sum += Mem.getLong(bucket(buckets, bucketCount, hashes[i]));
    }
    for (int i = 0; i < count; i++) {
      long string = Mem.getLong(bucket(buckets, bucketCount, hashes[i]));
      sum += Mem.getLong(string == 0 ? state : string);
    }
    touched = sum;
  }

  /** Grows the table of strings in one step to hold this many more. */
  void expectStrings(int more) {
    int wanted = Mem.getInt(state + STRING_COUNT) + more;
    if (wanted > Mem.getInt(state + BUCKET_COUNT)
        && Mem.getByte(state + PHASE) != SWEEPING_STRINGS) {
      rehash(Integer.highestOneBit(wanted - 1) << 1);
    }
  }

  private void rehash(int count) {
    long oldBuckets = Mem.getLong(state + BUCKETS);
    long oldBytes = 8L * Mem.getInt(state + BUCKET_COUNT);
    long buckets = allocate(8L * count);
    Mem.fill(buckets, 8L * count, 0);
    for (long old = oldBuckets; old < oldBuckets + oldBytes; old += 8) {
      for (long string = Mem.getLong(old); string != 0; ) {
        long next = Mem.getLong(string);
        prepend(bucket(buckets, count, Mem.getInt(string + Values.HASH)), string);
        string = next;
      }
    }
    heap.free(oldBuckets, oldBytes);
    Mem.putLong(state + IN_USE, bytesInUse() - oldBytes);
    Mem.putLong(state + BUCKETS, buckets);
    Mem.putInt(state + BUCKET_COUNT, count);
  }

  private long allocate(long bytes) {
    Mem.putLong(state + IN_USE, bytesInUse() + bytes);
    return heap.allocate(bytes);
  }

  private static void prepend(long list, long object) {
    Mem.putLong(object, Mem.getLong(list));
    Mem.putLong(list, object);
  }

  private static long bucket(long buckets, int count, int hash) {
    return buckets + 8L * (hash & (count - 1));
  }

  static int hash(long chars, int length) {
    int hash = length;
    int step = (length >> HASH_SHIFT) + 1;
    for (int i = length; i >= step; i -= step) {
      hash ^= (hash << 5) + (hash >>> 2) + Mem.getUnsignedByte(chars + i - 1);
    }
    return hash;
  }
}
