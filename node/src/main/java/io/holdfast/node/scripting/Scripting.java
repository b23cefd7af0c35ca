package io.holdfast.node.scripting;

import static io.holdfast.node.command.Flag.ALLOW_BUSY;
import static io.holdfast.node.command.Flag.EVERY_SHARD;
import static io.holdfast.node.command.Flag.FOLLOWS_SLOTS;
import static io.holdfast.node.command.Flag.MAY_REPLICATE;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.RUNS_SCRIPT;
import static io.holdfast.node.command.Flag.WHOLE_STORE;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Merge;
import io.holdfast.node.commands.Help;
import io.holdfast.node.config.Parameter;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Row;
import io.holdfast.node.lua.Script;
import io.holdfast.node.lua.ScriptEngine;
import io.holdfast.node.lua.Sha1;
import io.holdfast.node.scripting.RunningScript.Kind;
import io.holdfast.node.state.ReplicatedState;
import io.holdfast.node.text.RespWriter;
import java.util.function.Consumer;

/**
 * A node's scripts and the commands for them. Holding every partition is what guards the cache and
 * the interpreter, so all but {@link #kill} need that.
 */
public final class Scripting implements ReplicatedState, AutoCloseable {
  static final int KEY_COUNT = 2;
  static final Keys COUNTED = Keys.NONE.andCounted(KEY_COUNT);

  private final ScriptCache cache = new ScriptCache();
  private final RunningScript running;
  private final ScriptEngine lua;
  private final Consumer<Script> compiles;
  private final Functions functions;

  /** Adds the commands, their setting and their lines of INFO to the engine. */
  public Scripting(Engine engine) {
    running = new RunningScript(engine);
    lua = new ScriptEngine(running);
    compiles = lua::check;
    engine.table().add(family());
    engine.shardState().add(this);
    functions = new Functions(engine, running);
    engine
        .parameters()
        .add(
            Parameter.integer(
                    "busy-reply-threshold",
                    0,
                    Long.MAX_VALUE,
                    () -> running.busyAfterMillis,
                    millis -> running.busyAfterMillis = millis)
                .alias("lua-time-limit"));
    engine
        .info()
        .add(
            "Memory",
            out -> {
              out.put("used_memory_lua", lua.footprint());
              out.put("used_memory_scripts", cache.bytes());
              out.put("number_of_cached_scripts", cache.size());
            });
  }

  @Override
  public void writeTo(RespWriter out) {
    for (Script script : cache.loaded()) {
      out.array(3);
      out.bulk("SCRIPT");
      out.bulk("LOAD");
      out.bulk(script.body());
    }
  }

  @Override
  public void clear() {
    cache.forgetAll();
    lua.close();
  }

  /** Ends the running script, unless it has written. Any thread may call this. */
  public void kill() {
    running.kill();
  }

  @Override
  public void close() {
    functions.close();
    lua.close();
  }

  private Family family() {
    return new Family(
        "scripting",
        new Row(
            "eval",
            -3,
            COUNTED,
            call -> evaluate(call, false),
            NOSCRIPT,
            MAY_REPLICATE,
            WHOLE_STORE,
            RUNS_SCRIPT),
        new Row(
            "evalsha",
            -3,
            COUNTED,
            call -> evaluate(call, true),
            NOSCRIPT,
            MAY_REPLICATE,
            WHOLE_STORE,
            RUNS_SCRIPT),
        new Row(
            "eval_ro", -3, COUNTED, call -> evaluate(call, false), READONLY, NOSCRIPT, WHOLE_STORE),
        new Row(
            "evalsha_ro",
            -3,
            COUNTED,
            call -> evaluate(call, true),
            READONLY,
            NOSCRIPT,
            WHOLE_STORE),
        new Row(
            "script|load",
            3,
            Keys.NONE,
            this::load,
            NOSCRIPT,
            MAY_REPLICATE,
            WHOLE_STORE,
            EVERY_SHARD,
            FOLLOWS_SLOTS),
        new Row("script|exists", -3, Keys.NONE, this::exists, NOSCRIPT, WHOLE_STORE, EVERY_SHARD)
            .merged(Merge.ALL_TRUE),
        new Row(
            "script|flush",
            -2,
            Keys.NONE,
            this::flush,
            NOSCRIPT,
            MAY_REPLICATE,
            WHOLE_STORE,
            EVERY_SHARD),
        new Row("script|show", 3, Keys.NONE, this::show, NOSCRIPT, WHOLE_STORE),
        new Row(
            "script|kill",
            2,
            Keys.NONE,
            call -> running.answerKill(call, false),
            NOSCRIPT,
            ALLOW_BUSY),
        Help.command(
            "script",
            "EXISTS <sha1> [<sha1> ...] -- Tell which of these scripts the node knows.",
            "FLUSH [ASYNC|SYNC] -- Forget every script.",
            "KILL -- Stop the running script, unless it has written.",
            "LOAD <script> -- Keep a script for EVALSHA, here and on the replicas.",
            "SHOW <sha1> -- Return a script's text."));
  }

