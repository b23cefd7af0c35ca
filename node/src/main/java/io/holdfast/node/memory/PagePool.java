package io.holdfast.node.memory;

import java.util.Arrays;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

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
  static final int PAGE = 8 << 10;

  private static final long HUGE_PAGE = 2 << 20;

  /** A longer span is mapped on its own, outside the region, and has no reference. */
  private static final int LONGEST_RUN = (8 << 20) / PAGE;

  /** Warm pages kept beyond the limit, so that a full cache seldom has to fault in cold ones. */
  private static final long WARM_ALLOWANCE = 16 << 20;

  private static final int PAGES_PER_DIRECTORY = 1 << 12;

  final SizeClasses classes;
  private final int shift;
  private final long mapping;
  private final long base;
  private final long regionBytes;
  private final @Nullable Span[] @Nullable [] spanByPage;
  private final Map<Long, Span> outside = new ConcurrentHashMap<>();
  private final FreeRuns warm = new FreeRuns();
  private final FreeRuns cold = new FreeRuns();

  private long committedEnd;
  private volatile long used;
  private volatile long limit;

  public PagePool(long limit) {
    int bits = 2;
    while (largestLimit(bits) < limit) {
      bits++;
    }
    this.shift = bits;
    this.limit = limit;
    this.classes = new SizeClasses(1 << shift);
    this.regionBytes = 1L << (32 + shift);
    this.mapping = Libc.reserve(regionBytes + HUGE_PAGE);
    this.base = alignUp(mapping);
    int pages = (int) (regionBytes / PAGE);
    this.spanByPage = new Span[pages / PAGES_PER_DIRECTORY][];
    Libc.useHugePages(base, regionBytes, true);
    Libc.commit(base, HUGE_PAGE);
    this.committedEnd = base + HUGE_PAGE;
    cold.add(1, pages - 1); // Page 0 stays out, so that reference 0 means none.
  }

  public long used() {
    return used;
  }

  public long limit() {
    return limit;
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
    releaseWarmPages();
  }

  /** Bytes in use, and free ones not yet given back to the system. */
  public synchronized long resident() {
    return used + warm.pages() * PAGE;
  }

  /** Counts memory held elsewhere against the limit, or stops counting it if negative. */
  public synchronized void charge(long bytes) {
    used += bytes;
    releaseWarmPages();
  }

  public int reference(long address) {
    return (int) ((address - base) >>> shift);
  }

  public long address(int reference) {
    return base + (Integer.toUnsignedLong(reference) << shift);
  }

  /** Like {@link #address}, but the next 128 bytes are readable even if the reference is junk. */
  public long readableAddress(int reference) {
    return Math.min(address(reference), committedEnd - 128);
  }

  public Span spanOf(long chunk) {
    long offset = chunk - base;
    if (offset < 0 || offset >= regionBytes) {
      return Objects.requireNonNull(outside.get(chunk));
    }
    int page = (int) (offset / PAGE);
    var directory = Objects.requireNonNull(spanByPage[page / PAGES_PER_DIRECTORY]);
    return Objects.requireNonNull(directory[page % PAGES_PER_DIRECTORY]);
  }

  /** Lends a span that is cut into chunks of one class. */
  Span takeSpan(int sizeClass) {
    return take(classes.spanPages(sizeClass), sizeClass, classes.size(sizeClass), true);
  }

  /** Lends a span that is one chunk of at least this size. */
  Span takeWhole(int bytes, boolean needsReference) {
    int pages = Math.ceilDiv(bytes, PAGE);
    return take(pages, SizeClasses.NONE, pages * PAGE, needsReference);
  }

  private synchronized Span take(int pages, int sizeClass, int chunkSize, boolean needsReference) {
    int start = pages <= LONGEST_RUN ? takeRun(pages) : FreeRuns.NONE;
    Span span;
    if (start != FreeRuns.NONE) {
      span = new Span(base + (long) start * PAGE, pages, sizeClass, chunkSize);
      commitThrough(span.address + span.bytes());
      record(start, pages, span);
    } else if (needsReference) {
      throw new OutOfMemoryError("no run of " + pages + " free pages is left");
    } else {
      span = new Span(Libc.reserve((long) pages * PAGE), pages, sizeClass, chunkSize);
      Libc.commit(span.address, span.bytes());
      Libc.useHugePages(span.address, span.bytes(), true);
      outside.put(span.address, span);
    }
    charge(span.bytes());
    return span;
  }

  synchronized void giveBack(Span span) {
    if (outside.remove(span.address) != null) {
      Libc.unmap(span.address, span.bytes());
    } else {
      int start = (int) ((span.address - base) / PAGE);
      record(start, span.pages, null);
      warm.add(start, span.pages);
    }
    charge(-span.bytes());
  }

  private int takeRun(int pages) {
    int start = warm.take(pages);
    return start != FreeRuns.NONE ? start : cold.take(pages);
  }

  private void commitThrough(long end) {
    if (end > committedEnd) {
      Libc.commit(committedEnd, alignUp(end) - committedEnd);
      committedEnd = alignUp(end);
    }
  }

  private void record(int start, int pages, @Nullable Span span) {
    for (int page = start; page < start + pages; page++) {
      var directory = spanByPage[page / PAGES_PER_DIRECTORY];
      if (directory == null) {
        directory = new Span[PAGES_PER_DIRECTORY];
        spanByPage[page / PAGES_PER_DIRECTORY] = directory;
      }
      directory[page % PAGES_PER_DIRECTORY] = span;
    }
  }

  private void releaseWarmPages() {
    while (warm.pages() > 0 && resident() > limit + WARM_ALLOWANCE) {
      int pages = Math.min(warm.shortestLength(), LONGEST_RUN);
      int start = warm.take(pages);
      long from = base + (long) start * PAGE;
      long to = from + (long) pages * PAGE;
      // Otherwise the kernel would fill the hole again, to make a huge page of its surroundings.
      Libc.useHugePages(from & -HUGE_PAGE, alignUp(to) - (from & -HUGE_PAGE), false);
      Libc.release(from, to - from);
      cold.add(start, pages);
    }
  }

  private static long alignUp(long address) {
    return (address + HUGE_PAGE - 1) & -HUGE_PAGE;
  }

  @Override
  public synchronized void close() {
    outside.values().forEach(span -> Libc.unmap(span.address, span.bytes()));
    outside.clear();
    Arrays.fill(spanByPage, null);
    Libc.unmap(mapping, regionBytes + HUGE_PAGE);
  }
}
