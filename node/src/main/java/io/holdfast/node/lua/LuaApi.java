package io.holdfast.node.lua;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;

/**
 * The functions of Lua's C API that Java calls, with pointers as longs.
 *
 * <p>Each either catches its own errors or is used only in ways that raise none, because a Lua
 * error is a {@code longjmp}, which must never pass over a Java frame. The critical ones are those
 * that take constant time and cannot allocate, as the allocator is Java.
 */
final class LuaApi {
  static final int OK = 0;
  static final int YIELDED = 1;
  static final int ALL_RESULTS = -1;

  private static final SymbolLookup SYMBOLS =
      NativeLibrary.get().symbols().or(Linker.nativeLinker().defaultLookup());
  private static final Linker.Option CRITICAL = Linker.Option.critical(false);

  private static final MethodHandle NEW_STATE =
      link("lua_newstate", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_LONG));
  private static final MethodHandle PROTECTED_CALL =
      link("lua_pcall", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_INT, JAVA_INT));
  private static final MethodHandle RESUME =
      link("lua_resume", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT));
  private static final MethodHandle LOAD_BUFFER =
      link(
          "luaL_loadbuffer",
          FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG));
  private static final MethodHandle COLLECT =
      link("lua_gc", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_INT));
  private static final MethodHandle CHECK_STACK =
      link("lua_checkstack", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT));
  private static final MethodHandle CREATE_TABLE =
      link("lua_createtable", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_INT, JAVA_INT));
  private static final MethodHandle PUSH_CLOSURE =
      link("lua_pushcclosure", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_LONG, JAVA_INT));
  private static final MethodHandle TO_STRING =
      link("lua_tolstring", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_LONG));
  private static final MethodHandle RAW_SET =
      link("lua_rawset", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_INT));
  private static final MethodHandle RAW_SET_ELEMENT =
      link("lua_rawseti", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_INT, JAVA_INT));
  private static final MethodHandle RAW_GET =
      link("lua_rawget", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_INT), CRITICAL);
  private static final MethodHandle RAW_GET_ELEMENT =
      link("lua_rawgeti", FunctionDescriptor.ofVoid(JAVA_LONG, JAVA_INT, JAVA_INT), CRITICAL);
  private static final MethodHandle NEXT =
      link("lua_next", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT));
  private static final MethodHandle LENGTH =
      link("lua_objlen", FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, JAVA_INT));
  private static final MethodHandle SET_METATABLE =
      link("lua_setmetatable", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT), CRITICAL);
  private static final MethodHandle IS_NUMBER =
      link("lua_isnumber", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT));
  private static final MethodHandle TO_NUMBER =
      link("lua_tonumber", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_LONG, JAVA_INT));
  private static final MethodHandle GET_STACK =
      link(
          "lua_getstack",
          FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_LONG),
          CRITICAL);
  private static final MethodHandle GET_INFO =
      link("lua_getinfo", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG));
  private static final MethodHandle PARSE_DOUBLE =
      link("strtod", FunctionDescriptor.of(JAVA_DOUBLE, JAVA_LONG, JAVA_LONG));
  private static final MethodHandle FORMAT_DOUBLE =
      link(
          "snprintf",
          FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_INT, JAVA_DOUBLE),
          Linker.Option.firstVariadicArg(3));

  private LuaApi() {}

  static long addressOf(String function) {
    return SYMBOLS.findOrThrow(function).address();
  }

  static long newState(long allocator, long allocatorData) {
    try {
      return (long) NEW_STATE.invokeExact(allocator, allocatorData);
    } catch (Throwable e) {
      throw new LinkageError("lua_newstate", e);
    }
  }

  static int protectedCall(long thread, int arguments, int results, int handler) {
    try {
      return (int) PROTECTED_CALL.invokeExact(thread, arguments, results, handler);
    } catch (Throwable e) {
      throw new LinkageError("lua_pcall", e);
    }
  }

  static int resume(long thread, int arguments) {
    try {
      return (int) RESUME.invokeExact(thread, arguments);
    } catch (Throwable e) {
      throw new LinkageError("lua_resume", e);
    }
  }

  static int loadBuffer(long thread, long source, long length, long name) {
    try {
      return (int) LOAD_BUFFER.invokeExact(thread, source, length, name);
    } catch (Throwable e) {
      throw new LinkageError("luaL_loadbuffer", e);
    }
  }

  static int collect(long thread, int what, int amount) {
    try {
      return (int) COLLECT.invokeExact(thread, what, amount);
    } catch (Throwable e) {
      throw new LinkageError("lua_gc", e);
    }
  }

  static int checkStack(long thread, int slots) {
    try {
      return (int) CHECK_STACK.invokeExact(thread, slots);
    } catch (Throwable e) {
      throw new LinkageError("lua_checkstack", e);
    }
  }

  static void createTable(long thread, int elements, int fields) {
    try {
      CREATE_TABLE.invokeExact(thread, elements, fields);
    } catch (Throwable e) {
      throw new LinkageError("lua_createtable", e);
    }
  }

  static void pushClosure(long thread, long function, int upvalues) {
    try {
      PUSH_CLOSURE.invokeExact(thread, function, upvalues);
    } catch (Throwable e) {
      throw new LinkageError("lua_pushcclosure", e);
    }
  }

  static long convertToString(long thread, int index, long lengthOut) {
    try {
      return (long) TO_STRING.invokeExact(thread, index, lengthOut);
    } catch (Throwable e) {
      throw new LinkageError("lua_tolstring", e);
    }
  }

  static void rawSet(long thread, int table) {
    try {
      RAW_SET.invokeExact(thread, table);
    } catch (Throwable e) {
      throw new LinkageError("lua_rawset", e);
    }
  }

  static void rawSetElement(long thread, int table, int position) {
    try {
      RAW_SET_ELEMENT.invokeExact(thread, table, position);
    } catch (Throwable e) {
      throw new LinkageError("lua_rawseti", e);
    }
  }

  static void rawGet(long thread, int table) {
    try {
      RAW_GET.invokeExact(thread, table);
    } catch (Throwable e) {
      throw new LinkageError("lua_rawget", e);
    }
  }

  static void rawGetElement(long thread, int table, int position) {
    try {
      RAW_GET_ELEMENT.invokeExact(thread, table, position);
    } catch (Throwable e) {
      throw new LinkageError("lua_rawgeti", e);
    }
  }

  static int next(long thread, int table) {
    try {
      return (int) NEXT.invokeExact(thread, table);
    } catch (Throwable e) {
      throw new LinkageError("lua_next", e);
    }
  }

  static long length(long thread, int table) {
    try {
      return (long) LENGTH.invokeExact(thread, table);
    } catch (Throwable e) {
      throw new LinkageError("lua_objlen", e);
    }
  }

  static int setMetatable(long thread, int index) {
    try {
      return (int) SET_METATABLE.invokeExact(thread, index);
    } catch (Throwable e) {
      throw new LinkageError("lua_setmetatable", e);
    }
  }

  static int isNumber(long thread, int index) {
    try {
      return (int) IS_NUMBER.invokeExact(thread, index);
    } catch (Throwable e) {
      throw new LinkageError("lua_isnumber", e);
    }
  }

  static double toNumber(long thread, int index) {
    try {
      return (double) TO_NUMBER.invokeExact(thread, index);
    } catch (Throwable e) {
      throw new LinkageError("lua_tonumber", e);
    }
  }

  static int getStack(long thread, int level, long record) {
    try {
      return (int) GET_STACK.invokeExact(thread, level, record);
    } catch (Throwable e) {
      throw new LinkageError("lua_getstack", e);
    }
  }

  static int getInfo(long thread, long what, long record) {
    try {
      return (int) GET_INFO.invokeExact(thread, what, record);
    } catch (Throwable e) {
      throw new LinkageError("lua_getinfo", e);
    }
  }

  static double parseDouble(long text, long endOut) {
    try {
      return (double) PARSE_DOUBLE.invokeExact(text, endOut);
    } catch (Throwable e) {
      throw new LinkageError("strtod", e);
    }
  }

  static int formatDouble(long to, long room, long format, int precision, double value) {
    try {
      return (int) FORMAT_DOUBLE.invokeExact(to, room, format, precision, value);
    } catch (Throwable e) {
      throw new LinkageError("snprintf", e);
    }
  }

  private static MethodHandle link(String name, FunctionDescriptor type, Linker.Option... options) {
    return Linker.nativeLinker().downcallHandle(SYMBOLS.findOrThrow(name), type, options);
  }
}
