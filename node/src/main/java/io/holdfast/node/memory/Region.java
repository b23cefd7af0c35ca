package io.holdfast.node.memory;

/** Address space that starts on a huge page, and is opened for use from the bottom up. */
final class Region implements AutoCloseable {
  static final long HUGE_PAGE = 2 << 20;

  final long start;
  final long bytes;
  private final long mapping;
  private long openEnd;

  /** The size must be a whole number of huge pages. */
  Region(long bytes) {
    this.bytes = bytes;
    this.mapping = Libc.reserve(bytes + HUGE_PAGE);
    this.start = alignUp(mapping);
    this.openEnd = start;
  }

  boolean contains(long address) {
    return Long.compareUnsigned(address - start, bytes) < 0;
  }

  /** Everything below this may be read and written. */
  long openEnd() {
    return openEnd;
  }

  synchronized void openThrough(long end) {
    if (end > openEnd) {
      Libc.commit(openEnd, alignUp(end) - openEnd);
      openEnd = alignUp(end);
    }
  }

  static long alignUp(long address) {
    return (address + HUGE_PAGE - 1) & -HUGE_PAGE;
  }

  @Override
  public void close() {
    Libc.unmap(mapping, bytes + HUGE_PAGE);
  }
}
