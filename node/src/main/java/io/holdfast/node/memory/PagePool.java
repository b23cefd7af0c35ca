package io.holdfast.node.memory;

import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;

/**
 * All the memory that {@code maxmemory} covers: one region of address space, lent out as spans of
 * contiguous pages and made resident only as it is used.
 *
 * <p>Any place in the region has a 32-bit <em>reference</em>: its offset in granules. As with the
 * JVM's compressed pointers, the granule grows with the region, from 4 bytes for up to 12 GiB.
 *
 * <p>Free pages are warm (still resident) or cold. A request that no warm run fits takes cold
 * pages, and warm scraps go back to the system in exchange. So a value is always contiguous, and
 * fragmentation costs address space rather than memory.
 *
 * <p>The pool counts and never refuses: keeping under the limit is the store's job.
 */
public final class PagePool implements AutoCloseable {
  static final int PAGE_SHIFT = 13;
  static final int PAGE = 1 << PAGE_SHIFT;

  /** Warm pages kept beyond the limit, so that a full cache seldom has to fault in cold ones. */
  private static final long WARM_ALLOWANCE = 16 << 20;

  private static final long MOST_EXPECTED = 32 << 20;

  /** How much of a value that is being moved is resident twice. Whole pages on any system. */
  private static final long MOVE_STEP = 4 << 20;

  final SizeClasses classes;
  private final SystemPages system;
  private final int shift;
  private final Region region;
  private final Prefaulter prefaulter;
  private final long base;
  private final SpanTable spans;
  private final FreeRuns warm;
  private final FreeRuns cold;

  /** By address, spans too long for a run. Each is mapped on its own, and has no reference. */
  private final Map<Long, Long> outside = new ConcurrentHashMap<>();

  private long highestEnd;
  private long peak;
  private volatile long used;
  private volatile long limit;

  public PagePool(long limit) {
    this(limit, SystemPages.HOST);
  }

  PagePool(long limit, SystemPages system) {
    this.system = system;
    int bits = 2;
    while (largestLimit(bits) < limit) {
      bits++;
    }
    this.shift = bits;
    this.limit = limit;
    this.classes = new SizeClasses(1 << shift);
    this.region = new Region(1L << (32 + shift));
    this.prefaulter = new Prefaulter(region);
    this.base = region.start;
    this.spans = new SpanTable(region);
    this.warm = new FreeRuns(spans, Span.WARM);
    this.cold = new FreeRuns(spans, Span.COLD);
    Libc.useHugePages(base, region.bytes, true);
    region.openThrough(base + PAGE);
    // The pages at the ends stay out: so reference 0 means none, and every run has two neighbours.
    spans.recordEnds(spans.create(base, 1, Span.WHOLE));
    spans.recordEnds(spans.create(base + region.bytes - PAGE, 1, Span.WHOLE));
    cold.add(base + PAGE, (int) (region.bytes / PAGE - 2));
  }

  public long used() {
    return used;
  }

  /** The most that has been in use at once. */
  public synchronized long peak() {
    return peak;
  }

  public long limit() {
    return limit;
  }

  /**
   * What a limit leaves for pages, once the {@link SpanTable} has its part beyond the first GiB's.
   */
  public static long usable(long limit) {
    return limit - Math.max(0, limit - (1 << 30)) / SpanTable.BYTES_DESCRIBED_BY_ONE;
  }

  /** The most that {@link #setLimit} accepts, fixed by the limit at start. */
  public long largestLimit() {
    return largestLimit(shift);
  }

  private static long largestLimit(int shift) {
    return (1L << (32 + shift)) / 4 * 3;
  }

  public synchronized void setLimit(long bytes) {
    limit = bytes;
    leaveRoomFor(0);
  }

  /** Bytes in use, and free ones not yet given back to the system. */
  public synchronized long resident() {
    return used + warm.bytes();
  }

  /** Counts memory held elsewhere against the limit, or stops counting it if negative. */
  public synchronized void charge(long bytes) {
    used += bytes;
    peak = Math.max(peak, used);
    leaveRoomFor(0);
  }

  public int reference(long address) {
    return (int) ((address - base) >>> shift);
  }

  public long address(int reference) {
    return base + (Integer.toUnsignedLong(reference) << shift);
  }

