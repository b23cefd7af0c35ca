package io.holdfast.node.memory;

import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Chunk sizes: every granule at the small end, then sixteen steps to each doubling, so rounding
 * wastes 2% on average. Each class has the shortest span that leaves under 1/32 of itself over.
 */
final class SizeClasses {
  /** Anything larger gets a span to itself. */
  static final int LARGEST = 64 << 10;

  static final int NONE = -1;

  private static final int SMALLEST = 8;
  private static final int STEPS_PER_DOUBLING = 16;
  private static final int SHORTEST_SPAN = 4;

  private final int[] sizes;
  private final int[] spanPages;
  private final byte[] classByQuarter = new byte[LARGEST / 4 + 1];

  SizeClasses(int granule) {
    sizes =
        IntStream.iterate(
                Math.max(SMALLEST, granule),
                size -> size <= LARGEST,
                size -> size + Math.max(granule, Integer.highestOneBit(size) / STEPS_PER_DOUBLING))
            .toArray();
    spanPages = Arrays.stream(sizes).map(SizeClasses::pagesFor).toArray();
    int sizeClass = 0;
    for (int quarter = 0; quarter < classByQuarter.length; quarter++) {
      if (quarter * 4 > sizes[sizeClass]) {
        sizeClass++;
      }
      classByQuarter[quarter] = (byte) sizeClass;
    }
  }

  int count() {
    return sizes.length;
  }

  int classOf(int bytes) {
    return bytes > LARGEST ? NONE : classByQuarter[(bytes + 3) >> 2] & 0xff;
  }

  int size(int sizeClass) {
    return sizes[sizeClass];
  }

  int spanPages(int sizeClass) {
    return spanPages[sizeClass];
  }

  private static int pagesFor(int size) {
    int pages = SHORTEST_SPAN;
    while (pages * PagePool.PAGE % size > pages * PagePool.PAGE / 32) {
      pages++;
    }
    return pages;
  }
}
