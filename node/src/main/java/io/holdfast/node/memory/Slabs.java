package io.holdfast.node.memory;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One partition's allocator: chunks of many size classes, in spans from the shared pool.
 *
 * <p>No class owns memory for good. A span that empties goes back to the pool at once, and whenever
 * a class has a span's worth of free chunks, {@link #compact} can empty one by moving its chunks
 * into the others. That is how memory follows a change in value sizes, and why the waste in a class
 * stays under one span.
 */
public final class Slabs {
  /** How many spans {@link #compact} compares to find a sparse one. */
  private static final int COMPACTION_CANDIDATES = 8;

  /** Told of each chunk that compaction has copied, to mend whatever points at it. */
  public interface Mover {
    void moved(long from, long to);
  }

  /** The state of one size class. */
  public record Usage(int chunkSize, long spans, long usedChunks, long freeChunks) {}

  private final PagePool pool;
  private final SizeClasses classes;
  private final SpanDeadlines deadlines = new SpanDeadlines();

  /** By class, the first of the spans that have a free chunk. */
  private final @Nullable Span[] open;

  private final long[] freeChunks;
  private final long[] usedChunks;
  private final int[] spans;
  private final BitSet compactable = new BitSet();
  private int lastExhausted = SizeClasses.NONE;
  private long bytesInChunks;
  private long bytesInSpans;

  public Slabs(PagePool pool) {
    this.pool = pool;
    this.classes = pool.classes;
    this.open = new Span[classes.count()];
    this.freeChunks = new long[classes.count()];
    this.usedChunks = new long[classes.count()];
    this.spans = new int[classes.count()];
  }

  public SpanDeadlines deadlines() {
    return deadlines;
  }

  /** Returns a chunk that has a reference. Its first byte must be made non-zero and kept so. */
  public long allocate(int bytes) {
    return allocate(bytes, true);
  }

  long allocate(int bytes, boolean needsReference) {
    int sizeClass = classes.classOf(bytes);
    if (sizeClass == SizeClasses.NONE) {
      Span whole = pool.takeWhole(bytes, needsReference);
      count(whole, 1);
      return whole.take();
    }
    Span span = open[sizeClass];
    if (span == null) {
      span = addSpan(sizeClass);
    }
    long chunk = span.take();
    if (span.used == span.capacity) {
      unlink(span);
    }
    usedChunks[sizeClass]++;
    bytesInChunks += span.chunkSize;
    if (--freeChunks[sizeClass] == 0) {
      lastExhausted = sizeClass;
    }
    return chunk;
  }

  public void free(long chunk) {
    Span span = pool.spanOf(chunk);
    int sizeClass = span.sizeClass;
    span.giveBack(chunk);
    if (sizeClass == SizeClasses.NONE) {
      count(span, -1);
      release(span);
      return;
    }
    usedChunks[sizeClass]--;
    bytesInChunks -= span.chunkSize;
    if (span.used == span.capacity - 1) {
      link(span);
    }
    if (++freeChunks[sizeClass] >= span.capacity) {
      compactable.set(sizeClass);
    }
    if (span.used == 0) {
      unlink(span);
      removeSpan(span);
    }
  }

  /** The size of the chunk that {@link #allocate} gives for this request. */
  public int sizeFor(int bytes) {
    int sizeClass = classes.classOf(bytes);
    return sizeClass == SizeClasses.NONE
        ? Math.ceilDiv(bytes, PagePool.PAGE) * PagePool.PAGE
        : classes.size(sizeClass);
  }

  public int sizeOf(long chunk) {
    return pool.spanOf(chunk).chunkSize;
  }

  /** Notes that a chunk holds something that expires at this time. */
  public void expiresAt(long chunk, long time) {
    Span span = pool.spanOf(chunk);
    if (time < span.deadline) {
      deadlines.set(span, Math.min(time, Long.MAX_VALUE - 1));
    }
  }

