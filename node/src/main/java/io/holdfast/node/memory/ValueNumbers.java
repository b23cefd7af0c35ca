package io.holdfast.node.memory;

import java.util.Arrays;

/**
 * Numbers a partition's large values from 1, and keeps a cell of eight bytes for each, which never
 * moves. The cells are in the pool's pages, and go back to it with the last value. The cell of a
 * free number holds the next free number.
 */
final class ValueNumbers {
  private static final int PAGE_SHIFT = 12;
  private static final int CELLS_PER_PAGE = 1 << PAGE_SHIFT;

  private final Slabs slabs;
  private long[] pages = new long[1];
  private int pageCount;
  private int issued;
  private int inUse;
  private int firstFree;

  ValueNumbers(Slabs slabs) {
    this.slabs = slabs;
  }

  long cell(int number) {
    return cell(pages, number);
  }

  /** Without the lock: most likely the number's cell, but perhaps no address at all. */
  long guessCell(int number) {
    long[] known = pages;
    return number >>> PAGE_SHIFT < known.length ? cell(known, number) : 0;
  }

  private static long cell(long[] pages, int number) {
    return pages[number >>> PAGE_SHIFT] + (long) (number & (CELLS_PER_PAGE - 1)) * Long.BYTES;
  }

  int take() {
    int number = firstFree;
    if (number != 0) {
      firstFree = Mem.getInt(cell(number));
    } else {
      number = issued + 1;
      if (number >>> PAGE_SHIFT == pageCount) {
        addPage();
      }
      issued = number;
    }
    inUse++;
    return number;
  }

  void giveBack(int number) {
    Mem.putInt(cell(number), firstFree);
    firstFree = number;
    if (--inUse == 0) {
      while (pageCount > 0) {
        slabs.free(pages[--pageCount]);
      }
      issued = 0;
      firstFree = 0;
    }
  }

  private void addPage() {
    if (pageCount == pages.length) {
      pages = Arrays.copyOf(pages, pageCount * 2);
    }
    pages[pageCount] = slabs.allocatePages(CELLS_PER_PAGE * Long.BYTES);
    pageCount++;
  }
}
