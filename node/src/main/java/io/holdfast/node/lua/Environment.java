package io.holdfast.node.lua;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Reply;
import io.holdfast.node.memory.Mem;

/** An interpreter with Redis's libraries in its sandbox, ready to run one script after another. */
final class Environment implements AutoCloseable {
  private static final long SCRIPT_NAME = Values.constant("@user_script");

  private final Interpreter lua;
  private final LuaStack stack;
  private final Sandbox sandbox;
  private final Fields fields;
  private final RedisLibrary redis;
  private final JsonLibrary json;
  private final RandomFunctions random = new RandomFunctions();
  private final ResultWriter results;
  private final long keysName;
  private final long argumentsName;
  private final int errorHandler;

  /** Where the error that ended the script was raised. Empty for want of memory. */
  private String errorSite = "";

  Environment(ScriptHost host) {
    lua = new Interpreter(host);
    stack = lua.stack;
    sandbox = new Sandbox(lua);
    fields = new Fields(lua);
    redis = new RedisLibrary(lua, host, fields);
    json = new JsonLibrary(lua);
    results = new ResultWriter(lua, fields);
    keysName = lua.anchor("KEYS");
    argumentsName = lua.anchor("ARGV");
    installLibraries();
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
      int length = script.body().length - script.codeStart();
      long source = lua.output.extend(length);
      Mem.copyIn(script.body(), script.codeStart(), source, length);
      if (!lua.compile(source, length, SCRIPT_NAME)) {
        throw CommandException.error("Error compiling script (new function): " + stack.text(-1));
      }
      return lua.anchor();
    } catch (LuaError e) {
      throw new CommandException(describe(e));
    } finally {
      tidy();
    }
  }

  /** Takes the keys, and then the other arguments, from {@code words} at {@code firstKey}. */
  void run(Script script, Args words, int firstKey, int keyCount, Reply reply) {
    lua.ticker().scriptStarted();
    try {
      setArray(keysName, words, firstKey, firstKey + keyCount);
      setArray(argumentsName, words, firstKey + keyCount, words.count());
      stack.push(Values.FUNCTION, script.function);
      if (!lua.tryCall(0, 1, errorHandler)) {
        throw failure(describeErrorOnTop(), script);
      }
      results.write(reply, redis.usesResp3());
    } catch (LuaError e) {
      throw failure(describe(e), script);
    } finally {
      tidy();
    }
  }

  @Override
  public void close() {
    redis.close();
    lua.close();
  }

  private void installLibraries() {
    ControlFunctions control = new ControlFunctions(lua, fields);
    TableFunctions tables = new TableFunctions(lua, sandbox);
    sandbox.library("string", new StringFunctions(lua)::define);
    sandbox.library("table", tables::define);
    sandbox.library("math", () -> random.define(lua));
    sandbox.library("coroutine", () -> control.defineCoroutine(sandbox));
    sandbox.library("redis", redis::define);
    sandbox.library("cjson", json::define);
    sandbox.library("cmsgpack", this::defineMessagePack);
    sandbox.library("struct", () -> new StructLibrary(lua).define(lua));
    sandbox.library("bit", () -> BitLibrary.define(lua));
    sandbox.seal(
        () -> {
          control.defineGlobals();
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

  private void setArray(long name, Args words, int from, int to) {
    stack.pushTable(to - from, 0);
    for (int i = from; i < to; i++) {
      stack.pushString(words.address(i), words.length(i));
      stack.setElement(-2, i - from + 1);
    }
    sandbox.setGlobal(name);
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

  private CommandException failure(String error, Script script) {
    String site = errorSite;
    errorSite = "";
    return new CommandException(
        site.isEmpty() ? error : error + " script: " + script.digest() + ", on " + site + ".");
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
