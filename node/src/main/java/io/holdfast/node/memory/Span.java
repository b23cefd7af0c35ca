package io.holdfast.node.memory;

import org.jspecify.annotations.Nullable;

/**
 * Contiguous pages, cut into equal chunks.
 *
 * <p>A chunk in use must keep its first byte non-zero. A free one has zero there, and at byte 4 the
 * offset of the next free chunk. Chunks past {@code fresh} have never been used.
 */
public final class Span {
  private static final int NEXT_FREE = 4;
  private static final int NO_CHUNK = -1;

  final long address;
  final int pages;

  /** {@link SizeClasses#NONE} for a span that is one chunk. */
  final int sizeClass;

  final int chunkSize;
  final int capacity;
  int used;
  private int freeHead = NO_CHUNK;
  private int fresh;

  /** Links among the spans of its class that have a free chunk. */
  @Nullable Span previous;

  @Nullable Span next;

  /** Kept by {@link SpanDeadlines}. */
  long deadline = Long.MAX_VALUE;

  int deadlineRank = -1;

  Span(long address, int pages, int sizeClass, int chunkSize) {
    this.address = address;
    this.pages = pages;
    this.sizeClass = sizeClass;
    this.chunkSize = chunkSize;
    this.capacity = (int) (bytes() / chunkSize);
  }

  long bytes() {
    return (long) pages * PagePool.PAGE;
  }

  /** No item in this span expires before this time. */
  public long deadline() {
    return deadline;
  }

  /** Returns the first chunk in use, or 0. */
  public long firstChunk() {
    return nextChunk(address - chunkSize);
  }

  /** Returns the next chunk in use, or 0. Chunks may be freed meanwhile, even the last. */
  public long nextChunk(long chunk) {
    long end = used == 0 ? 0 : address + fresh;
    for (long at = chunk + chunkSize; at < end; at += chunkSize) {
      if (Mem.getByte(at) != 0) {
        return at;
      }
    }
    return 0;
  }

  long take() {
    used++;
    if (freeHead == NO_CHUNK) {
      long chunk = address + fresh;
      fresh += chunkSize;
      return chunk;
    }
    long chunk = address + freeHead;
    freeHead = Mem.getInt(chunk + NEXT_FREE);
    return chunk;
  }

  void giveBack(long chunk) {
    used--;
    Mem.putByte(chunk, 0);
    Mem.putInt(chunk + NEXT_FREE, freeHead);
    freeHead = (int) (chunk - address);
  }
}
