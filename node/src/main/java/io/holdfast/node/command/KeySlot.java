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
    int crc = 0;
    boolean braced = false;
    for (long at = key; at < end; at++) {
      int next = Mem.getByte(at);
      braced |= next == '{';
      crc = Slots.crc(crc, (byte) next);
    }
    return braced ? ofTag(key, end, crc) : crc & (Slots.COUNT - 1);
  }

  private static int ofTag(long key, long end, int wholeCrc) {
    long tag = Mem.indexOf(key, end, '{') + 1;
    long close = Mem.indexOf(tag, end, '}');
    int crc = close > tag ? 0 : wholeCrc;
    for (long at = tag; at < close; at++) {
      crc = Slots.crc(crc, (byte) Mem.getByte(at));
    }
    return crc & (Slots.COUNT - 1);
  }
}
