package io.holdfast.node.memory;

/**
 * Gives memory back to the operating system, in its own pages. Those are 4 KB on x86, and 16 or 64
 * KB on many ARM hosts: larger than the pool's. The kernel rounds a length up to its page, so a
 * range that ended inside one would wipe whatever lay after it.
 *
 * @param size a power of two
 */
record SystemPages(int size, Kernel kernel) {
  static final SystemPages HOST = new SystemPages(Libc.pageSize(), Libc::release);

  /** Discards the contents of a range. */
  interface Kernel {
    void release(long address, long bytes);
  }

  /** Releases the pages that lie wholly between two addresses. */
  void releaseWithin(long from, long to) {
    if (roundUp(from) < roundDown(to)) {
      kernel.release(roundUp(from), roundDown(to) - roundUp(from));
    }
  }

  long roundDown(long address) {
    return address & -size;
  }

  long roundUp(long address) {
    return roundDown(address + size - 1);
  }
}
