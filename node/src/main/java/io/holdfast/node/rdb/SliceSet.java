package io.holdfast.node.rdb;

import java.util.concurrent.ThreadLocalRandom;

/** Strings copied off the heap, in an open-addressed table whose hash a client cannot foresee. */
final class SliceSet implements AutoCloseable {
  /** A slot is a hash, which is never 0, and where the string's length and bytes are. */
  private static final int SLOT_BYTES = 16;

  private static final int FEWEST_SLOTS = 32;

  private final long seed = ThreadLocalRandom.current().nextLong();
  private final long multiplier = ThreadLocalRandom.current().nextLong() | 1;
  private final Scratch strings = new Scratch();
  private Scratch slots = new Scratch();
  private long count;

  /** Returns false if the string was already there. */
  boolean add(Slice string) {
    if (4 * count * SLOT_BYTES >= 3 * slots.size()) {
      grow();
    }
    long hash = hash(string);
    long slot = home(hash);
    for (; slots.longAt(slot) != 0; slot = next(slot)) {
      long at = slots.longAt(slot + Long.BYTES);
      if (slots.longAt(slot) == hash
          && string.matches(strings.segment(), at + Long.BYTES, strings.longAt(at))) {
        return false;
      }
    }
    fill(slot, hash, strings.size());
    strings.putLong(string.length());
    strings.put(string);
    count++;
    return true;
  }

  void clear() {
    strings.clear();
    slots.close();
    count = 0;
  }

  private void grow() {
    try (Scratch old = slots) {
      slots = new Scratch();
      slots.extend(Math.max(FEWEST_SLOTS * SLOT_BYTES, 2 * old.size()));
      slots.segment().fill((byte) 0);
      for (long from = 0; from < old.size(); from += SLOT_BYTES) {
        long hash = old.longAt(from);
        if (hash != 0) {
          long slot = home(hash);
          while (slots.longAt(slot) != 0) {
            slot = next(slot);
          }
          fill(slot, hash, old.longAt(from + Long.BYTES));
        }
      }
    }
  }

  private void fill(long slot, long hash, long at) {
    slots.setLong(slot, hash);
    slots.setLong(slot + Long.BYTES, at);
  }

  private long home(long hash) {
    return hash & (slots.size() - SLOT_BYTES);
  }

  private long next(long slot) {
    return home(slot + SLOT_BYTES);
  }

  private long hash(Slice string) {
    long hash = mix(seed ^ string.length());
    int at = 0;
    for (; at + Long.BYTES <= string.length(); at += Long.BYTES) {
      hash = mix(hash ^ string.segment().get(Scratch.LONG, string.offset() + at));
    }
    long tail = 0;
    for (; at < string.length(); at++) {
      tail = (tail << Byte.SIZE) | string.byteAt(at);
    }
    return mix(mix(hash ^ tail)) | 1;
  }

  private long mix(long value) {
    return (value * multiplier) ^ Math.unsignedMultiplyHigh(value, multiplier);
  }

  @Override
  public void close() {
    strings.close();
    slots.close();
  }
}
