package io.holdfast.node.lua;

import java.util.Arrays;
import java.util.List;

/**
 * Builds what a script can see, and keeps it from changing anything that the next script sees.
 *
 * <p>Stock Lua has no read-only tables, so the globals and each library are hidden behind an empty
 * table whose metatable reads through and refuses writes. The functions that ignore metatables
 * ({@code rawset}, {@code table.insert} and the like) are replaced by ones that know these fronts.
 */
final class Sandbox {
  private static final String READ_ONLY = "Attempt to modify a readonly table";
  private static final List<String> STANDARD = List.of("base", "string", "table", "math", "os");
  private static final List<String> WITHHELD =
      List.of("dofile", "loadfile", "print", "getfenv", "setfenv", "newproxy", "os");

  private final Interpreter lua;
  private final LuaStack stack;
  private final long globals;
  private final long metatableField;
  private final int refuseWrite;
  private long[] fronts = {};
  private long[] hidden = {};

  Sandbox(Interpreter lua) {
    this.lua = lua;
    stack = lua.stack;
    stack.pushFrom(Threads.globalsSlot(stack.thread()));
    globals = lua.anchor();
    metatableField = lua.anchor("__metatable");
    refuseWrite = lua.register(Sandbox::refuseWrite);
    for (String library : STANDARD) {
      stack.pushCFunction(LuaApi.addressOf("luaopen_" + library), 0);
      lua.call(0, 0);
    }
    // The JVM adopts the user's locale, in which 1.5 may be "1,5" and "B" may sort after "a".
    lua.evaluate("os.setlocale('C', 'numeric') os.setlocale('C', 'collate')");
    stack.pushTable(0, 0);
    freeze(); // The first front is what getmetatable shows in place of a real metatable.
    lua.anchor();
    stack.push(Values.TABLE, lua.evaluate("return getmetatable('')"));
    stack.push(Values.TABLE, fronts[0]);
    stack.setField("__metatable");
    stack.pop(1);
  }

  /** Makes a read-only global library, after {@code additions} has worked on it atop the stack. */
  void library(String name, Runnable additions) {
    stack.push(Values.TABLE, globals);
    stack.pushString(name);
    if (stack.get(-2) == Values.NIL) {
      stack.pop(1);
      stack.pushTable(0, 0);
    }
    additions.run();
    freeze();
    stack.setField(name);
    stack.pop(1);
  }

  /** Finishes the globals, after {@code additions} has worked on them atop the stack. */
  void seal(Runnable additions) {
    stack.push(Values.TABLE, globals);
    additions.run();
    for (String name : WITHHELD) {
      stack.pushNil();
      stack.setField(name);
    }
    guardRawAccess();
    stack.pushTable(0, 1);
    lua.define("__index", Sandbox::refuseUnknownGlobal);
    LuaApi.setMetatable(stack.thread(), -2);
    stack.pushCopy(-1);
    freeze();
    Values.copy(stack.slot(-1), Threads.globalsSlot(stack.thread()));
    stack.setField("_G");
    stack.pop(1);
  }

  /** Pops a value into the global with this anchored name. */
  void setGlobal(long name) {
    long field = Values.field(globals, name);
    if (field != 0 && !Values.isBlack(globals)) {
      Values.copy(stack.slot(-1), field);
      stack.pop(1);
      return;
    }
    stack.push(Values.TABLE, globals);
    stack.push(Values.STRING, name);
    stack.pushCopy(-3);
    stack.set(-3);
    stack.pop(2);
  }

  /** Checks that an argument is a table that a script may change. */
  void requireWritable(int index) {
    Arguments.ofType(stack, index, Values.TABLE);
    if (behind(stack.pointer(index)) != 0) {
      stack.pushString(READ_ONLY);
      throw LuaError.valueOnTop();
    }
  }

  /** Returns the anchored value of a field of the table on top. */
  long keep(String field) {
    stack.pushString(field);
    stack.get(-2);
    return lua.anchor();
  }

  /** Replaces the table on top with a read-only front for it. */
  private void freeze() {
    int count = fronts.length;
    fronts = Arrays.copyOf(fronts, count + 1);
    hidden = Arrays.copyOf(hidden, count + 1);
    hidden[count] = lua.anchor();
    stack.pushTable(0, 0);
    fronts[count] = stack.pointer(-1);
    stack.pushTable(0, 3);
    stack.push(Values.TABLE, hidden[count]);
    stack.setField("__index");
    lua.pushFunction(refuseWrite, 0);
    stack.setField("__newindex");
    stack.push(Values.TABLE, fronts[0]);
    stack.setField("__metatable");
    LuaApi.setMetatable(stack.thread(), -2);
  }

  /** The table behind a front, or 0 for any other table. */
  private long behind(long table) {
    if (Values.metatable(table) != 0) {
      for (int i = 0; i < fronts.length; i++) {
        if (fronts[i] == table) {
          return hidden[i];
        }
      }
    }
    return 0;
  }

  private void guardRawAccess() {
    long next = keep("next");
    lua.define("pairs", _ -> pairs(next));
    lua.define("rawget", _ -> rawGet());
    lua.define("rawset", _ -> rawSet());
    lua.define("setmetatable", _ -> setMetatable());
  }

  private int pairs(long next) {
    Arguments.ofType(stack, 1, Values.TABLE);
    long table = behind(stack.pointer(1));
    stack.push(Values.FUNCTION, next);
    if (table == 0) {
      stack.pushCopy(1);
    } else {
      pushCopyOf(table);
    }
    stack.pushNil();
    return 3;
  }

  private void pushCopyOf(long table) {
    stack.pushTable(0, 0);
    int copy = stack.top();
    stack.push(Values.TABLE, table);
    stack.pushNil();
    while (stack.next(copy + 1)) {
      stack.pushCopy(-2);
      stack.insert(-2);
      stack.set(copy);
    }
    stack.pop(1);
  }

  private int rawGet() {
    Arguments.ofType(stack, 1, Values.TABLE);
    Arguments.any(stack, 2);
    stack.setTop(2);
    long table = behind(stack.pointer(1));
    if (table != 0) {
      Values.set(stack.slot(1), Values.TABLE, table);
    }
    stack.get(1);
    return 1;
  }

  private int rawSet() {
    requireWritable(1);
    Arguments.any(stack, 2);
    Arguments.any(stack, 3);
    stack.setTop(3);
    stack.set(1);
    return 1;
  }

  private int setMetatable() {
    requireWritable(1);
    int type = stack.type(2);
    Arguments.require(type == Values.NIL || type == Values.TABLE, 2, "nil or table expected");
    long current = Values.metatable(stack.pointer(1));
    if (current != 0) {
      stack.push(Values.TABLE, current);
      stack.push(Values.STRING, metatableField);
      if (stack.get(-2) != Values.NIL) {
        throw new LuaError("cannot change a protected metatable");
      }
    }
    stack.setTop(2);
    LuaApi.setMetatable(stack.thread(), 1);
    return 1;
  }

  private static int refuseWrite(LuaStack stack) {
    throw new LuaError(READ_ONLY);
  }

  private static int refuseUnknownGlobal(LuaStack stack) {
    Arguments.string(stack, 2);
    throw new LuaError(
        "Script attempted to access nonexistent global variable '" + stack.text(2) + "'");
  }
}
