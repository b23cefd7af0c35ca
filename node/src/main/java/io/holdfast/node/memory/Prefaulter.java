package io.holdfast.node.memory;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.VarHandle;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * Makes a region's next pages resident, on a thread of its own, ahead of one that is filling it. In
 * a virtual machine, the first touch of a page can cost more than all the work of filling it.
 */
final class Prefaulter implements AutoCloseable {
  private static final int SMALLEST_PAGE = 4 << 10;
  private static final VarHandle LONGS = ValueLayout.JAVA_LONG.varHandle();

  private final Region region;

  /** One run may wait behind another; it will find the newest goal. */
  private final ExecutorService thread =
      new ThreadPoolExecutor(
          0,
          1,
          1,
          TimeUnit.SECONDS,
          new ArrayBlockingQueue<>(1),
          Thread.ofPlatform().name("prefaulter").daemon().factory(),
          new ThreadPoolExecutor.DiscardPolicy());

  private volatile long goal;

  Prefaulter(Region region) {
    this.region = region;
  }

  /** Prepares the whole huge pages below this address that have yet to be opened. */
  void reach(long end) {
    goal = Math.min(end, region.start + region.bytes);
    if (goal - region.openEnd() >= Region.HUGE_PAGE) {
      thread.execute(this::run);
    }
  }

  private void run() {
    for (long page = region.openEnd(); goal - page >= Region.HUGE_PAGE; page = region.openEnd()) {
      region.openThrough(page + Region.HUGE_PAGE);
      touch(MemorySegment.ofAddress(page).reinterpret(Region.HUGE_PAGE));
    }
  }

  /**
   * Writes without changing anything, since the pages may be in use by now. Asking the kernel to
   * populate them would hold a lock that every other thread's {@code mmap} needs.
   */
  private static void touch(MemorySegment pages) {
    for (long at = 0; at < pages.byteSize(); at += SMALLEST_PAGE) {
      LONGS.compareAndSet(pages, at, 0L, 0L);
    }
  }

  @Override
  public void close() {
    goal = 0;
    thread.close();
  }
}
