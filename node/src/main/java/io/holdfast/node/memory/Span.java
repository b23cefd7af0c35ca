package io.holdfast.node.memory;

/**
 * Contiguous pages: cut into equal chunks, or else a free run. A span is known by the address of
 * its descriptor, which is off the heap so that the collector's work does not grow with the data.
 *
 * <pre>
 * | 0 start | 8 items' timer | 20 elements' timer | 32 pages | 36 chunk size | 40 previous
 * | 44 next | 48 first free chunk | 52 fresh | 56 kind | 58 capacity | 60 chunks in use |
 *
 * timer: | deadline: 8 | rank: 4 |
 * </pre>
 *
 * A chunk in use must keep its first byte non-zero. A free one has zero there, and at byte 4 the
 * offset of the next free chunk. Chunks from the offset {@code fresh} on have never been used.
 * Previous and next are counted in descriptors from this one, so 0 is none.
 */
public final class Span {
  static final int DESCRIPTOR = 64;

  /** The kind of a span that is one chunk. A kind from 0 up is a size class. */
  static final int WHOLE = SizeClasses.NONE;

  /** The kinds of free run: still resident, or not. */
  static final int WARM = -2;

  static final int COLD = -3;

  /** The timers: for items that expire, and for elements of their values. */
  static final int ITEMS = 8;

  static final int ELEMENTS = 20;

  private static final int START = 0;
  private static final int PAGES = 32;
  private static final int CHUNK_SIZE = 36;
  private static final int PREVIOUS = 40;
  private static final int NEXT = 44;
  private static final int FIRST_FREE = 48;
  private static final int FRESH = 52;
  private static final int KIND = 56;
  private static final int CAPACITY = 58;
  private static final int USED = 60;
  private static final int RANK_IN_TIMER = 8;

  private static final int NEXT_FREE = 4;
  private static final int NO_CHUNK = -1;

  private Span() {}

  static void describe(long span, long start, int pages, int kind) {
    Mem.putLong(span + START, start);
    Mem.putInt(span + PAGES, pages);
    Mem.putShort(span + KIND, kind);
  }

  /** Makes all of it unused chunks of this size. */
  static void cut(long span, int chunkSize) {
    Mem.putInt(span + CHUNK_SIZE, chunkSize);
    Mem.putShort(span + CAPACITY, (int) (bytes(span) / chunkSize)); // A few thousand at most.
    Mem.putInt(span + USED, 0);
    Mem.putInt(span + FIRST_FREE, NO_CHUNK);
    Mem.putInt(span + FRESH, 0);
    clear(span, ITEMS);
    clear(span, ELEMENTS);
    Shadow.free(start(span), bytes(span));
  }

  static long start(long span) {
    return Mem.getLong(span + START);
  }

  static int pages(long span) {
    return Mem.getInt(span + PAGES);
  }

  static long bytes(long span) {
    return (long) pages(span) * PagePool.PAGE;
  }

  static int kind(long span) {
    return (short) Mem.getUnsignedShort(span + KIND);
  }

  static int chunkSize(long span) {
    return Mem.getInt(span + CHUNK_SIZE);
  }

  static int capacity(long span) {
    return Mem.getUnsignedShort(span + CAPACITY);
  }

  static int used(long span) {
    return Mem.getInt(span + USED);
  }

  /** No item in this span expires before this time. */
  public static long deadline(long span) {
    return deadline(span, ITEMS);
  }

  static long deadline(long span, int timer) {
    return Mem.getLong(span + timer);
  }

  static void setDeadline(long span, int timer, long time) {
    Mem.putLong(span + timer, time);
  }

  /** Its place among the {@link SpanDeadlines}, or -1. */
  static int deadlineRank(long span, int timer) {
    return Mem.getInt(span + timer + RANK_IN_TIMER);
  }

  static void setDeadlineRank(long span, int timer, int rank) {
    Mem.putInt(span + timer + RANK_IN_TIMER, rank);
  }

  /** Returns the first chunk in use, or 0. */
  public static long firstChunk(long span) {
    return nextChunk(span, start(span) - chunkSize(span));
  }

  /** Returns the next chunk in use, or 0. */
  public static long nextChunk(long span, long chunk) {
    int size = chunkSize(span);
    long end = start(span) + Mem.getInt(span + FRESH);
    for (long at = chunk + size; at < end; at += size) {
      if (Mem.touch(at) != 0) {
        return at;
      }
    }
    return 0;
  }

  static long take(long span) {
    Mem.putInt(span + USED, used(span) + 1);
    int offset = Mem.getInt(span + FIRST_FREE);
    if (offset == NO_CHUNK) {
      offset = Mem.getInt(span + FRESH);
      Mem.putInt(span + FRESH, offset + chunkSize(span));
      useWhole(span, start(span) + offset);
    } else {
      useWhole(span, start(span) + offset);
      Mem.putInt(span + FIRST_FREE, Mem.getInt(start(span) + offset + NEXT_FREE));
    }
    return start(span) + offset;
  }

  /** Tells the {@link Shadow} that all of a chunk is in use. */
  static void useWhole(long span, long chunk) {
    if (Shadow.ON) {
      Shadow.use(chunk, chunkSize(span), chunkSize(span));
    }
  }

  static void giveBack(long span, long chunk) {
    if (Shadow.ON) {
      Shadow.check(chunk, 1); // A second free.
      Shadow.use(chunk, NEXT_FREE + Integer.BYTES, NEXT_FREE + Integer.BYTES);
    }
    Mem.putInt(span + USED, used(span) - 1);
    Mem.putByte(chunk, 0);
    Mem.putInt(chunk + NEXT_FREE, Mem.getInt(span + FIRST_FREE));
    Mem.putInt(span + FIRST_FREE, (int) (chunk - start(span)));
    if (Shadow.ON) {
      Shadow.free(chunk, chunkSize(span));
    }
  }

  /** The span after this one in its list, or 0. A span is in one list at most. */
  static long next(long span) {
    return follow(span, NEXT);
  }

  /** Puts a span before the head of a list, which is 0 if empty. Returns the new head. */
  static long link(long span, long head) {
    point(span, PREVIOUS, 0);
    point(span, NEXT, head);
    if (head != 0) {
      point(head, PREVIOUS, span);
    }
    return span;
  }

  /** Takes a span out of a list. Returns the new head. */
  static long unlink(long span, long head) {
    long previous = follow(span, PREVIOUS);
    long next = next(span);
    if (next != 0) {
      point(next, PREVIOUS, previous);
    }
    if (previous == 0) {
      return next;
    }
    point(previous, NEXT, next);
    return head;
  }

  private static void clear(long span, int timer) {
    setDeadline(span, timer, Long.MAX_VALUE);
    setDeadlineRank(span, timer, -1);
  }

  private static long follow(long span, int link) {
    int distance = Mem.getInt(span + link);
    return distance == 0 ? 0 : span + (long) distance * DESCRIPTOR;
  }

  private static void point(long span, int link, long to) {
    Mem.putInt(span + link, to == 0 ? 0 : Math.toIntExact((to - span) / DESCRIPTOR));
  }
}