  /**
   * Whether the class that last ran out of chunks still has none. When memory is full, evicting
   * until it has one spares the next write a new span, and so spares a compaction.
   */
  public boolean isStarved() {
    return lastExhausted != SizeClasses.NONE && freeChunks[lastExhausted] == 0;
  }

  /** Returns one span to the pool by moving its chunks, or false if no class can spare one. */
  public boolean compact(Mover mover) {
    for (int c = compactable.nextSetBit(0); c >= 0; c = compactable.nextSetBit(c + 1)) {
      Span first = open[c];
      if (first != null && freeChunks[c] >= first.capacity) {
        evacuate(sparsestFrom(first), mover);
        return true;
      }
      compactable.clear(c);
    }
    return false;
  }

  /** Takes over a chunk of {@code from}, with no copy if it has a span to itself. */
  long adopt(Slabs from, long chunk) {
    Span span = pool.spanOf(chunk);
    if (span.sizeClass == SizeClasses.NONE) {
      from.count(span, -1);
      count(span, 1);
      return chunk;
    }
    long copy = allocate(span.chunkSize);
    Mem.copy(chunk, copy, span.chunkSize);
    from.free(chunk);
    return copy;
  }

  public long bytesInChunks() {
    return bytesInChunks;
  }

  public long bytesInSpans() {
    return bytesInSpans;
  }

  /** The classes that hold any memory, smallest first. */
  public List<Usage> usage() {
    List<Usage> usage = new ArrayList<>();
    for (int c = 0; c < spans.length; c++) {
      if (spans[c] > 0) {
        usage.add(new Usage(classes.size(c), spans[c], usedChunks[c], freeChunks[c]));
      }
    }
    return usage;
  }

  private static Span sparsestFrom(Span first) {
    Span sparsest = first;
    Span span = first.next;
    for (int i = 1; span != null && i < COMPACTION_CANDIDATES; i++, span = span.next) {
      if (span.used < sparsest.used) {
        sparsest = span;
      }
    }
    return sparsest;
  }

  private void evacuate(Span span, Mover mover) {
    unlink(span);
    for (long from = span.firstChunk(); from != 0; from = span.nextChunk(from)) {
      long to = allocate(span.chunkSize);
      Mem.copy(from, to, span.chunkSize);
      mover.moved(from, to);
      span.giveBack(from);
      freeChunks[span.sizeClass]++;
      usedChunks[span.sizeClass]--;
      bytesInChunks -= span.chunkSize;
    }
    removeSpan(span);
  }

  private Span addSpan(int sizeClass) {
    Span span = pool.takeSpan(sizeClass);
    link(span);
    spans[sizeClass]++;
    freeChunks[sizeClass] += span.capacity;
    bytesInSpans += span.bytes();
    return span;
  }

  private void removeSpan(Span span) {
    spans[span.sizeClass]--;
    freeChunks[span.sizeClass] -= span.capacity;
    bytesInSpans -= span.bytes();
    release(span);
  }

  private void release(Span span) {
    deadlines.set(span, Long.MAX_VALUE);
    pool.giveBack(span);
  }

  private void count(Span whole, int sign) {
    bytesInChunks += sign * whole.bytes();
    bytesInSpans += sign * whole.bytes();
  }

  private void link(Span span) {
    Span head = open[span.sizeClass];
    span.next = head;
    if (head != null) {
      head.previous = span;
    }
    open[span.sizeClass] = span;
  }

  private void unlink(Span span) {
    if (span.previous == null) {
      open[span.sizeClass] = span.next;
    } else {
      span.previous.next = span.next;
    }
    if (span.next != null) {
      span.next.previous = span.previous;
    }
    span.previous = null;
    span.next = null;
  }

  /** Lends whole pages that never move and are not cut into chunks, for the index. */
  public long allocatePages(int bytes) {
    Span span = pool.takeWhole(bytes, true);
    count(span, 1);
    return span.take();
  }
}
