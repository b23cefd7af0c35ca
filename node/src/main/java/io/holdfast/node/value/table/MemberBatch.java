package io.holdfast.node.value.table;

import io.holdfast.node.memory.Hash;
import io.holdfast.node.memory.Mem;

/**
 * Members that are looked up or listed together, so that their cache misses overlap. It holds
 * addresses, which are good only until the memory they point into next changes.
 */
public final class MemberBatch {
  /** Enough to keep the memory system busy, and few enough to stay in the first-level cache. */
  public static final int USUAL = 64;

  /** Leaves room for a scan to finish a run of members whose hashes begin alike. */
  public static final int CAPACITY = 2 * USUAL;

  private final long[] addresses = new long[CAPACITY];
  private final int[] lengths = new int[CAPACITY];
  private final long[] hashes = new long[CAPACITY];
  final long[] refs = new long[CAPACITY];
  final long[] places = new long[CAPACITY];
  int size;

  /** Takes the result of loads that are made only to fill the cache, so that they are kept. */
  long touched;

  public int size() {
    return size;
  }

  public boolean isFull() {
    return size >= USUAL;
  }

  public void clear() {
    size = 0;
  }

  /** Adds a member to be looked up. */
  public void add(long address, int length) {
    set(size++, address, length);
  }

  /** Adds a record for {@link MemberTable#load}. */
  public void addRef(long ref) {
    refs[size++] = ref;
  }

  /** Moves the member at {@code from} to the earlier place {@code to}, to filter in place. */
  public void move(int from, int to) {
    addresses[to] = addresses[from];
    lengths[to] = lengths[from];
    hashes[to] = hashes[from];
    refs[to] = refs[from];
  }

  public void truncate(int newSize) {
    size = newSize;
  }

  public long address(int i) {
    return addresses[i];
  }

  public int length(int i) {
    return lengths[i];
  }

  public long hash(int i) {
    if (hashes[i] == 0) {
      hashes[i] = Hash.of(addresses[i], lengths[i]);
    }
    return hashes[i];
  }

  /** The member's record in the table that last filled or searched this batch, or 0. */
  public long ref(int i) {
    return refs[i];
  }

  /** Loads each place into the cache. The shorter this loop, the more misses are in flight. */
  void touchPlaces() {
    long sum = 0;
    for (int i = 0; i < size; i++) {
      sum += Mem.getByte(places[i]);
    }
    touched = sum;
  }

  void set(int i, long address, int length) {
    addresses[i] = address;
    lengths[i] = length;
    hashes[i] = 0;
  }
}
