package io.holdfast.node.store;

import io.holdfast.node.memory.Mem;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;

/**
 * Short strings in the form in which snapshots carry them: many to a record, with nothing to parse.
 * Most keys of a cache are such, so this decides how long a sync, a move, a save and a start take.
 * The form is its own, and stays when the layout of an {@link Item} changes.
 *
 * <pre>
 * | key length: 14 bits | expires | has attributes | value length: 16 bits |   little-endian
 * | expiry, epoch ms: 8 |                                                      if it expires
 * | flags: 4 | token: 8 |                                                      if it has attributes
 * | key | value |
 * </pre>
 *
 * {@link StringLoader} reads it into a store, and {@link #read} for anyone else.
 */
public final class StringRun {
  static final int HEADER_BYTES = Integer.BYTES;
  static final int LONGEST_KEY = (1 << 14) - 1;
  static final int EXPIRES = 1 << 14;
  static final int ATTRIBUTED = 1 << 15;
  static final int ATTRIBUTE_BYTES = Integer.BYTES + Long.BYTES;

  /** Takes one string. Its key is at a position in the buffer, and its value follows. */
  public interface Visitor {
    void accept(int key, int keyLength, int valueLength, long expiry, int flags, long token);
  }

  private final Items strings = new Items();
  private final Items others = new Items();
  private int bytes;

  StringRun() {}

  public int count() {
    return strings.size();
  }

  public int bytes() {
    return bytes;
  }

  /** Fills {@link #bytes} bytes. */
  public void writeTo(long address) {
    long at = address;
    for (int i = 0; i < strings.size(); i++) {
      at = write(strings.get(i), at);
    }
  }

  /** Shows the visitor each string of a run that is known to be whole. */
  public static void read(ByteBuffer run, Visitor visitor) {
    run.order(ByteOrder.LITTLE_ENDIAN);
    for (int at = run.position(); at < run.limit(); at += size(run.getInt(at))) {
      int header = run.getInt(at);
      int key = at + keyOffset(header);
      boolean attributed = (header & ATTRIBUTED) != 0;
      visitor.accept(
          key,
          keyLength(header),
          valueLength(header),
          (header & EXPIRES) != 0 ? run.getLong(at + HEADER_BYTES) : Entry.NEVER,
          attributed ? run.getInt(key - ATTRIBUTE_BYTES) : 0,
          attributed ? run.getLong(key - Long.BYTES) : 0);
    }
  }

  /** Becomes the run of those items that it can carry, and returns the others. */
  Items take(Items items) {
    strings.clear();
    others.clear();
    bytes = 0;
    for (int i = 0; i < items.size(); i++) {
      long item = items.get(i);
      int shape = Item.shape(item);
      int keyLength = Item.keyLength(item);
      if (Item.isPackedString(shape) && keyLength <= LONGEST_KEY) {
        strings.add(item);
        bytes += size(header(shape, keyLength, Item.valueLength(item)));
      } else {
        others.add(item);
      }
    }
    return others;
  }

  static int size(int header) {
    return keyOffset(header) + keyLength(header) + valueLength(header);
  }

  static int keyOffset(int header) {
    return HEADER_BYTES
        + ((header & EXPIRES) != 0 ? Long.BYTES : 0)
        + ((header & ATTRIBUTED) != 0 ? ATTRIBUTE_BYTES : 0);
  }

  static int keyLength(int header) {
    return header & LONGEST_KEY;
  }

  static int valueLength(int header) {
    return header >>> 16;
  }

  private static int header(int shape, int keyLength, int valueLength) {
    return keyLength
        | ((shape & Item.EXPIRES) != 0 ? EXPIRES : 0)
        | ((shape & Item.EXTENDED) != 0 ? ATTRIBUTED : 0)
        | valueLength << 16;
  }

  private static long write(long item, long at) {
    int header = header(Item.shape(item), Item.keyLength(item), Item.valueLength(item));
    long key = at + keyOffset(header);
    Mem.putInt(at, header);
    if ((header & EXPIRES) != 0) {
      Mem.putLong(at + HEADER_BYTES, Item.expiry(item));
    }
    if ((header & ATTRIBUTED) != 0) {
      Mem.putInt(key - ATTRIBUTE_BYTES, Item.flags(item));
      Mem.putLong(key - Long.BYTES, Item.token(item));
    }
    Mem.copy(Item.key(item), key, (long) keyLength(header) + valueLength(header));
    return at + size(header);
  }
}
