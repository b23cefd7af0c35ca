package io.holdfast.node.lua;

import io.holdfast.node.memory.Mem;

/**
 * A Lua thread (the main one, or a coroutine) as a 64-bit build lays it out ({@code lstate.h}).
 *
 * <pre>
 * thread | 10 status | 16 top | 24 base | 32 shared state | 40 frame | 80 first frame |
 *        | 96 depth of C calls | 100 hook events | 104 hook period | 108 hook countdown |
 *        | 112 hook | 120 slot of the globals |
 * shared | 24 the allocator's data |
 * frame  | 8 slot of the function | 16 end of its slots |
 * </pre>
 */
final class Threads {
  static final int NEVER = 0;
  static final int ON_RETURN = 2;
  static final int ON_COUNT = 8;

  private Threads() {}

  static int status(long thread) {
    return Mem.getByte(thread + 10);
  }

  /** The first free slot. */
  static long top(long thread) {
    return Mem.getLong(thread + 16);
  }

  static void setTop(long thread, long slot) {
    Mem.putLong(thread + 16, slot);
  }

  /** The running function's first slot. */
  static long base(long thread) {
    return Mem.getLong(thread + 24);
  }

  /** How many values the running function has on the stack. */
  static int height(long thread) {
    return (int) ((top(thread) - base(thread)) >> 4);
  }

  /** The end of the slots that the running function may use. */
  static long limit(long thread) {
    return Mem.getLong(frame(thread) + 16);
  }

  static long runningClosure(long thread) {
    return Mem.getLong(Mem.getLong(frame(thread) + 8));
  }

  static boolean isInsideCall(long thread) {
    return frame(thread) != Mem.getLong(thread + 80);
  }

  static long sharedState(long thread) {
    return Mem.getLong(thread + 32);
  }

  static long allocatorData(long thread) {
    return Mem.getLong(sharedState(thread) + 24);
  }

  static int nativeDepth(long thread) {
    return Mem.getUnsignedShort(thread + 96);
  }

  static void setNativeDepth(long thread, int depth) {
    Mem.putShort(thread + 96, depth);
  }

  static void setHook(long thread, long hook, int events, int period) {
    Mem.putByte(thread + 100, events);
    Mem.putInt(thread + 104, period);
    Mem.putInt(thread + 108, period);
    Mem.putLong(thread + 112, hook);
  }

  /**
   * Turns on the count hook of a thread whose hook is off. Any Java thread may call this.
   *
   * <p>It must not write the countdown instead: a tight loop overwrites that before it reads it.
   */
  static void wakeHook(long thread) {
    int off = Mem.getInt(thread + 100) & ~0xff;
    Mem.compareAndSetInt(thread + 100, off, off | ON_COUNT);
  }

  static long globalsSlot(long thread) {
    return thread + 120;
  }

  private static long frame(long thread) {
    return Mem.getLong(thread + 40);
  }
}
