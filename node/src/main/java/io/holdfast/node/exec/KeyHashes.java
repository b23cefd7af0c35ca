package io.holdfast.node.exec;

import io.holdfast.node.command.Args;

/** The hashes of very many of a command's keys, as a set that never changes: 11 bytes for each. */
final class KeyHashes {
  /** Open addressing, three quarters full. 0 is an empty slot. */
  private final long[] slots;

  KeyHashes(Args args, int first, int last) {
    slots = new long[slotsFor(last - first + 1)];
    for (int i = first; i <= last; i++) {
      long stored = stored(args.hash(i));
      slots[find(stored)] = stored;
    }
  }

  static long bytesFor(int keys) {
    return (long) Long.BYTES * slotsFor(keys);
  }

  boolean contains(long hash) {
    return slots[find(stored(hash))] != 0;
  }

  /** The slot that holds this, or the empty one that would. */
  private int find(long stored) {
    int at = (int) Math.unsignedMultiplyHigh(stored, slots.length);
    while (slots[at] != 0 && slots[at] != stored) {
      at = at + 1 == slots.length ? 0 : at + 1;
    }
    return at;
  }

  private static long stored(long hash) {
    return hash == 0 ? 1 : hash;
  }

  private static int slotsFor(int keys) {
    return keys + keys / 3 + 1;
  }
}
