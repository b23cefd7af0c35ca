package io.holdfast.ops.load;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;

/** Commands that are sent together, each with its database, slot and offset. */
final class Batch {
  /** Commands for one database, as RESP. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  record Part(int database, byte[] commands, int count) {}

  static final int FULL_BYTES = 512 << 10;

  private final long time;
  private byte[] bytes = new byte[16 << 10];
  private int[] ends = new int[256];
  private int[] places = new int[256];
  private long[] offsets = new long[256];
  private int count;
  private Cursor end = Cursor.START;

  Batch(long time) {
    this.time = time;
  }

  /** The time at which its commands run. */
  long time() {
    return time;
  }

  /** Where the source's changes go on after it. */
  Cursor end() {
    return end;
  }

  void endAt(Cursor cursor) {
    end = cursor;
  }

  int size() {
    return startOf(count);
  }

  void add(int database, int slot, long offset, byte[] command, int from, int length) {
    int at = size();
    if (length > bytes.length - at) {
      bytes = Arrays.copyOf(bytes, Math.max(at + length, Math.min(8 * at, FULL_BYTES)));
    }
    if (count == ends.length) {
      ends = Arrays.copyOf(ends, 4 * count);
      places = Arrays.copyOf(places, 4 * count);
      offsets = Arrays.copyOf(offsets, 4 * count);
    }
    System.arraycopy(command, from, bytes, at, length);
    ends[count] = at + length;
    places[count] = (slot << Byte.SIZE) | database;
    offsets[count++] = offset;
  }

  /** The commands past an offset that may concern these slots. */
  List<Part> select(BitSet slots, long after) {
    List<Part> parts = new ArrayList<>();
    var out = new ByteArrayOutputStream(size());
    for (int i = 0; i < count; ) {
      int database = databaseOf(i);
      int taken = 0;
      out.reset();
      while (i < count && databaseOf(i) == database) {
        int first = i;
        while (i < count && databaseOf(i) == database && isWanted(i, slots, after)) {
          i++;
        }
        out.write(bytes, startOf(first), startOf(i) - startOf(first));
        taken += i - first;
        i += i == first ? 1 : 0;
      }
      if (taken > 0) {
        parts.add(new Part(database, out.toByteArray(), taken));
      }
    }
    return parts;
  }

  private boolean isWanted(int i, BitSet slots, long after) {
    int slot = places[i] >> Byte.SIZE;
    return offsets[i] > after && (slot < 0 || slots.get(slot));
  }

  private int databaseOf(int i) {
    return places[i] & 0xff;
  }

  private int startOf(int i) {
    return i == 0 ? 0 : ends[i - 1];
  }
}
