package io.holdfast.node.lua;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Reply;
import io.holdfast.node.memory.Mem;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An interpreter with Redis's libraries in its sandbox, ready to run one script after another. */
final class Environment implements AutoCloseable {
  private static final long SCRIPT_NAME = Values.constant("@user_script");
  private static final long LIBRARY_NAME = Values.constant("@user_function");
  private static final String NOT_REGISTERED = "Error registering functions: ";

  private final Interpreter lua;
  private final LuaStack stack;
  private final Sandbox sandbox;
  private final Fields fields;
  private final RedisLibrary redis;
  private final Registrations registrations;
  private final JsonLibrary json;
  private final RandomFunctions random = new RandomFunctions();
  private final ResultWriter results;
  private final long keysName;
  private final long argumentsName;
  private final int errorHandler;

  /** Where the error that ended the script was raised. Empty for want of memory. */
  private String errorSite = "";

  Environment(ScriptHost host, boolean forFunctions) {
    lua = new Interpreter(host);
    stack = lua.stack;
    sandbox = new Sandbox(lua);
    fields = new Fields(lua);
    redis = new RedisLibrary(lua, host, fields);
    registrations = new Registrations(lua, redis);
    json = new JsonLibrary(lua);
    results = new ResultWriter(lua, fields);
    keysName = lua.anchor("KEYS");
    argumentsName = lua.anchor("ARGV");
    installLibraries(forFunctions);
    lua.pushFunction(lua.register(_ -> noteErrorSite()), 0);
    errorHandler = stack.top();
  }

  /** Whether a script was stopped by force, which may have left anything half done. */
  boolean isSpoiled() {
    return lua.guard.verdict() != null;
  }

  long footprint() {
    return lua.footprint();
  }

  /** Returns the anchored function. */
  long compile(Script script) {
    lua.ticker().scriptStarted();
    try {
      compile(script.body(), script.codeStart(), SCRIPT_NAME, "script (new function)");
      return lua.anchor();
    } catch (LuaError e) {
      throw new CommandException(describe(e));
    } finally {
      tidy();
    }
  }

  /** Runs a library's code, and returns what it registered. */
  List<Registrations.Registered> load(Library library) {
    lua.ticker().scriptStarted();
    try {
      registrations.begin();
      redis.beginLoading();
      compile(library.code(), library.codeStart(), LIBRARY_NAME, "function");
      if (!lua.tryCall(0, 0, 0)) {
        throw CommandException.error(NOT_REGISTERED + describeErrorOnTop());
      }
      return registrations.registered();
    } catch (LuaError e) {
      throw CommandException.error(NOT_REGISTERED + describe(e));
    } finally {
      tidy();
    }
  }

  /** Takes the keys, and then the other arguments, from {@code words} at {@code firstKey}. */
  void run(Script script, Args words, int firstKey, int keyCount, Reply reply) {
    run(script.function, script, words, firstKey, keyCount, reply);
  }

  /**
   * The same for a library's function, which gets the two arrays as arguments and not as globals.
   */
  void call(long callback, Args words, int firstKey, int keyCount, Reply reply) {
    run(callback, null, words, firstKey, keyCount, reply);
  }

  private void run(
      long function, @Nullable Script script, Args words, int firstKey, int keyCount, Reply reply) {
    lua.ticker().scriptStarted();
    try {
      stack.push(Values.FUNCTION, function);
      pushArray(words, firstKey, firstKey + keyCount);
      pushArray(words, firstKey + keyCount, words.count());
      if (script != null) {
        sandbox.setGlobal(argumentsName);
        sandbox.setGlobal(keysName);
      }
      if (!lua.tryCall(script == null ? 2 : 0, 1, errorHandler)) {
        throw failure(describeErrorOnTop(), script);
      }
      results.write(reply, redis.usesResp3());
    } catch (LuaError e) {
      throw failure(describe(e), script);
    } finally {
      tidy();
    }
  }

