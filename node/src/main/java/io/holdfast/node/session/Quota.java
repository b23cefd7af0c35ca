package io.holdfast.node.session;

import io.holdfast.node.memory.JavaHeap;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Memory that all of a node's clients share for one purpose, and are refused when it runs out.
 *
 * <p>Each client always has a small allowance. It gets more only if an eighth of what it would then
 * hold stays free. So the client that takes the most is refused first, and leaves room for those
 * that want less.
 */
public final class Quota {
  private static final long ALLOWANCE = 16 << 10;
  private static final int SPARED_DIVISOR = 8;

  private final AtomicLong total = new AtomicLong();

  /** One client's part. One thread at a time uses it. */
  public final class Share {
    private long charged;

    /** Asks to hold this many bytes in all. Returns false, with nothing changed, if it may not. */
    public boolean growTo(long bytes, long limit) {
      long excess = bytes - ALLOWANCE;
      if (excess <= charged) {
        return true;
      }
      long more = excess - charged;
      long room = limit - more - excess / SPARED_DIVISOR;
      if (total.getAndUpdate(held -> held > room ? held : held + more) > room) {
        return false;
      }
      charged = excess;
      return true;
    }

    /** Whether it holds more than its allowance. */
    public boolean isCharged() {
      return charged != 0;
    }

    /** Gives back all that it holds beyond this many bytes. */
    public void shrinkTo(long bytes) {
      long freed = charged - Math.max(0, bytes - ALLOWANCE);
      if (freed > 0) {
        total.addAndGet(-freed);
        charged -= freed;
        JavaHeap.noteDropped(freed);
      }
    }

    public void release() {
      shrinkTo(0);
    }
  }
}