  /** Like {@link #address}, but the next 128 bytes are readable even if the reference is junk. */
  public long readableAddress(int reference) {
    return Math.min(address(reference), region.openEnd() - 128);
  }

  /** The same for an address that may be junk. */
  public long readable(long address) {
    return Math.max(base, Math.min(address, region.openEnd() - 128));
  }

  public long spanOf(long chunk) {
    return region.contains(chunk) ? spans.at(chunk) : Objects.requireNonNull(outside.get(chunk));
  }

  /** Gives free pages back to the system, until this much more could be resident elsewhere. */
  public synchronized void leaveRoomFor(long bytes) {
    while (warm.bytes() > 0 && resident() + bytes > usable(limit) + WARM_ALLOWANCE) {
      int pages = warm.shortestLength();
      long from = warm.take(pages);
      long to = from + (long) pages * PAGE;
      // Otherwise the kernel would fill the hole again, to make a huge page of its surroundings.
      long surroundings = from & -Region.HUGE_PAGE;
      Libc.useHugePages(surroundings, Region.alignUp(to) - surroundings, false);
      // A system page that these share with their neighbours goes when the last of them is cold.
      long run = cold.add(from, pages);
      system.releaseWithin(
          Math.max(system.roundDown(from), Span.start(run)),
          Math.min(system.roundUp(to), Span.start(run) + Span.bytes(run)));
    }
  }

  /** Says that about this much more will soon be taken, so that some can be made resident now. */
  public synchronized void expect(long bytes) {
    long ahead = Math.min(Math.min(bytes, MOST_EXPECTED), usable(limit) - resident());
    prefaulter.reach(highestEnd + ahead - warm.bytes());
  }

  /** Lends a span that is cut into chunks of one class. */
  long takeSpan(int sizeClass) {
    return take(classes.spanPages(sizeClass), sizeClass, classes.size(sizeClass), true);
  }

  /** Lends a span that is one chunk of at least this size. */
  long takeWhole(int bytes, boolean needsReference) {
    int pages = Math.ceilDiv(bytes, PAGE);
    return take(pages, Span.WHOLE, pages * PAGE, needsReference);
  }

  private synchronized long take(int pages, int kind, int chunkSize, boolean needsReference) {
    long bytes = (long) pages * PAGE;
    long start = pages <= FreeRuns.LONGEST ? takeRun(pages) : 0;
    long span;
    if (start != 0) {
      span = spans.create(start, pages, kind);
      spans.recordAllPages(span);
      region.openThrough(start + bytes + PAGE); // A prefetch may read past the last chunk.
      if (start + bytes > highestEnd) {
        highestEnd = start + bytes;
        Shadow.free(highestEnd, PAGE);
      }
    } else if (needsReference) {
      throw new OutOfMemoryError("no run of " + pages + " free pages is left");
    } else {
      start = Libc.reserve(bytes);
      Libc.commit(start, bytes);
      Libc.useHugePages(start, bytes, true);
      span = spans.create(start, pages, kind);
      outside.put(start, span);
    }
    Span.cut(span, chunkSize);
    charge(bytes);
    return span;
  }

  /** Copies the start of a chunk that is about to be freed, and whose contents are then lost. */
  void move(long from, long to, long bytes) {
    for (long done = 0; done < bytes; done += MOVE_STEP) {
      long step = Math.min(MOVE_STEP, bytes - done);
      Mem.copy(from + done, to + done, step);
      if (!region.contains(from)) {
        system.releaseWithin(from + done, from + done + step);
      }
    }
  }

  /** The descriptor may be another span's from here on. */
  synchronized void giveBack(long span) {
    long start = Span.start(span);
    long bytes = Span.bytes(span);
    if (region.contains(start)) {
      warm.add(start, Span.pages(span));
    } else {
      outside.remove(start);
      unmap(start, bytes);
    }
    spans.discard(span);
    charge(-bytes);
  }

  private static void unmap(long start, long bytes) {
    Shadow.forget(start, bytes);
    Libc.unmap(start, bytes);
  }

  private long takeRun(int pages) {
    long start = warm.take(pages);
    return start != 0 ? start : cold.take(pages);
  }

  @Override
  public synchronized void close() {
    prefaulter.close();
    outside.forEach((start, span) -> unmap(start, Span.bytes(span)));
    Shadow.forgetPages(base, highestEnd + PAGE - base);
    outside.clear();
    spans.close();
    region.close();
  }
}