  private void evaluate(Call call, boolean byDigest) {
    Args args = call.args();
    if (byDigest && args.length(1) != 2 * Sha1.BYTES) {
      throw noScript();
    }
    int keys = keyCount(args);
    Script script = byDigest ? cache.named(args.address(1), args.length(1)) : see(call, 1);
    if (script == null) {
      throw noScript();
    }
    if (script.declaresFlags() && !script.declaresNoWrites()) {
      admitWriter(call, script.allowsOom());
    }
    running.begin(
        call,
        Kind.SCRIPT,
        call.command().is(READONLY) || script.declaresNoWrites(),
        script.allowsOom());
    try {
      lua.run(script, args, KEY_COUNT + 1, keys, call.reply());
    } finally {
      running.end();
    }
  }

  static int keyCount(Args args) {
    long keys = args.integer(KEY_COUNT);
    if (keys > args.count() - KEY_COUNT - 1) {
      throw CommandException.error("Number of keys can't be greater than number of args");
    } else if (keys < 0) {
      throw CommandException.error("Number of keys can't be negative");
    }
    return (int) keys;
  }

  /** For a script or function whose flags say that it may write. */
  static void admitWriter(Call call, boolean allowsOom) {
    if (call.isOnReplica()) {
      throw new CommandException("READONLY Can not run script with write flag on readonly replica");
    } else if (call.command().is(READONLY)) {
      throw CommandException.error("Can not execute a script with write flag using *_ro command.");
    } else if (!allowsOom && !call.makeRoom(call.args().bytes())) {
      throw new CommandException(
          "OOM allow-oom flag is not set on the script, can not run it when used memory > 'maxmemory'");
    }
  }

  /** What comes from the log has compiled on the master, and can wait until it is called. */
  private Script see(Call call, int position) {
    Args args = call.args();
    running.begin(call, Kind.SCRIPT, true, false);
    try {
      return cache.see(
          args.address(position), args.length(position), call.isReplay() ? _ -> {} : compiles);
    } finally {
      running.end();
    }
  }

  /** A replica's clients change only what it has seen: the loaded scripts are its master's. */
  private void load(Call call) {
    Script script = see(call, 2);
    if (!call.isOnReplica() && cache.load(script)) {
      call.logAsIs();
    }
    call.reply().bulk(script.digest());
  }

  private void exists(Call call) {
    Args args = call.args();
    call.reply().array(args.count() - 2L);
    for (int i = 2; i < args.count(); i++) {
      call.reply().integer(cache.named(args.address(i), args.length(i)) != null);
    }
  }

  private void show(Call call) {
    Script script = cache.named(call.args().address(2), call.args().length(2));
    if (script == null) {
      throw new CommandException("NOSCRIPT No matching script.");
    }
    call.reply().bulk(script.body());
  }

  private void flush(Call call) {
    if (!hasOnlyFlushMode(call.args())) {
      throw CommandException.error("SCRIPT FLUSH only support SYNC|ASYNC option");
    }
    if (call.isOnReplica()) {
      cache.forgetSeen();
    } else {
      clear();
      call.logAsIs();
    }
    call.reply().ok();
  }

  static boolean hasOnlyFlushMode(Args args) {
    return args.count() == 2 || (args.count() == 3 && (args.is(2, "sync") || args.is(2, "async")));
  }

  private static CommandException noScript() {
    return new CommandException("NOSCRIPT No matching script. Please use EVAL.");
  }
}
