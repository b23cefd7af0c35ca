package io.holdfast.node.lua;

import io.holdfast.node.memory.Mem;

/** The functions that catch errors or compile code. {@link Interpreter} says why they are Java. */
final class ControlFunctions {
  private static final long LOAD_NAME = Values.constant("=(load)");

  /** Lua's own limit is 200, but it reports that from outside any protected call. */
  private static final int MAX_NATIVE_DEPTH = 195;

  private final Interpreter lua;
  private final LuaStack stack;
  private final long errField;

  ControlFunctions(Interpreter lua, Fields fields) {
    this.lua = lua;
    stack = lua.stack;
    errField = fields.err();
  }

  void defineGlobals() {
    lua.define("pcall", _ -> pcall());
    lua.define("xpcall", _ -> xpcall());
    lua.define("loadstring", _ -> loadString());
    lua.define("load", _ -> load());
  }

  void defineCoroutine(Sandbox sandbox) {
    long create = sandbox.keep("create");
    int resumeWrapped = lua.register(_ -> resumeWrapped());
    lua.define("resume", _ -> resume());
    lua.define("wrap", _ -> wrap(create, resumeWrapped));
  }

  /** As in Redis, a command's error table is caught as its message. */
  private int pcall() {
    Arguments.any(stack, 1);
    stack.pushBoolean(true);
    stack.insert(1);
    if (!lua.tryCall(stack.top() - 2, LuaApi.ALL_RESULTS, 0)) {
      Values.set(stack.slot(1), Values.BOOLEAN, 0);
      if (stack.type(2) == Values.TABLE && stack.pushField(2, errField, Values.STRING)) {
        stack.replace(2);
      }
    }
    return stack.top();
  }

  /** The handler runs after the stack has unwound, as hooks are off while an error is raised. */
  private int xpcall() {
    Arguments.any(stack, 2);
    stack.setTop(2);
    stack.pushCopy(1);
    if (lua.tryCall(0, LuaApi.ALL_RESULTS, 0)) {
      Values.set(stack.slot(2), Values.BOOLEAN, 1);
      return stack.top() - 1;
    }
    lua.tryCall(1, 1, 0);
    Values.set(stack.slot(1), Values.BOOLEAN, 0);
    return 2;
  }

  private int loadString() {
    long source = Arguments.string(stack, 1);
    return compile(source, chunkName(Values.chars(source)));
  }

  private int load() {
    long name = chunkName(LOAD_NAME);
    Arguments.ofType(stack, 1, Values.FUNCTION);
    long start = lua.output.size();
    while (true) {
      stack.pushCopy(1);
      if (!lua.tryCall(0, 1, 0)) {
        return nilAndComplaint();
      }
      if (stack.isAbsent(-1) || (stack.coerceToString(-1) && stack.length(-1) == 0)) {
        lua.output.push(stack, start);
        return compile(stack.pointer(-1), name);
      }
      if (stack.type(-1) != Values.STRING) {
        stack.pushString("reader function must return a string");
        return nilAndComplaint();
      }
      lua.output.add(stack.chars(-1), stack.length(-1));
      stack.pop(1);
    }
  }

  private long chunkName(long fallback) {
    return stack.isAbsent(2) ? fallback : Values.chars(Arguments.string(stack, 2));
  }

  private int compile(long source, long name) {
    return lua.compile(Values.chars(source), Values.length(source), name) ? 1 : nilAndComplaint();
  }

  private int nilAndComplaint() {
    stack.pushNil();
    stack.insert(-2);
    return 2;
  }

  private int resume() {
    Arguments.require(stack.type(1) == Values.THREAD, 1, "coroutine expected");
    boolean succeeded = run(stack.pointer(1), stack.top() - 1);
    Values.set(stack.slot(1), Values.BOOLEAN, succeeded ? 1 : 0);
    return stack.top();
  }

  private int wrap(long create, int resumeWrapped) {
    boolean isLua = stack.type(1) == Values.FUNCTION && !Values.isCFunction(stack.pointer(1));
    Arguments.require(isLua, 1, "Lua function expected");
    stack.push(Values.FUNCTION, create);
    stack.pushCopy(1);
    lua.call(1, 1);
    lua.pushFunction(resumeWrapped, 1);
    return 1;
  }

  private int resumeWrapped() {
    if (run(Values.pointer(lua.upvalue(1)), stack.top())) {
      return stack.top();
    }
    throw stack.coerceToString(-1) ? new LuaError(stack.text(-1)) : LuaError.valueOnTop();
  }

  /** Replaces the arguments on top with what the coroutine yields, returns or raises. */
  private boolean run(long coroutine, int arguments) {
    long caller = stack.thread();
    String state = stateOf(coroutine);
    boolean tooDeep = Threads.nativeDepth(caller) >= MAX_NATIVE_DEPTH;
    if (tooDeep || !state.equals("suspended")) {
      stack.pop(arguments);
      stack.pushString(tooDeep ? "C stack overflow" : "cannot resume " + state + " coroutine");
      return false;
    }
    move(caller, coroutine, arguments, "too many arguments to resume");
    Threads.setNativeDepth(coroutine, Threads.nativeDepth(caller));
    boolean succeeded = lua.resume(coroutine, arguments) <= LuaApi.YIELDED;
    int results = succeeded ? Threads.height(coroutine) : 1;
    move(coroutine, caller, results, "too many results to resume");
    return succeeded;
  }

  private String stateOf(long coroutine) {
    int status = Threads.status(coroutine);
    if (coroutine == stack.thread()) {
      return "running";
    } else if (status != LuaApi.OK) {
      return status == LuaApi.YIELDED ? "suspended" : "dead";
    } else if (Threads.isInsideCall(coroutine)) {
      return "normal";
    }
    return Threads.height(coroutine) == 0 ? "dead" : "suspended";
  }

  private static void move(long from, long to, int count, String complaint) {
    if (LuaApi.checkStack(to, count) == 0) {
      throw new LuaError(complaint);
    }
    long bytes = (long) count * Values.SLOT_BYTES;
    Threads.setTop(from, Threads.top(from) - bytes);
    Mem.copy(Threads.top(from), Threads.top(to), bytes);
    Threads.setTop(to, Threads.top(to) + bytes);
  }
}
