package io.holdfast.node.memory;

/** The descriptors of a region's spans, and which span each page is in. */
final class SpanTable implements AutoCloseable {
  /** A span of 32 KB, the shortest that is common, takes 80 bytes here. */
  static final int BYTES_DESCRIBED_BY_ONE = 400;

  private final long firstPage;
  private final Region descriptors;

  /** For each page, the number of a descriptor. */
  private final Region owners;

  private long fresh;
  private long spare;

  SpanTable(Region pages) {
    long count = pages.bytes / PagePool.PAGE;
    this.firstPage = pages.start;
    // Every page may be a span, and as many again leaves room for those outside the region.
    this.descriptors = new Region(2 * count * Span.DESCRIPTOR);
    this.owners = new Region(count * Integer.BYTES);
    this.fresh = descriptors.start;
    owners.openThrough(owners.start + owners.bytes);
  }

  long create(long start, int pages, int kind) {
    long span = spare;
    if (span != 0) {
      spare = Span.unlink(span, spare);
    } else {
      descriptors.openThrough(fresh + Span.DESCRIPTOR);
      span = fresh;
      fresh += Span.DESCRIPTOR;
    }
    Span.describe(span, start, pages, kind);
    return span;
  }

  void discard(long span) {
    spare = Span.link(span, spare);
  }

  /** The span that was last recorded for the page of an address. */
  long at(long address) {
    return descriptors.start + Integer.toUnsignedLong(Mem.getInt(owner(address))) * Span.DESCRIPTOR;
  }

  void recordAllPages(long span) {
    long first = owner(Span.start(span));
    long end = first + (long) Span.pages(span) * Integer.BYTES;
    for (long owner = first; owner < end; owner += Integer.BYTES) {
      Mem.putInt(owner, numberOf(span));
    }
  }

  /** Enough for a free run, which only its neighbours look up. */
  void recordEnds(long span) {
    Mem.putInt(owner(Span.start(span)), numberOf(span));
    Mem.putInt(owner(Span.start(span) + Span.bytes(span) - 1), numberOf(span));
  }

  private int numberOf(long span) {
    return (int) ((span - descriptors.start) / Span.DESCRIPTOR);
  }

  private long owner(long address) {
    return owners.start + ((address - firstPage) >>> PagePool.PAGE_SHIFT) * Integer.BYTES;
  }

  @Override
  public void close() {
    descriptors.close();
    owners.close();
  }
}
