package io.holdfast.node.value;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Hash;
import io.holdfast.node.memory.Mem;
import java.util.function.LongConsumer;

/**
 * Copies of elements, held outside the store while one command builds its result. They stay put
 * when the store makes room, or replaces the value they came from.
 *
 * <p>{@link #addIfAbsent} and {@link #contains} may not follow a plain {@link #add}. Read the
 * elements as {@link Packed} ones, from {@link #begin} to {@link #end}.
 */
public final class Gathered implements AutoCloseable {
  private static final int OFFSET_BITS = 40;
  private static final long OFFSET_MASK = (1L << OFFSET_BITS) - 1;
  private static final long FEWEST_SLOTS = 64;

  private final Buffer elements = new Buffer();

  /** Probed linearly. A slot is 0, or the top of an element's hash over its offset plus one. */
  private final Buffer slots = new Buffer();

  private final LongConsumer meter;
  private long count;

  /** For elements that the reply holds too, so that its limit is theirs. */
  public Gathered() {
    this(_ -> {});
  }

  /** The meter hears of each growth beforehand, in bytes. */
  public Gathered(LongConsumer meter) {
    this.meter = meter;
  }

  public long count() {
    return count;
  }

  public long bytes() {
    return elements.size();
  }

  /** Good until the next element is added. */
  public long begin() {
    return elements.address();
  }

  public long end() {
    return elements.end();
  }

  /** An empty one with the same meter. */
  public Gathered sibling() {
    return new Gathered(meter);
  }

  public void add(long address, int length) {
    meter.accept(Packed.size(length));
    Packed.write(elements.extend(Packed.size(length)), address, length);
    count++;
  }

  /** Returns whether the element is new. */
  public boolean addIfAbsent(long address, int length) {
    if (count * 2 * Long.BYTES >= slots.size()) {
      growSlots();
    }
    boolean absent = claim(address, length, elements.size());
    if (absent) {
      add(address, length);
    }
    return absent;
  }

  public boolean contains(long address, int length) {
    return count > 0 && Mem.getLong(slotOf(Hash.of(address, length), address, length)) != 0;
  }

  private boolean claim(long address, int length, long offset) {
    long hash = Hash.of(address, length);
    long slot = slotOf(hash, address, length);
    boolean free = Mem.getLong(slot) == 0;
    if (free) {
      Mem.putLong(slot, (hash & ~OFFSET_MASK) | (offset + 1));
    }
    return free;
  }

  private long slotOf(long hash, long address, int length) {
    for (long at = hash * Long.BYTES; ; at += Long.BYTES) {
      long slot = slots.address() + (at & (slots.size() - 1));
      long held = Mem.getLong(slot);
      if (held == 0
          || ((held ^ hash) >>> OFFSET_BITS == 0
              && Packed.is(begin() + (held & OFFSET_MASK) - 1, address, length))) {
        return slot;
      }
    }
  }

  private void growSlots() {
    long bytes = Math.max(FEWEST_SLOTS * Long.BYTES, slots.size() * 2);
    meter.accept(bytes - slots.size());
    slots.close();
    Mem.fill(slots.extend(bytes), bytes, 0);
    for (long at = begin(); at < end(); at = Packed.next(at)) {
      claim(Packed.bytes(at), Packed.length(at), at - begin());
    }
  }

  @Override
  public void close() {
    elements.close();
    slots.close();
  }
}
