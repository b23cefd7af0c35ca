package io.holdfast.node.value.hash;

import io.holdfast.node.memory.Hash;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Snapshot;
import io.holdfast.node.store.Type;
import io.holdfast.node.text.Words;
import io.holdfast.node.value.Elements;
import io.holdfast.node.value.Gathered;
import io.holdfast.node.value.Packed;
import io.holdfast.node.value.table.MemberBatch;
import io.holdfast.node.value.table.MemberTable;
import java.util.Objects;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A reusable view of a hash, or of a set, whose members have no values. It has a cursor on one
 * member, which any change loses.
 *
 * <p>A small one lies in its item: a one-byte count, then its {@link Packed} members in the order
 * they came, each followed by its value. A larger one is a {@link MemberTable}, and stays one. A
 * dictionary that loses its last member is deleted.
 *
 * <p>{@link HashValue} adds fields that expire, and is the view to use for any stored hash.
 */
public sealed class Dictionary permits HashValue {
  /** These bound a search, which reads the members one by one, and the copy that growth makes. */
  static final int MOST_PACKED = 128;

  static final int LONGEST_PACKED = 4096;
  static final int COUNT_BYTES = 1;
  private static final int TABLE_BYTES_PER_MEMBER = 14;

  /** A part of a walk overruns by at most one step, so larger members are listed one by one. */
  private static final int SMALL_MEMBER = 256;

  private final Type type;
  private final boolean hasValues;
  final MemberTable table;
  private @Nullable MemberBatch batch;
  private @Nullable Entry entry;
  boolean packed;

  /** Whether some member has an expiry. In the packed form it follows the member's value. */
  boolean stamped;

  /** A packed value's first member and its end. Both are 0 if the key is absent. */
  long begin;

  long end;

  /** The address of a packed member, or else a ref. */
  long current;

  /** Where {@link #next} goes on: an address, or else the table's cursor after the batch. */
  private long upcoming;

  private int inBatch;

  /** The type is HASH or SET. */
  public Dictionary(Type type) {
    this(type, new MemberTable());
  }

  Dictionary(Type type, MemberTable table) {
    this.table = table;
    this.type = type;
    this.hasValues = type == Type.HASH;
  }

  /** About the memory that so many members take, given their bytes in all. */
  public static long bytesFor(long members, long bytes) {
    return bytes + members * TABLE_BYTES_PER_MEMBER;
  }

  /**
   * Shows what a key holds, which is nothing if it is absent.
   *
   * @throws io.holdfast.node.store.StoreException if it holds another type
   */
  @SuppressWarnings("ReferenceEquality") // Spares the garbage collector's barrier.
  public Dictionary at(Entry key) {
    if (key != entry) {
      entry = key;
    }
    locate();
    return this;
  }

  /** Finds the value again, after its item has changed. */
  final void locate() {
    Entry key = entry();
    boolean exists = key.holds(type);
    packed = !exists || key.isPacked();
    if (!packed) {
      table.at(key.blocks());
    } else if (exists) {
      long value = key.valueAddress();
      begin = value + COUNT_BYTES;
      end = value + key.valueLength();
    } else {
      begin = end = 0;
    }
  }

  public long size() {
    return stored();
  }

  /** How many members there are, whether or not they are shown. */
  final long stored() {
    if (packed) {
      return begin == 0 ? 0 : Mem.getUnsignedByte(begin - COUNT_BYTES);
    }
    return table.size();
  }

  public long member() {
    return packed ? Packed.bytes(current) : table.member(current);
  }

  public int memberLength() {
    return packed ? Packed.length(current) : table.memberLength(current);
  }

  public long value() {
    return packed ? Packed.bytes(Packed.next(current)) : table.payload(current);
  }

  public int valueLength() {
    return packed ? Packed.length(Packed.next(current)) : table.payloadLength(current);
  }

  /** Puts the cursor on a member, if it is there. */
  public boolean find(long member, int length) {
    current =
        packed ? findPacked(member, length) : table.find(member, length, Hash.of(member, length));
    return current != 0;
  }

  /**
   * Prepares an absent key for this many members, which must follow. Members taken from another
   * table come in order of hash, and would crowd one end of a table that grew as they came.
   */
  public void expect(long members) {
    if (members > MOST_PACKED) {
      unpack(members);
    }
  }

