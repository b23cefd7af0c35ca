package io.holdfast.node.lua;

import io.holdfast.node.memory.Mem;

/**
 * Describes the calls in progress, for error messages, from a {@code lua_Debug} record.
 *
 * <pre>| 8 name | 16 kind of name | 24 kind of function | 32 source | 40 line | 56 short source |
 * </pre>
 */
final class CallSites {
  private static final long NAME_SOURCE_AND_LINE = Values.constant("nSl");
  private static final int RECORD_BYTES = 120;
  private static final Site UNKNOWN = new Site("?", false, false, "", "", -1);

  record Site(
      String name, boolean isMethod, boolean isC, String source, String shortSource, int line) {
    /** What Lua puts in front of a message raised here. */
    String prefix() {
      return line > 0 ? shortSource + ":" + line + ": " : "";
    }
  }

  private final long record;

  CallSites(LuaHeap heap) {
    record = heap.allocate(RECORD_BYTES);
  }

  /** Level 0 is the running function, level 1 its caller, and so on. */
  Site at(long thread, int level) {
    if (LuaApi.getStack(thread, level, record) == 0) {
      return UNKNOWN;
    }
    LuaApi.getInfo(thread, NAME_SOURCE_AND_LINE, record);
    long name = Mem.getLong(record + 8);
    return new Site(
        name == 0 ? "?" : text(name),
        text(Mem.getLong(record + 16)).equals("method"),
        text(Mem.getLong(record + 24)).equals("C"),
        text(Mem.getLong(record + 32)),
        text(record + 56),
        Mem.getInt(record + 40));
  }

  private static String text(long cString) {
    return Values.text(cString, (int) (Mem.indexOf(cString, Long.MAX_VALUE, 0) - cString));
  }
}
