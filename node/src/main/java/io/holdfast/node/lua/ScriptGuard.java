package io.holdfast.node.lua;

import org.jspecify.annotations.Nullable;

/**
 * Decides whether the running script may go on. Once it says no, nothing can catch the error, and
 * the interpreter is thrown away.
 */
final class ScriptGuard {
  private final LuaHeap heap;
  private final ScriptHost host;
  private @Nullable String verdict;
  private volatile boolean breathDue;

  ScriptGuard(LuaHeap heap, ScriptHost host) {
    this.heap = heap;
    this.host = host;
  }

  /** The error that ends the script, if it must end. */
  @Nullable String verdict() {
    return verdict;
  }

  void stop(String error) {
    if (verdict == null) {
      verdict = error;
    }
  }

  /** Called by the {@link Ticker}'s thread. */
  void requestBreath() {
    breathDue = true;
  }

  /** Breathes if it is time to, and tells whether the script may go on. */
  boolean allowsProgress() {
    if (breathDue) {
      breathDue = false;
      String objection = host.breathe();
      if (objection != null) {
        stop(objection);
      }
    }
    return verdict == null;
  }

  boolean allowsGrowth(long bytes) {
    long memoryLimit = host.memoryLimit(heap.footprint() + Math.min(bytes, Integer.MAX_VALUE));
    if (bytes > memoryLimit - heap.footprint()) {
      stop("ERR Script stopped: it needs more than " + (memoryLimit >> 20) + " MB of Lua memory");
    }
    return allowsProgress();
  }

  /** For every loop in Java whose length a script controls. */
  void checkProgress() {
    if (!allowsProgress()) {
      throw new LuaError("stopped");
    }
  }

  void checkGrowth(long bytes) {
    if (!allowsGrowth(bytes)) {
      throw new LuaError("stopped");
    }
  }
}