  /** Adds a member to a set, and returns whether it is new. */
  public boolean add(long member, int length) {
    return put(member, length, 0, 0);
  }

  /** Gives a member a value, and returns whether the member is new. */
  public boolean put(long member, int length, long value, int valueLength) {
    return packed
        ? putPacked(member, length, value, valueLength)
        : putInTable(member, length, value, valueLength);
  }

  /** Puts the members from this word on, each followed by any value. Returns how many are new. */
  public int putAll(Words words, int from) {
    int step = hasValues ? 2 : 1;
    int members = (words.count() - from) / step;
    if (packed && begin == 0 && members <= MOST_PACKED && pack(words, from, step)) {
      return members;
    }
    int added = 0;
    for (int i = from; i < words.count(); i += step) {
      long value = hasValues ? words.address(i + 1) : 0;
      int valueLength = hasValues ? words.length(i + 1) : 0;
      added += put(words.address(i), words.length(i), value, valueLength) ? 1 : 0;
    }
    return added;
  }

  /** Makes a new key with one allocation, unless the words are too long or a member repeats. */
  private boolean pack(Words words, int from, int step) {
    long bytes = 0;
    for (int i = from; i < words.count(); i++) {
      bytes += Packed.size(words.length(i));
    }
    if (bytes > LONGEST_PACKED || anyRepeats(words, from, step)) {
      return false;
    }
    long at = splice(end, 0, (int) bytes, (words.count() - from) / step);
    for (int i = from; i < words.count(); i++) {
      at = Packed.write(at, words.address(i), words.length(i));
    }
    return true;
  }

  private static boolean anyRepeats(Words words, int from, int step) {
    for (int i = from + step; i < words.count(); i += step) {
      int length = words.length(i);
      for (int j = from; j < i; j += step) {
        if (words.length(j) == length && Mem.equal(words.address(i), words.address(j), length)) {
          return true;
        }
      }
    }
    return false;
  }

  /** Returns whether the member was there. */
  public boolean remove(long member, int length) {
    boolean found = find(member, length);
    if (found) {
      removeFound();
    }
    return found;
  }

  /** Removes the member at the cursor. */
  public void removeFound() {
    if (stored() == 1) {
      entry().delete();
      locate();
    } else if (packed) {
      splice(current, (int) (after(current) - current), 0, -1);
    } else {
      table.remove(current);
      entry().modified();
    }
  }

  /** Puts the cursor before the first member, for {@link #next}. */
  public void rewind() {
    upcoming = packed ? begin : table.scan(0, MemberBatch.USUAL, batch());
    inBatch = 0;
  }

  /** Moves the cursor to the next member, if there is one. */
  public boolean next() {
    if (packed) {
      current = upcoming;
      upcoming = current == end ? end : after(current);
      return current != end;
    }
    while (inBatch == batch().size()) {
      if (upcoming == 0) {
        return false;
      }
      upcoming = table.scan(upcoming, MemberBatch.USUAL, batch());
      inBatch = 0;
    }
    current = batch().ref(inBatch++);
    return true;
  }

  /**
   * Puts the cursor on about {@code count} members in turn, or on all of a packed dictionary. A
   * scan starts and ends at 0, and meets every member that is there throughout.
   *
   * @return where the scan goes on
   */
  public long scan(long from, long count, Runnable visitor) {
    if (packed) {
      for (rewind(); next(); ) {
        visitor.run();
      }
      return 0;
    }
    long position = from;
    long left = count;
    do {
      position = table.scan(position, left, batch());
      for (int i = 0; i < batch().size(); i++, left--) {
        current = batch().ref(i);
        visitor.run();
      }
    } while (position != 0 && left > 0);
    return position;
  }

  /**
   * Has {@code words} list each member of the next part of the value, with the cursor on it.
   *
   * @return where the next part starts, or {@link Snapshot#DONE}
   */
  public long walk(long from, Elements out, Runnable words) {
    int step = entry().bytes() / stored() <= SMALL_MEMBER ? MemberBatch.USUAL : 1;
    Runnable element =
        () -> {
          words.run();
          out.endElement();
        };
    long next = from;
    do {
      next = scan(next, step, element);
    } while (next != 0 && !out.isFull());
    return next == 0 ? Snapshot.DONE : next;
  }

