package io.holdfast.node.memory;

import java.util.Arrays;
import java.util.concurrent.atomic.AtomicReference;
import org.jspecify.annotations.Nullable;

/**
 * The checked mode of {@link Mem}, which {@code -Dholdfast.checkMemory=true} turns on and the tests
 * use. Otherwise {@link #ON} is a false constant, and the JIT removes every use of this class.
 *
 * <p>As in AddressSanitizer, the allocators keep a shadow of their memory, and each access consults
 * it. A byte has two bits: plain, free, the first of an allocation, or past an allocation's end. An
 * access is a fault if it includes a free byte or one past an end, or if it runs on into the first
 * byte of another allocation. Chunks have no gaps between them, so that memory is counted as it is
 * in production: an access that lands wholly inside a live neighbour goes unseen. So does one to
 * memory that Netty, Lua or an arena owns, which is all plain.
 *
 * <p>The shadow is kept by page of the pool. A page that is all plain or all free takes no room.
 * Only the owner of a span marks its pages, and {@link Quarantine} has a lock for the C library's.
 */
public final class Shadow {
  public static final boolean ON = Boolean.getBoolean("holdfast.checkMemory");

  /** Each state, repeated for all the bytes of a word of shadow. */
  private static final long PLAIN = 0;

  private static final long FREE = 0x5555555555555555L;
  private static final long FIRST = FREE << 1;
  private static final long PAST_END = FREE | FIRST;

  private static final int WORD_SHIFT = 5;
  private static final int BYTES_PER_WORD = 1 << WORD_SHIFT;
  private static final int WORDS = PagePool.PAGE / BYTES_PER_WORD;
  private static final int ZONE_SHIFT = 30;
  private static final int PAGES_PER_ZONE = 1 << (ZONE_SHIFT - PagePool.PAGE_SHIFT);
  private static final int ADDRESS_BITS = 48;

  /** Shared by every page that is wholly free, and never written. */
  private static final long[] FREE_PAGE = pageOf(FREE);

  /** By gigabyte and then by page, with null for what is all plain. */
  private static final long[] @Nullable [] @Nullable [] ZONES =
      new long[ON ? 1 << (ADDRESS_BITS - ZONE_SHIFT) : 0][][];

  private static final ThreadLocal<Boolean> GUESSING = ThreadLocal.withInitial(() -> false);
  private static final AtomicReference<@Nullable Fault> FIRST_FAULT = new AtomicReference<>();

  /** An access outside a live allocation. It has not taken place. */
  public static final class Fault extends Error {
    private static final long serialVersionUID = 1;

    private Fault(String message) {
      super(message);
    }
  }

  private Shadow() {}

  /** Returns the first fault since the last call, even if it was caught, on whichever thread. */
  public static @Nullable Fault takeFault() {
    return FIRST_FAULT.getAndSet(null);
  }

  /** Brackets code that reads without a lock, and throws away what it read wrongly. */
  public static void setGuessing(boolean guessing) {
    if (ON) {
      GUESSING.set(guessing);
    }
  }

  /** Says how much of an allocation is in use: the rest is past its end. */
  public static void use(long address, long used, long size) {
    if (ON) {
      mark(address + 1, address + used, PLAIN);
      mark(address, address + 1, FIRST);
      mark(address + used, address + size, PAST_END);
    }
  }

  static void free(long address, long size) {
    if (ON) {
      mark(address, address + size, FREE);
    }
  }

  /** For memory that is going back to the system, and may come back as anyone's. */
  static void forget(long address, long size) {
    if (ON) {
      mark(address, address + size, PLAIN);
    }
  }

  /** The same for a range of whole pages, whose shadow is then dropped. */
  static void forgetPages(long address, long size) {
    for (long at = address; ON && at < address + size; at += PagePool.PAGE) {
      setPage(at, null);
    }
  }

  /** Settles the usual case, a sound access within one word of shadow, in a few instructions. */
  static void check(long address, long length) {
    if (shift(address) + 2 * length < Long.SIZE) {
      long[] page = page(address);
      if (page == null
          || (page[word(address)] >>> shift(address) & ((1L << (2 * length)) - 1) & ~(FIRST & 3))
              == 0) {
        return;
      }
    }
    checkRange(address, length);
  }