  /** Pushes the compiled code. */
  private void compile(byte[] text, int start, long name, String kind) {
    int length = text.length - start;
    long source = lua.output.extend(length);
    Mem.copyIn(text, start, source, length);
    if (!lua.compile(source, length, name)) {
      throw CommandException.error("Error compiling " + kind + ": " + stack.text(-1));
    }
  }

  @Override
  public void close() {
    redis.close();
    lua.close();
  }

  private void installLibraries(boolean forFunctions) {
    ControlFunctions control = new ControlFunctions(lua, fields);
    TableFunctions tables = new TableFunctions(lua, sandbox);
    sandbox.library("string", new StringFunctions(lua)::define);
    sandbox.library("table", tables::define);
    sandbox.library("math", () -> random.define(lua));
    sandbox.library("coroutine", () -> control.defineCoroutine(sandbox));
    sandbox.library(
        "redis",
        () -> {
          redis.define();
          if (forFunctions) {
            registrations.define();
          }
        });
    sandbox.library("cjson", json::define);
    sandbox.library("cmsgpack", this::defineMessagePack);
    sandbox.library("struct", () -> new StructLibrary(lua).define(lua));
    sandbox.library("bit", () -> BitLibrary.define(lua));
    sandbox.seal(
        () -> {
          control.defineGlobals();
          stack.push(Values.TABLE, sandbox.keep("redis"));
          stack.setField("server");
          lua.define("unpack", _ -> tables.unpack());
        });
  }

  private void defineMessagePack() {
    MessagePackEncoder encoder = new MessagePackEncoder(lua);
    MessagePackDecoder decoder = new MessagePackDecoder(lua);
    lua.define("pack", _ -> encoder.pack());
    lua.define("unpack", _ -> decoder.unpack());
    lua.define("unpack_one", _ -> decoder.unpackOne());
    lua.define("unpack_limit", _ -> decoder.unpackLimit());
    stack.setField("_NAME", "cmsgpack");
    stack.setField("_VERSION", "lua-cmsgpack 0.4.0");
  }

  private void pushArray(Args words, int from, int to) {
    stack.pushTable(to - from, 0);
    for (int i = from; i < to; i++) {
      stack.pushString(words.address(i), words.length(i));
      stack.setElement(-2, i - from + 1);
    }
  }

  /** Runs where an uncaught error was raised, while the calls that led to it can still be seen. */
  private int noteErrorSite() {
    CallSites.Site site = lua.sites.at(stack.thread(), 1);
    site = site.isC() ? lua.sites.at(stack.thread(), 2) : site;
    errorSite = site.source() + ":" + site.line();
    return 1;
  }

  private String describeErrorOnTop() {
    if (stack.type(-1) == Values.TABLE) {
      boolean hasText = stack.pushField(stack.top(), fields.err(), Values.STRING);
      return hasText ? stack.text(-1) : "ERR unknown error";
    } else if (stack.type(-1) == Values.BOOLEAN) {
      return "ERR " + stack.isTrue(-1);
    }
    return "ERR " + (stack.coerceToString(-1) ? stack.text(-1) : Values.typeName(stack.type(-1)));
  }

  private String describe(LuaError error) {
    String verdict = lua.guard.verdict();
    return verdict != null ? verdict : "ERR " + error.getMessage();
  }

  private CommandException failure(String error, @Nullable Script script) {
    String site = errorSite;
    errorSite = "";
    String name = script == null ? "" : script.digest() + ", ";
    return new CommandException(
        site.isEmpty() ? error : error + " script: " + name + "on " + site + ".");
  }

  /** Leaves nothing of one script for the next to find. */
  private void tidy() {
    lua.ticker().scriptEnded();
    stack.setTop(errorHandler);
    lua.output.reset();
    redis.endScript();
    json.forgetSettings();
    random.forgetSeed();
    if (!isSpoiled()) {
      lua.collector.restoreSettings();
      lua.collector.catchUp(stack.thread());
    }
  }
}