  /** Puts the cursor on any member. There must be one. */
  public void pickRandom() {
    if (packed) {
      current = begin;
      for (long i = ThreadLocalRandom.current().nextLong(stored()); i > 0; i--) {
        current = after(current);
      }
    } else {
      current = table.random(ThreadLocalRandom.current());
    }
  }

  /** Puts the cursor on this many different members in turn, which there must be. */
  public void sample(long count, Runnable visitor) {
    long left = size();
    if (!packed && count < left / 4) {
      pickDistinct(count, visitor);
      return;
    }
    // Selection sampling: Knuth, volume 2, section 3.4.2, algorithm S.
    rewind();
    for (long wanted = count; wanted > 0 && next(); left--) {
      if (ThreadLocalRandom.current().nextLong(left) < wanted) {
        visitor.run();
        wanted--;
      }
    }
  }

  private void pickDistinct(long count, Runnable visitor) {
    try (Gathered seen = new Gathered()) {
      while (seen.count() < count) {
        pickRandom();
        if (seen.addIfAbsent(member(), memberLength())) {
          visitor.run();
        }
      }
    }
  }

  private long findPacked(long member, int length) {
    for (long at = begin; at < end; at = after(at)) {
      if (Packed.is(at, member, length)) {
        return at;
      }
    }
    return 0;
  }

  private boolean putPacked(long member, int length, long value, int valueLength) {
    long found = findPacked(member, length);
    if (found != 0 && !hasValues) {
      return false;
    }
    int old = found == 0 ? 0 : (int) (afterValue(found) - found);
    int bytes = Packed.size(length) + (hasValues ? Packed.size(valueLength) : 0);
    if (end - begin - old + bytes > LONGEST_PACKED || (found == 0 && stored() == MOST_PACKED)) {
      unpack(stored());
      return putInTable(member, length, value, valueLength);
    }
    long at = found == 0 ? splice(end, 0, bytes, 1) : splice(found, old, bytes, 0);
    at = Packed.write(at, member, length);
    if (hasValues) {
      Packed.write(at, value, valueLength);
    }
    return found == 0;
  }

  private boolean putInTable(long member, int length, long value, int valueLength) {
    long hash = Hash.of(member, length);
    long found = table.find(member, length, hash);
    if (found != 0 && !hasValues) {
      return false;
    }
    long ref = found != 0 ? found : table.add(member, length, hash, valueLength);
    if (hasValues) {
      Mem.copy(value, table.resizePayload(ref, valueLength), valueLength);
    }
    entry().modified();
    return found == 0;
  }

  /** Replaces packed bytes with undefined ones, and returns their address. */
  final long splice(long at, int removed, int added, int members) {
    int offset = (int) (at - begin);
    int count = (int) stored() + members;
    long length = end - begin - removed + added;
    long value =
        begin == 0
            ? entry().put(type, COUNT_BYTES + added, Entry.NEVER)
            : Packed.splice(entry(), COUNT_BYTES + offset, removed, added);
    Mem.putByte(value, count);
    begin = value + COUNT_BYTES;
    end = begin + length;
    return begin + offset;
  }

  void unpack(long members) {
    table.create(entry().draft(), members);
    for (current = begin; current < end; current = after(current)) {
      int valueLength = hasValues ? valueLength() : 0;
      long ref =
          table.add(member(), memberLength(), Hash.of(member(), memberLength()), valueLength);
      if (hasValues) {
        Mem.copy(value(), table.payload(ref), valueLength);
      }
      unpacked(ref);
    }
    entry().install(type, begin == 0 ? Entry.NEVER : entry().expiry());
    locate();
  }

  /** The packed member at the cursor has been copied to the table. */
  void unpacked(long ref) {}

  /** The packed member after this one. */
  final long after(long member) {
    long next = afterValue(member);
    return stamped && next < end && PackedStamp.isAt(next) ? next + PackedStamp.BYTES : next;
  }

  final long afterValue(long member) {
    return hasValues ? Packed.next(Packed.next(member)) : Packed.next(member);
  }

  private MemberBatch batch() {
    if (batch == null) {
      batch = new MemberBatch();
    }
    return batch;
  }

  final Entry entry() {
    return Objects.requireNonNull(entry);
  }
}
