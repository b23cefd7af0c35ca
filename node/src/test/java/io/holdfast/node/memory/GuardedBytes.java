package io.holdfast.node.memory;

/** Native bytes between two unmapped ranges, so that a read past their end stops the process. */
public final class GuardedBytes {
  public static final int CAPACITY = 1 << 20;

  /** A multiple of any page size. */
  private static final int GUARD = 64 << 10;

  private final long end;

  public GuardedBytes() {
    long start = Libc.reserve(CAPACITY + 2 * GUARD) + GUARD;
    Libc.commit(start, CAPACITY);
    end = start + CAPACITY;
  }

  /** Puts a range of the bytes right against {@link #end}, and returns where it starts. */
  public long place(byte[] bytes, int from, int to) {
    long start = end - (to - from);
    Mem.copyIn(bytes, from, start, to - from);
    return start;
  }

  public long end() {
    return end;
  }
}
