package io.holdfast.node.command;

import io.holdfast.node.memory.Mem;
import io.holdfast.protocol.Slots;

/** The hash slot of a key in native memory, as {@link Slots} gives it for one in an array. */
public final class KeySlot {
  /** Stands for a slot when there is no key. */
  public static final int NONE = -1;

  /** Stands for a slot when the keys have several. */
  public static final int MIXED = -2;

  public static final String CROSS_SLOT = "CROSSSLOT Keys in request don't hash to the same slot";

  private KeySlot() {}

  /** The slot of all the command's keys, or else {@link #NONE} or {@link #MIXED}. */
  public static int of(Command command, Args args) {
    Keys keys = command.keys();
    int slot = NONE;
    for (int i = keys.next(args, 0); i != 0 && slot != MIXED; i = keys.next(args, i)) {
      slot = merge(slot, of(args.address(i), args.length(i)));
    }
    return slot;
  }

  public static int merge(int a, int b) {
    return a == NONE || a == b ? b : b == NONE ? a : MIXED;
  }

  public static int of(long key, int length) {
    long end = key + length;
    long open = Mem.indexOf(key, end, '{');
    long close = open < 0 ? -1 : Mem.indexOf(open + 1, end, '}');
    return close > open + 1 ? ofAll(open + 1, close) : ofAll(key, end);
  }

  /** Zeros in front leave the checksum as it is, so they fill up the first word. */
  private static int ofAll(long start, long end) {
    int odd = (int) (end - start) % Long.BYTES;
    int crc = odd == 0 ? 0 : Slots.crc(0, Mem.getPartialLong(start, odd) << (Long.SIZE - 8 * odd));
    for (long at = start + odd; at < end; at += Long.BYTES) {
      crc = Slots.crc(crc, Mem.getLong(at));
    }
    return crc & (Slots.COUNT - 1);
  }
}
