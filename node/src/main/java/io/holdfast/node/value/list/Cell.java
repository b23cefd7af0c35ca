package io.holdfast.node.value.list;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.value.Packed;

/** A list's element: a {@link Packed} one, then its length mirrored, so that it reads both ways. */
final class Cell {
  private Cell() {}

  static int size(int length) {
    return Packed.size(length) + Packed.lengthBytes(length);
  }

  static void write(long cell, long from, int length) {
    long at = Packed.write(cell, from, length);
    if (length < Packed.LONG_FORM) {
      Mem.putByte(at, length);
    } else {
      Mem.putInt(at, length);
      Mem.putByte(at + Integer.BYTES, Packed.LONG_FORM);
    }
  }

  static long next(long cell) {
    return cell + size(Packed.length(cell));
  }

  /** The cell that ends at this address. */
  static long before(long end) {
    int length = Mem.getUnsignedByte(end - 1);
    return end - size(length < Packed.LONG_FORM ? length : Mem.getInt(end - 1 - Integer.BYTES));
  }
}
