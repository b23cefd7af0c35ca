package io.holdfast.node.lua;

import io.holdfast.node.memory.Mem;
import java.util.ArrayList;
import java.util.List;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One Lua state, and the border between it and Java.
 *
 * <p>A Lua error is a {@code longjmp}, which must not pass over a Java frame, and a Java exception
 * must not reach a C frame. Three rules keep them apart.
 *
 * <ul>
 *   <li>A Java function never raises an error itself. It leaves the value on the stack, makes
 *       {@code lua_error} the thread's return hook, and returns. Lua then raises it from the
 *       function's own frame, so messages and line numbers are those of a C function and calls need
 *       no wrapper.
 *   <li>Whatever catches errors ({@code pcall}, {@code coroutine.resume}) is Java too. It puts the
 *       usual hook back, and lets nothing be caught once the {@link ScriptGuard} has said stop.
 *   <li>The allocator refuses only Lua code. Java asks the guard before it allocates.
 * </ul>
 */
final class Interpreter implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Interpreter.class);
  private static final long LUA_ERROR = LuaApi.addressOf("lua_error");

  /** Begins the message of an error inside code given to {@link #evaluate}. */
  static final String TRUSTED_PREFIX = "sandbox:1: ";

  private static final long TRUSTED_NAME = Values.constant("=sandbox");

  /** The ticker cannot reach into a coroutine, which may be freed at any time, so those count. */
  private static final int COROUTINE_HOOK_PERIOD = 50;

  /** A function that scripts can call. Returns how many results it left on top of the stack. */
  interface Function {
    int call(LuaStack stack);
  }

  final ScriptGuard guard;
  final Collector collector;
  final LuaStack stack;
  final Output output;
  final CallSites sites;

  private final int number = Upcalls.add(this);
  private final LuaHeap heap = new LuaHeap();
  private final List<Function> functions = new ArrayList<>();
  private final long mainThread;
  private final Ticker ticker;
  private int anchored;
  private boolean inLuaCode;

  Interpreter(ScriptHost host) {
    guard = new ScriptGuard(heap, host);
    output = new Output(guard);
    sites = new CallSites(heap);
    mainThread = LuaApi.newState(Upcalls.ALLOCATOR, number);
    collector = new Collector(Threads.sharedState(mainThread), heap);
    stack = new LuaStack(mainThread, collector, guard);
    stack.pushTable(0, 0); // Stays at index 1 and holds the anchored values.
    // Lua makes this string just outside a protected call, where a refusal would be fatal.
    anchor("error in error handling");
    watch(mainThread);
    ticker = new Ticker(this::interrupt);
  }

  Ticker ticker() {
    return ticker;
  }

  long footprint() {
    return heap.footprint();
  }

  /** Native memory that lasts as long as the interpreter. */
  long scratch(int bytes) {
    return heap.allocate(bytes);
  }

  /** Pops an object, keeps it for good and returns its address. Only between scripts. */
  long anchor() {
    long object = stack.pointer(-1);
    stack.setElement(1, ++anchored);
    return object;
  }

  /** Returns an anchored Lua string. */
  long anchor(String text) {
    stack.pushString(text);
    return anchor();
  }

  /** Returns a number for {@link #pushFunction}. */
  int register(Function function) {
    functions.add(function);
    return functions.size() - 1;
  }

  /** Replaces the upvalues on top with a registered function that closes over them. */
  void pushFunction(int registered, int upvalues) {
    stack.push(Values.POINTER, registered);
    stack.insert(stack.top() - upvalues);
    stack.pushCFunction(Upcalls.FUNCTION, upvalues + 1);
  }

  /** The slot of one of the running function's upvalues, counted from 1. */
  long upvalue(int position) {
    return Values.upvalue(Threads.runningClosure(stack.thread()), position);
  }

  /** Adds a function to the table on top. */
  void define(String name, Function function) {
    pushFunction(register(function), 0);
    stack.setField(name);
  }

  /** Pushes the compiled function and returns true, or pushes the complaint. Takes no bytecode. */
  boolean compile(long source, long length, long name) {
    if (length > 0 && Mem.getByte(source) == 0x1b) {
      stack.pushString("attempt to load a binary chunk");
      return false;
    }
    stack.reserve(1);
    long held = collector.hold(); // The parser leaves a string unanchored (CVE-2025-49844).
    inLuaCode = true;
    int status = LuaApi.loadBuffer(stack.thread(), source, length, name);
    inLuaCode = false;
    collector.release(held);
    guard.checkProgress();
    int most = LuaHeap.MAX_PARAMETERS_BEFORE_VARARG;
    if (status == LuaApi.OK && Values.mostParametersBeforeVararg(stack.pointer(-1)) > most) {
      stack.pop(1);
      stack.pushString("a function has more than " + most + " parameters before '...'");
      return false;
    }
    return status == LuaApi.OK;
  }

  /** Returns the anchored result of one line of trusted Lua. */
  long evaluate(String source) {
    long string = anchor(source);
    if (!compile(Values.chars(string), Values.length(string), TRUSTED_NAME)) {
      throw new IllegalStateException(stack.text(-1));
    }
    call(0, 1);
    return anchor();
  }

  /** Like {@code lua_pcall}, but returns whether it succeeded. */
  boolean tryCall(int arguments, int results, int handler) {
    long thread = stack.thread();
    inLuaCode = true;
    int status = LuaApi.protectedCall(thread, arguments, results, handler);
    inLuaCode = false;
    if (status != LuaApi.OK) {
      watch(thread);
      guard.checkProgress();
    }
    return status == LuaApi.OK;
  }

  /** Like {@code lua_call}. */
  void call(int arguments, int results) {
    if (!tryCall(arguments, results, 0)) {
      throw LuaError.valueOnTop();
    }
  }

  /** Like {@code lua_resume}. */
  int resume(long coroutine, int arguments) {
    watch(coroutine);
    inLuaCode = true;
    int status = LuaApi.resume(coroutine, arguments);
    inLuaCode = false;
    guard.checkProgress();
    return status;
  }

  /** Frees everything, without asking Lua: no value has a finalizer. */
  @Override
  public void close() {
    ticker.close();
    heap.close();
    output.close();
    Upcalls.remove(number);
  }

  private void watch(long thread) {
    if (thread == mainThread) {
      Threads.setHook(thread, Upcalls.HOOK, Threads.NEVER, 1);
    } else {
      Threads.setHook(thread, Upcalls.HOOK, Threads.ON_COUNT, COROUTINE_HOOK_PERIOD);
    }
  }

  private void interrupt() {
    guard.requestBreath();
    Threads.wakeHook(mainThread);
  }

  /** Lua's entry to every Java function. */
  int onCall(long thread) {
    long caller = stack.thread();
    long outputSize = output.size();
    stack.switchTo(thread);
    inLuaCode = false;
    try {
      return callOrRaise(thread);
    } catch (Throwable e) {
      fail(e);
      stack.setTop(0);
      stack.pushNil();
      return raise(thread);
    } finally {
      inLuaCode = true;
      stack.switchTo(caller);
      output.truncate(outputSize);
    }
  }

  private int callOrRaise(long thread) {
    try {
      collector.catchUp(thread);
      return functions.get((int) Mem.getLong(upvalue(0))).call(stack);
    } catch (LuaError e) {
      e.push(stack, sites);
      return raise(thread);
    }
  }

  private static int raise(long thread) {
    Threads.setHook(thread, LUA_ERROR, Threads.ON_RETURN, Integer.MAX_VALUE);
    return 1;
  }

  /** Lua's count hook. */
  void onHook(long thread) {
    try {
      watch(thread);
      if (guard.allowsProgress()) {
        return;
      }
    } catch (Throwable e) {
      fail(e);
    }
    Threads.setHook(thread, LUA_ERROR, Threads.ON_COUNT, 1);
  }

  /** Lua's allocator. */
  long onAllocate(long block, long oldSize, long newSize) {
    if (!inLuaCode || newSize <= oldSize) {
      return heap.resize(block, oldSize, newSize);
    }
    try {
      return guard.allowsGrowth(newSize - oldSize) ? heap.resize(block, oldSize, newSize) : 0;
    } catch (Throwable e) {
      fail(e);
      return 0;
    }
  }

  private void fail(Throwable cause) {
    guard.stop("ERR Script stopped by an internal error: see the node's log");
    LOG.error("A script was stopped by an internal error", cause);
  }
}