  private static void checkRange(long address, long length) {
    long end = address + length;
    long excused = FIRST & 3;
    for (long at = address; at < end; excused = 0) {
      long[] page = page(at);
      if (page == null) {
        at = (at | (PagePool.PAGE - 1)) + 1;
        continue;
      }
      long bytes = bytesInWord(at, end);
      long states = page[word(at)] >>> shift(at) & mask(bytes);
      if ((states & ~excused) != 0) {
        int bit = Long.numberOfTrailingZeros(states & ~excused) & ~1;
        fail(address, length, at + bit / 2, (states >>> bit & 3) * FREE);
        return;
      }
      at += bytes;
    }
  }

  private static void fail(long address, long length, long at, long state) {
    if (!GUESSING.get()) {
      String place =
          state == FREE
              ? "freed memory"
              : state == FIRST ? "the next allocation" : "memory past an allocation's end";
      Fault fault =
          new Fault(
              "an access of %d bytes at 0x%x reaches %s at its byte %d"
                  .formatted(length, address, place, at - address));
      FIRST_FAULT.compareAndSet(null, fault);
      throw fault;
    }
  }

  @SuppressWarnings("ReferenceEquality")
  private static void mark(long from, long end, long state) {
    for (long at = from; at < end; ) {
      long pageEnd = Math.min(end, (at | (PagePool.PAGE - 1)) + 1);
      long[] page = page(at);
      if (page != null && page != FREE_PAGE) {
        markWords(page, at, pageEnd, state);
      } else if (pageEnd - at == PagePool.PAGE && (state == PLAIN || state == FREE)) {
        setPage(at, state == FREE ? FREE_PAGE : null);
      } else if (state != (page == null ? PLAIN : FREE)) {
        long[] own = pageOf(page == null ? PLAIN : FREE);
        markWords(own, at, pageEnd, state);
        setPage(at, own);
      }
      at = pageEnd;
    }
  }

  private static void markWords(long[] page, long from, long end, long state) {
    int first = word(from);
    int last = word(end - 1);
    long before = (1L << shift(from)) - 1;
    long after = -4L << shift(end - 1);
    long head = page[first];
    if (first == last) {
      page[first] = blend(head, before | after, state);
    } else {
      page[first] = blend(head, before, state);
      Arrays.fill(page, first + 1, last, state);
      page[last] = blend(page[last], after, state);
    }
  }

  private static long blend(long word, long kept, long state) {
    return (word & kept) | (state & ~kept);
  }

  private static long @Nullable [] page(long address) {
    long[] @Nullable [] zone = ZONES[zoneOf(address)];
    return zone == null ? null : zone[pageInZone(address)];
  }

  private static synchronized void setPage(long address, long @Nullable [] page) {
    long[] @Nullable [] zone = ZONES[zoneOf(address)];
    if (zone == null) {
      zone = new long[PAGES_PER_ZONE][];
      ZONES[zoneOf(address)] = zone;
    }
    zone[pageInZone(address)] = page;
  }

  private static long[] pageOf(long state) {
    long[] page = new long[WORDS];
    Arrays.fill(page, state);
    return page;
  }

  private static int zoneOf(long address) {
    return (int) (address >>> ZONE_SHIFT) & (ZONES.length - 1);
  }

  private static int pageInZone(long address) {
    return (int) (address >>> PagePool.PAGE_SHIFT) & (PAGES_PER_ZONE - 1);
  }

  private static int word(long address) {
    return ((int) address & (PagePool.PAGE - 1)) >>> WORD_SHIFT;
  }

  private static int shift(long address) {
    return 2 * ((int) address & (BYTES_PER_WORD - 1));
  }

  private static long bytesInWord(long at, long end) {
    return Math.min(end - at, BYTES_PER_WORD - (at & (BYTES_PER_WORD - 1)));
  }

  private static long mask(long bytes) {
    return -1L >>> (Long.SIZE - 2 * bytes);
  }
}
