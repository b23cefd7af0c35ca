package io.holdfast.node.scripting;

import static io.holdfast.node.command.Flag.ALLOW_BUSY;
import static io.holdfast.node.command.Flag.DENYOOM;
import static io.holdfast.node.command.Flag.EVERY_SHARD;
import static io.holdfast.node.command.Flag.FOLLOWS_SLOTS;
import static io.holdfast.node.command.Flag.MAY_REPLICATE;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.READONLY;
import static io.holdfast.node.command.Flag.RUNS_SCRIPT;
import static io.holdfast.node.command.Flag.WHOLE_STORE;
import static io.holdfast.node.command.Flag.WRITE;
import static io.holdfast.protocol.cluster.FormatLevel.SECOND;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.Help;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Row;
import io.holdfast.node.lua.Library;
import io.holdfast.node.lua.ScriptEngine;
import io.holdfast.node.rdb.Dialect;
import io.holdfast.node.rdb.DumpPayload;
import io.holdfast.node.rdb.DumpWriter;
import io.holdfast.node.rdb.RdbException;
import io.holdfast.node.rdb.Slice;
import io.holdfast.node.scripting.Libraries.Loaded;
import io.holdfast.node.scripting.RunningScript.Kind;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * FCALL, and the commands that change the libraries. Functions have an interpreter of their own, so
 * that nothing done to scripts resets a library's local variables.
 */
final class Functions implements AutoCloseable {
  private final Libraries libraries;
  private final RunningScript running;
  private final ScriptEngine lua;

  /** Adds the commands and their lines of INFO to the engine. */
  Functions(Engine engine, RunningScript running) {
    this.running = running;
    libraries = new Libraries(engine.admission());
    lua = ScriptEngine.forFunctions(running);
    engine.table().add(family(new FunctionReports(libraries, running)));
    engine.table().add(libraries.records());
    engine.shardState().add(libraries);
    engine
        .info()
        .add(
            "Memory",
            out -> {
              out.put("number_of_functions", libraries.functionCount());
              out.put("number_of_libraries", libraries.libraryCount());
              out.put("used_memory_vm_functions", lua.footprint());
            });
  }

  @Override
  public void close() {
    lua.close();
  }

  private Family family(FunctionReports reports) {
    Flag[] loads = {WRITE, DENYOOM, NOSCRIPT, WHOLE_STORE, EVERY_SHARD, RUNS_SCRIPT};
    Flag[] removes = {WRITE, NOSCRIPT, WHOLE_STORE, EVERY_SHARD};
    Flag[] shows = {NOSCRIPT, WHOLE_STORE, FOLLOWS_SLOTS};
    return new Family(
        "scripting",
        new Row(
                "fcall",
                -3,
                Scripting.COUNTED,
                this::call,
                NOSCRIPT,
                MAY_REPLICATE,
                WHOLE_STORE,
                RUNS_SCRIPT)
            .since(SECOND),
        new Row("fcall_ro", -3, Scripting.COUNTED, this::call, READONLY, NOSCRIPT, WHOLE_STORE)
            .since(SECOND),
        new Row("function|load", -3, Keys.NONE, this::load, loads).since(SECOND),
        new Row("function|restore", -3, Keys.NONE, this::restore, loads).since(SECOND),
        new Row("function|delete", 3, Keys.NONE, this::delete, removes).since(SECOND),
        new Row("function|flush", -2, Keys.NONE, this::flush, removes),
        new Row("function|list", -2, Keys.NONE, reports::list, shows).since(SECOND),
        new Row("function|dump", 2, Keys.NONE, this::dump, shows).since(SECOND),
        new Row("function|stats", 2, Keys.NONE, reports::stats, NOSCRIPT, ALLOW_BUSY),
        new Row(
            "function|kill",
            2,
            Keys.NONE,
            call -> running.answerKill(call, true),
            NOSCRIPT,
            ALLOW_BUSY),
        Help.command(
            "function",
            "DELETE <library> -- Remove a library and its functions.",
            "DUMP -- Return every library, for RESTORE.",
            "FLUSH [ASYNC|SYNC] -- Remove every library.",
            "KILL -- Stop the running function, unless it has written.",
            "LIST [LIBRARYNAME <pattern>] [WITHCODE] -- Describe the libraries.",
            "LOAD [REPLACE] <code> -- Add a library.",
            "RESTORE <payload> [APPEND|REPLACE|FLUSH] -- Add the libraries that DUMP returned.",
            "STATS -- Show the running function, and count the libraries."));
  }

