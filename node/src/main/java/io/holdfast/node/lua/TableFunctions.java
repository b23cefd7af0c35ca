package io.holdfast.node.lua;

/**
 * The functions of {@code table} that write, or that could loop for minutes in C, where no hook
 * runs. Those that take a callback stay Lua's own, but are always given one written in Lua.
 */
final class TableFunctions {
  private static final String INVALID_ORDER = "invalid order function for sorting";

  private final Interpreter lua;
  private final LuaStack stack;
  private final Sandbox sandbox;
  private final long lessThan;
  private final long inLua;

  TableFunctions(Interpreter lua, Sandbox sandbox) {
    this.lua = lua;
    this.sandbox = sandbox;
    stack = lua.stack;
    lessThan = lua.evaluate("return function(a, b) return a < b end");
    inLua = lua.evaluate("return function(f) return function(a, b) return f(a, b) end end");
  }

  void define() {
    long sort = sandbox.keep("sort");
    long forEach = sandbox.keep("foreach");
    long forEachElement = sandbox.keep("foreachi");
    lua.define("insert", _ -> insert());
    lua.define("remove", _ -> remove());
    lua.define("sort", _ -> sort(sort));
    lua.define("foreach", _ -> callWithCallback(forEach));
    lua.define("foreachi", _ -> callWithCallback(forEachElement));
  }

  /** Lua's own overruns the stack when the range is too long for an int (CVE-2025-46817). */
  int unpack() {
    Arguments.ofType(stack, 1, Values.TABLE);
    int first = (int) Arguments.integerOr(stack, 2, 1);
    int last =
        (int) (stack.isAbsent(3) ? LuaApi.length(stack.thread(), 1) : Arguments.integer(stack, 3));
    int count = Math.clamp(last + 1L - first, 0, Integer.MAX_VALUE);
    if (LuaApi.checkStack(stack.thread(), count) == 0) {
      throw new LuaError("too many results to unpack");
    }
    for (int i = 0; i < count; i++) {
      stack.pushElement(1, first + i);
    }
    return count;
  }

  private int insert() {
    int end = writableLength() + 1;
    int position = end;
    if (stack.top() == 3) {
      position = (int) Arguments.integer(stack, 2);
    } else if (stack.top() != 2) {
      throw new LuaError("wrong number of arguments to 'insert'");
    }
    for (int i = end; i > position; i--) {
      stack.pushElement(1, i - 1);
      stack.setElement(1, i);
    }
    stack.setElement(1, position);
    return 0;
  }

  private int remove() {
    int last = writableLength();
    int position = (int) Arguments.integerOr(stack, 2, last);
    if (position < 1 || position > last) {
      return 0;
    }
    stack.pushElement(1, position);
    for (int i = position; i < last; i++) {
      stack.pushElement(1, i + 1);
      stack.setElement(1, i);
    }
    stack.pushNil();
    stack.setElement(1, last);
    return 1;
  }

  private int writableLength() {
    sandbox.requireWritable(1);
    return (int) LuaApi.length(stack.thread(), 1);
  }

  private int sort(long sort) {
    sandbox.requireWritable(1);
    if (stack.isAbsent(2)) {
      stack.setTop(1);
      stack.push(Values.FUNCTION, lessThan);
    }
    return callWithCallback(sort);
  }

  private int callWithCallback(long function) {
    Arguments.ofType(stack, 1, Values.TABLE);
    Arguments.ofType(stack, 2, Values.FUNCTION);
    stack.setTop(2);
    if (Values.isCFunction(stack.pointer(2))) {
      stack.push(Values.FUNCTION, inLua);
      stack.insert(2);
      lua.call(1, 1);
    }
    stack.push(Values.FUNCTION, function);
    stack.insert(1);
    if (!lua.tryCall(2, LuaApi.ALL_RESULTS, 0)) {
      throw asIfCalledDirectly();
    }
    return stack.top();
  }

  private LuaError asIfCalledDirectly() {
    String message = stack.type(-1) == Values.STRING ? stack.text(-1) : "";
    if (message.startsWith(Interpreter.TRUSTED_PREFIX)) {
      stack.pushString(message.substring(Interpreter.TRUSTED_PREFIX.length()));
    }
    return message.equals(INVALID_ORDER) ? new LuaError(message) : LuaError.valueOnTop();
  }
}
