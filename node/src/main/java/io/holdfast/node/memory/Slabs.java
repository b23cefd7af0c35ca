package io.holdfast.node.memory;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;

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
  private final SpanDeadlines deadlines = new SpanDeadlines(Span.ITEMS);
  private final SpanDeadlines elementDeadlines = new SpanDeadlines(Span.ELEMENTS);

  /** By class, the first of the spans that have a free chunk. */
  private final long[] open;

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
    this.open = new long[classes.count()];
    this.freeChunks = new long[classes.count()];
    this.usedChunks = new long[classes.count()];
    this.spans = new int[classes.count()];
  }

  /** Another allocator on the same pool. */
  Slabs sibling() {
    return new Slabs(pool);
  }

  public SpanDeadlines deadlines() {
    return deadlines;
  }

  public SpanDeadlines elementDeadlines() {
    return elementDeadlines;
  }

  /** Returns a chunk that has a reference. Its first byte must be made non-zero and kept so. */
  public long allocate(int bytes) {
    return allocate(bytes, true);
  }

  long allocate(int bytes, boolean needsReference) {
    int sizeClass = classes.classOf(bytes);
    if (sizeClass == SizeClasses.NONE) {
      long whole = pool.takeWhole(bytes, needsReference);
      count(whole, 1);
      return Span.take(whole);
    }
    long span = open[sizeClass];
    if (span == 0) {
      span = addSpan(sizeClass);
    }
    long chunk = Span.take(span);
    if (Span.used(span) == Span.capacity(span)) {
      unlink(span);
    }
    usedChunks[sizeClass]++;
    bytesInChunks += Span.chunkSize(span);
    if (--freeChunks[sizeClass] == 0) {
      lastExhausted = sizeClass;
    }
    return chunk;
  }

  /**
   * Moves what fits of a chunk to one of another size, which has no reference. A large one is never
   * counted twice, which would make other threads evict, nor is it resident twice.
   */
  long reallocate(long chunk, int bytes) {
    int size = sizeOf(chunk);
    long leaving = Span.kind(pool.spanOf(chunk)) == Span.WHOLE ? size : 0;
    recount(-leaving);
    try {
      long moved = allocate(bytes, false);
      pool.move(chunk, moved, Math.min(size, bytes));
      free(chunk);
      return moved;
    } finally {
      recount(leaving);
    }
  }

  private void recount(long bytes) {
    if (bytes != 0) {
      pool.charge(bytes);
    }
  }

  public void free(long chunk) {
    long span = pool.spanOf(chunk);
    int sizeClass = Span.kind(span);
    Span.giveBack(span, chunk);
    if (sizeClass == Span.WHOLE) {
      count(span, -1);
      release(span);
      return;
    }
    usedChunks[sizeClass]--;
    bytesInChunks -= Span.chunkSize(span);
    if (Span.used(span) == Span.capacity(span) - 1) {
      link(span);
    }
    if (++freeChunks[sizeClass] >= Span.capacity(span)) {
      compactable.set(sizeClass);
    }
    if (Span.used(span) == 0) {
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
    return Span.chunkSize(pool.spanOf(chunk));
  }

  /** Notes that a chunk holds something that expires at this time. */
  public void expiresAt(long chunk, long time) {
    deadlines.cover(pool.spanOf(chunk), time);
  }

  /** The same for an element of the value that a chunk holds. */
  public void elementsExpireAt(long chunk, long time) {
    elementDeadlines.cover(pool.spanOf(chunk), time);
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
      long first = open[c];
      if (first != 0 && freeChunks[c] >= Span.capacity(first)) {
        evacuate(sparsestFrom(first), mover);
        return true;
      }
      compactable.clear(c);
    }
    return false;
  }

  /** Takes over a chunk of {@code from}, with no copy if it has a span to itself. */
  long adopt(Slabs from, long chunk) {
    long span = pool.spanOf(chunk);
    if (Span.kind(span) == Span.WHOLE) {
      from.count(span, -1);
      count(span, 1);
      return chunk;
    }
    long copy = allocate(Span.chunkSize(span));
    Mem.copy(chunk, copy, Span.chunkSize(span));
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

  private static long sparsestFrom(long first) {
    long sparsest = first;
    long span = Span.next(first);
    for (int i = 1; span != 0 && i < COMPACTION_CANDIDATES; i++, span = Span.next(span)) {
      if (Span.used(span) < Span.used(sparsest)) {
        sparsest = span;
      }
    }
    return sparsest;
  }

  private void evacuate(long span, Mover mover) {
    unlink(span);
    for (long from = Span.firstChunk(span); from != 0; from = Span.nextChunk(span, from)) {
      long to = allocate(Span.chunkSize(span));
      Span.useWhole(span, from);
      Mem.copy(from, to, Span.chunkSize(span));
      mover.moved(from, to);
      Span.giveBack(span, from);
      freeChunks[Span.kind(span)]++;
      usedChunks[Span.kind(span)]--;
      bytesInChunks -= Span.chunkSize(span);
    }
    removeSpan(span);
  }

  private long addSpan(int sizeClass) {
    long span = pool.takeSpan(sizeClass);
    link(span);
    spans[sizeClass]++;
    freeChunks[sizeClass] += Span.capacity(span);
    bytesInSpans += Span.bytes(span);
    return span;
  }

  private void removeSpan(long span) {
    spans[Span.kind(span)]--;
    freeChunks[Span.kind(span)] -= Span.capacity(span);
    bytesInSpans -= Span.bytes(span);
    release(span);
  }

  private void release(long span) {
    deadlines.set(span, Long.MAX_VALUE);
    elementDeadlines.set(span, Long.MAX_VALUE);
    pool.giveBack(span);
  }

  private void count(long whole, int sign) {
    bytesInChunks += sign * Span.bytes(whole);
    bytesInSpans += sign * Span.bytes(whole);
  }

  private void link(long span) {
    open[Span.kind(span)] = Span.link(span, open[Span.kind(span)]);
  }

  private void unlink(long span) {
    open[Span.kind(span)] = Span.unlink(span, open[Span.kind(span)]);
  }

  /** Lends whole pages that never move and are not cut into chunks, for tables. */
  public long allocatePages(int bytes) {
    long span = pool.takeWhole(bytes, true);
    count(span, 1);
    return Span.take(span);
  }
}
