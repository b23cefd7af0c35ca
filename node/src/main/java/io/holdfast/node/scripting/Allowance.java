package io.holdfast.node.scripting;

import io.holdfast.node.memory.PagePool;
import io.holdfast.node.memory.ProcessMemory;
import java.util.function.LongSupplier;

/**
 * How large the running script's Lua memory, and its record for the log, may each grow. The system
 * is asked once for a script, and only for one that turns out to be large.
 */
final class Allowance {
  /** This keeps Lua's strings and tables, and a record, within their own limits. */
  private static final long MOST = 1 << 30;

  private final PagePool pool;
  private final LongSupplier spare;

  /** 0 until the system has been asked. */
  private long limit;

  Allowance(PagePool pool, LongSupplier spare) {
    this.pool = pool;
    this.spare = spare;
  }

  /** For the next script. */
  void forget() {
    limit = 0;
  }

  /**
   * The limit for something that wants to grow to this size. It is a third of what is spare, which
   * leaves a third for the other and a third for a copy, in the reply or the log. The store keeps
   * its right to fill up, though to no more than half of what is spare: where {@code maxmemory}
   * itself does not fit, scripts still run.
   */
  long limitFor(long bytes) {
    if (limit == 0 && bytes > ProcessMemory.ALWAYS_SPARE) {
      long free = spare.getAsLong();
      long forStore = Math.clamp(pool.limit() - pool.used(), 0, free / 2);
      limit = Math.clamp((free - forStore) / 3, ProcessMemory.ALWAYS_SPARE, MOST);
    }
    return Math.max(limit, ProcessMemory.ALWAYS_SPARE);
  }
}
