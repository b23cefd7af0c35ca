package io.holdfast.node.lua;

import io.holdfast.node.memory.Libc;
import io.holdfast.node.memory.Mem;

/**
 * All the memory of one interpreter, so that it can be measured, and freed at once without a sweep.
 *
 * <p>Lua states a block's size when it frees it, so small blocks have no header: they are cut from
 * chunks and recycled through a free list for each size. Chunks and large blocks come from the C
 * library and are linked in a ring: | 0 previous | 8 next | 16 the block |.
 */
final class LuaHeap implements AutoCloseable {
  /**
   * Lua 5.1 overruns its stack when a function with {@code ...} is given too few of its named
   * parameters (CVE-2014-5461): by a slot for each, up to four times over before the stack's
   * doubling catches up. So the compiler admits only this many, and stacks get room to spare.
   */
  static final int MAX_PARAMETERS_BEFORE_VARARG = 32;

  private static final int STACK_SPARE = 4 * MAX_PARAMETERS_BEFORE_VARARG * Values.SLOT_BYTES;
  private static final int LARGEST_SMALL = 512;
  private static final int CHUNK = 64 * 1024;
  private static final long HUGE_PAGE = 2 << 20;
  private static final long HUGE_CHUNK = 4 * HUGE_PAGE;
  private static final int LINKS = 16;

  private final long[] freeLists = new long[sizeClass(LARGEST_SMALL) + 1];
  private final long ring = Libc.realloc(0, LINKS);
  private long unused;
  private long chunkEnd;
  private long footprint;

  LuaHeap() {
    link(ring, ring);
  }

  /** The bytes taken from the system. */
  long footprint() {
    return footprint;
  }

  /** Does the work of a {@code lua_Alloc}: a size of 0 stands for no block. */
  long resize(long block, long oldSize, long newSize) {
    if (oldSize > LARGEST_SMALL && newSize > LARGEST_SMALL) {
      return resizeLarge(block, oldSize, newSize);
    }
    long moved = newSize == 0 ? 0 : allocate(newSize);
    if (oldSize != 0) {
      if (newSize != 0) {
        Mem.copy(block, moved, Math.min(oldSize, newSize));
      }
      free(block, oldSize);
    }
    return moved;
  }

  long allocate(long size) {
    if (size > LARGEST_SMALL) {
      return allocateLarge(size);
    }
    int sizeClass = sizeClass(size);
    long block = freeLists[sizeClass];
    if (block != 0) {
      freeLists[sizeClass] = Mem.getLong(block);
      return block;
    }
    long rounded = sizeClass * 8L;
    if (unused + rounded > chunkEnd) {
      long chunk = footprint < HUGE_CHUNK ? CHUNK : HUGE_CHUNK;
      unused = allocateLarge(chunk);
      chunkEnd = unused + chunk;
    }
    unused += rounded;
    return unused - rounded;
  }

  void free(long block, long size) {
    if (size > LARGEST_SMALL) {
      long start = block - LINKS;
      link(Mem.getLong(start), Mem.getLong(start + 8));
      Libc.free(start);
      footprint -= gross(size);
    } else {
      Mem.putLong(block, freeLists[sizeClass(size)]);
      freeLists[sizeClass(size)] = block;
    }
  }

  @Override
  public void close() {
    long start = ring;
    do {
      long next = Mem.getLong(start + 8);
      Libc.free(start);
      start = next;
    } while (start != ring);
  }

  private long allocateLarge(long size) {
    long start = Libc.realloc(0, gross(size));
    link(start, Mem.getLong(ring + 8));
    link(ring, start);
    footprint += gross(size);
    preferHugePages(start, size);
    return start + LINKS;
  }

  private long resizeLarge(long block, long oldSize, long newSize) {
    long start = Libc.realloc(block - LINKS, gross(newSize));
    link(Mem.getLong(start), start);
    link(start, Mem.getLong(start + 8));
    footprint += gross(newSize) - gross(oldSize);
    return start + LINKS;
  }

  /**
   * A big heap is read all over, so that small pages would each cost a fault and many TLB misses.
   */
  private static void preferHugePages(long start, long size) {
    long first = (start + HUGE_PAGE - 1) & -HUGE_PAGE;
    long end = (start + size) & -HUGE_PAGE;
    if (first < end) {
      Libc.useHugePages(first, end - first, true);
    }
  }

  /** Any large block that is a whole number of slots may be a stack. */
  private static long gross(long size) {
    return LINKS + size + (size % Values.SLOT_BYTES == 0 ? STACK_SPARE : 0);
  }

  private static void link(long first, long second) {
    Mem.putLong(first + 8, second);
    Mem.putLong(second, first);
  }

  private static int sizeClass(long size) {
    return (int) (size + 7) >>> 3;
  }
}
