package io.holdfast.node.scripting;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Call;
import io.holdfast.node.lua.Library;
import io.holdfast.node.scripting.Libraries.Loaded;
import io.holdfast.protocol.Glob;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** FUNCTION LIST and FUNCTION STATS. */
record FunctionReports(Libraries libraries, RunningScript running) {
  private static final String ENGINE = "LUA";
  private static final int LONGEST_PATTERN = 4 * Library.LONGEST_NAME;

  void list(Call call) {
    Args args = call.args();
    boolean withCode = false;
    String pattern = null;
    for (int i = 2; i < args.count(); i++) {
      if (!withCode && args.is(i, "withcode")) {
        withCode = true;
      } else if (pattern != null || !args.is(i, "libraryname")) {
        throw CommandException.error("Unknown argument " + args.excerpt(i));
      } else if (++i == args.count()) {
        throw CommandException.error("library name argument was not given");
      } else if (args.length(i) > LONGEST_PATTERN) {
        throw CommandException.error("pattern is longer than " + LONGEST_PATTERN + " bytes");
      } else {
        pattern = args.text(i);
      }
    }
    Glob glob = new Glob(lowerCase(pattern == null ? "*" : pattern));
    List<Loaded> shown =
        libraries.all().stream().filter(loaded -> glob.matches(lowerCase(loaded.name()))).toList();
    call.reply().array(shown.size());
    for (Loaded loaded : shown) {
      describe(loaded, withCode, call.reply());
    }
  }

  /** Takes no lock, so that it answers while a function runs. */
  void stats(Call call) {
    Reply reply = call.reply();
    RunningScript.LongRun run = running.longFunction();
    reply.map(2);
    reply.bulk("running_script");
    if (run == null) {
      reply.nil();
    } else {
      reply.map(3);
      reply.bulk("name");
      reply.bulk(run.words().get(1));
      reply.bulk("command");
      reply.array(run.words().size());
      run.words().forEach(reply::bulk);
      reply.bulk("duration_ms");
      reply.integer(TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - run.since()));
    }
    reply.bulk("engines");
    reply.map(1);
    reply.bulk(ENGINE);
    reply.map(2);
    reply.bulk("libraries_count");
    reply.integer(libraries.libraryCount());
    reply.bulk("functions_count");
    reply.integer(libraries.functionCount());
  }

  private static void describe(Loaded loaded, boolean withCode, Reply reply) {
    reply.map(withCode ? 4 : 3);
    reply.bulk("library_name");
    reply.bulk(loaded.name());
    reply.bulk("engine");
    reply.bulk(ENGINE);
    reply.bulk("functions");
    reply.array(loaded.functions().size());
    loaded.functions().forEach(function -> describe(function, reply));
    if (withCode) {
      reply.bulk("library_code");
      reply.bulk(loaded.library().code());
    }
  }

  private static void describe(Library.Function function, Reply reply) {
    reply.map(3);
    reply.bulk("name");
    reply.bulk(function.name());
    reply.bulk("description");
    if (function.description() == null) {
      reply.nil();
    } else {
      reply.bulk(function.description());
    }
    reply.bulk("flags");
    reply.set(function.flags().size());
    function.flags().forEach(reply::simple);
  }

  private static byte[] lowerCase(String text) {
    return text.toLowerCase(Locale.ROOT).getBytes(ISO_8859_1);
  }
}
