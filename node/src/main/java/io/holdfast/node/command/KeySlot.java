package io.holdfast.node.command;

import io.holdfast.node.memory.Mem;
import io.holdfast.protocol.Slots;

/** The hash slot of a key in native memory, as {@link Slots} gives it for one in an array. */
public final class KeySlot {
  private KeySlot() {}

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
