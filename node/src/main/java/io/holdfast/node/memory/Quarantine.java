package io.holdfast.node.memory;

import java.util.ArrayDeque;
import java.util.Queue;

/**
 * The C library's heap as a {@link Buffer} has it under {@link Shadow}. An allocation ends in a
 * guard, always moves when it grows, and is held for a while after it is freed, so that a stale
 * address meets freed memory and not its next owner.
 */
final class Quarantine {
  private static final int GUARD = 64;
  private static final long MOST_HELD = 8 << 20;

  private record Held(long address, long size) {}

  private static final Queue<Held> HELD = new ArrayDeque<>();
  private static long heldBytes;

  private Quarantine() {}

  /** An address of 0 stands for no allocation yet. */
  static long grow(long address, long size, long newSize) {
    long moved = Libc.realloc(0, newSize + GUARD);
    synchronized (HELD) {
      Shadow.use(moved, newSize, newSize + GUARD);
    }
    if (address != 0) {
      Mem.copy(address, moved, size);
      free(address, size);
    }
    return moved;
  }

  static void free(long address, long size) {
    synchronized (HELD) {
      Shadow.check(address, 1);
      Shadow.free(address, size + GUARD);
      HELD.add(new Held(address, size + GUARD));
      heldBytes += size + GUARD;
      while (heldBytes > MOST_HELD) {
        Held oldest = HELD.remove();
        heldBytes -= oldest.size();
        Shadow.forget(oldest.address(), oldest.size());
        Libc.free(oldest.address());
      }
    }
  }
}