  private void call(Call call) {
    Args args = call.args();
    Libraries.Callable function = libraries.function(args.address(1), args.length(1));
    if (function == null) {
      throw CommandException.error("Function not found");
    } else if (!args.isInteger(Scripting.KEY_COUNT)) {
      throw CommandException.error("Bad number of keys provided");
    }
    int keys = Scripting.keyCount(args);
    if (!function.readOnly()) {
      Scripting.admitWriter(call, function.allowsOom());
    }
    Loaded owner = function.owner();
    running.begin(call, Kind.FUNCTION, function.readOnly(), function.allowsOom());
    try {
      lua.call(owner.library(), owner.functions(), function.position(), args, keys, call.reply());
    } finally {
      running.end();
    }
  }

  private void load(Call call) {
    Args args = call.args();
    int code = args.count() - 1;
    for (int i = 2; i < code; i++) {
      if (!args.is(i, "replace")) {
        throw CommandException.error("Unknown option given: " + args.excerpt(i));
      }
    }
    if (args.length(code) > Libraries.MOST_BYTES) {
      throw Libraries.tooMuch();
    }
    Library library = new Library(args.bytes(code));
    if (code == 2 && libraries.contains(library.name())) {
      throw CommandException.error("Library '" + library.name() + "' already exists");
    }
    libraries.install(call, List.of(compile(call, library)), false);
    call.reply().bulk(library.name());
  }

  private void restore(Call call) {
    Args args = call.args();
    if (args.count() > 4) {
      throw CommandException.subcommandSyntax(args);
    }
    boolean appends = args.count() == 3 || args.is(3, "append");
    if (!appends && !args.is(3, "flush") && !args.is(3, "replace")) {
      throw CommandException.error(
          "Wrong restore policy given, value should be either FLUSH, APPEND or REPLACE.");
    }
    List<Loaded> restored = new ArrayList<>();
    Set<String> names = new HashSet<>();
    int functions = 0;
    for (byte[] code : unpack(args)) {
      Library library = new Library(code);
      if (!names.add(library.name()) || (appends && libraries.contains(library.name()))) {
        throw CommandException.error("Library " + library.name() + " already exists");
      }
      restored.add(compile(call, library));
      functions += restored.getLast().functions().size();
      if (functions > Library.MOST_FUNCTIONS) {
        throw Libraries.tooMuch();
      }
      call.breathe();
    }
    libraries.install(call, restored, !appends && args.is(3, "flush"));
    call.reply().ok();
  }

  private static List<byte[]> unpack(Args args) {
    try {
      Slice payload = new Slice().set(args.address(2), args.length(2));
      return DumpPayload.open(payload, Libraries.MOST_BYTES).functions();
    } catch (RdbException e) {
      throw switch (e.reason()) {
        case VERSION, CHECKSUM ->
            CommandException.error("DUMP payload version or checksum are wrong");
        case TOO_LARGE -> Libraries.tooMuch();
        default ->
            CommandException.error("failed loading the given functions payload: " + e.getMessage());
      };
    }
  }

  private Loaded compile(Call call, Library library) {
    running.begin(call, Kind.LIBRARY, true, false);
    try {
      return new Loaded(library, lua.load(library));
    } finally {
      running.end();
    }
  }

  private void delete(Call call) {
    String name = call.args().text(2, Library.LONGEST_NAME + 1);
    if (!libraries.contains(name)) {
      throw CommandException.error("Library not found");
    }
    libraries.delete(call, name);
    call.reply().ok();
  }

  /** Below the format level of functions there are none, and it logs nothing. */
  private void flush(Call call) {
    if (call.args().count() > 3) {
      throw CommandException.subcommandSyntax(call.args());
    } else if (!Scripting.hasOnlyFlushMode(call.args())) {
      throw CommandException.error("FUNCTION FLUSH only supports SYNC|ASYNC option");
    }
    libraries.flush(call);
    lua.close();
    call.reply().ok();
  }

  private void dump(Call call) {
    Reply reply = call.reply();
    try (DumpWriter out = new DumpWriter(Dialect.VALKEY)) {
      libraries.all().forEach(loaded -> out.function(Slice.of(loaded.library().code())));
      Slice payload = out.finish();
      reply.bulk(payload.address(), payload.length());
    }
  }
}
