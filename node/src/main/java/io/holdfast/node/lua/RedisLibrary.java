package io.holdfast.node.lua;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Reply;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.text.Doubles;
import io.holdfast.protocol.RedisVersion;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.StringJoiner;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.event.Level;

/** The {@code redis} table. A command reads its arguments where Lua keeps them. */
final class RedisLibrary implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger("script");
  private static final List<Level> LEVELS =
      List.of(Level.TRACE, Level.DEBUG, Level.INFO, Level.WARN);
  private static final int LONGEST_LOG_LINE = 4096;
  private static final int REPL_AOF = 1;
  private static final int REPL_REPLICA = 2;
  private static final String BAD_CALL = "ERR wrong number or type of arguments";

  private final Interpreter lua;
  private final LuaStack stack;
  private final ScriptHost host;
  private final Fields fields;
  private final ReplyReader reader;
  private final Args words = new Args();
  private final Reply reply = new Reply(new Buffer());
  private final Sha1 sha1 = new Sha1();
  private boolean loading;

  RedisLibrary(Interpreter lua, ScriptHost host, Fields fields) {
    this.lua = lua;
    this.host = host;
    this.fields = fields;
    stack = lua.stack;
    reader = new ReplyReader(lua, fields);
  }

  void define() {
    lua.define("call", _ -> call(true));
    lua.define("pcall", _ -> call(false));
    lua.define("error_reply", _ -> errorReply());
    lua.define("status_reply", _ -> statusReply());
    lua.define("sha1hex", _ -> sha1Hex());
    lua.define("log", _ -> log());
    lua.define("setresp", _ -> setResp());
    lua.define("set_repl", _ -> setReplication());
    lua.define("acl_check_cmd", _ -> checkCommand());
    lua.define("replicate_commands", _ -> answer(true));
    lua.define("breakpoint", _ -> answer(false));
    lua.define("debug", _ -> 0);
    List<String> levels = List.of("LOG_DEBUG", "LOG_VERBOSE", "LOG_NOTICE", "LOG_WARNING");
    levels.forEach(level -> stack.setField(level, levels.indexOf(level)));
    stack.setField("REPL_NONE", 0);
    stack.setField("REPL_AOF", REPL_AOF);
    stack.setField("REPL_SLAVE", REPL_REPLICA);
    stack.setField("REPL_REPLICA", REPL_REPLICA);
    stack.setField("REPL_ALL", REPL_AOF | REPL_REPLICA);
    stack.setField("REDIS_VERSION", RedisVersion.TEXT);
    stack.setField(
        "REDIS_VERSION_NUM",
        Arrays.stream(RedisVersion.TEXT.split("\\."))
            .mapToInt(Integer::parseInt)
            .reduce(0, (a, b) -> a << 8 | b));
  }

  boolean usesResp3() {
    return reply.isResp3();
  }

  /** Until {@link #endScript}, the code that runs is a library's own, and may call no command. */
  void beginLoading() {
    loading = true;
  }

  boolean isLoading() {
    return loading;
  }

  void endScript() {
    loading = false;
    reply.useProtocol(2);
    reply.buffer().reset();
  }

  @Override
  public void close() {
    reply.buffer().close();
  }

  private int call(boolean raises) {
    require(!loading, "a library cannot run commands while it is being loaded");
    Buffer answer = reply.buffer();
    answer.truncate(0);
    if (gatherWords()) {
      host.execute(words, reply);
    }
    stack.setTop(0);
    reader.push(answer.address());
    if (raises && Mem.getByte(answer.address()) == '-') {
      throw LuaError.valueOnTop();
    }
    return 1;
  }

  /** Returns false after writing an error as the reply. */
  private boolean gatherWords() {
    int count = stack.top();
    if (count == 0) {
      reply.error("ERR Please specify at least one argument for this redis lib call");
      return false;
    }
    words.clear();
    long digits = lua.output.extend((long) count * Doubles.LONGEST);
    long slot = stack.slot(1);
    for (int i = 0; i < count; i++, slot += Values.SLOT_BYTES) {
      if (Values.type(slot) == Values.STRING) {
        words.add(Values.chars(Values.pointer(slot)), Values.length(Values.pointer(slot)));
      } else if (Values.type(slot) == Values.NUMBER) {
        long end = Doubles.write(digits, Mem.getDouble(slot) + 0.0); // Adding turns -0 into 0.
        words.add(digits, (int) (end - digits));
        digits = end;
      } else {
        reply.error("ERR Lua redis lib command arguments must be strings or integers");
        return false;
      }
    }
    return true;
  }

  /** The one user may run every command. */
  private int checkCommand() {
    reply.buffer().truncate(0);
    if (!gatherWords()) {
      reader.push(reply.buffer().address());
      throw LuaError.valueOnTop();
    }
    require(host.knows(words), "Invalid command passed to redis.acl_check_cmd()");
    return answer(host.permits(words));
  }

  private int errorReply() {
    if (!hasOneString()) {
      return pushError(BAD_CALL);
    }
    String given = stack.text(1);
    String text = given.startsWith("-") ? given.substring(1) : given;
    int space = text.indexOf(' ');
    String code = space < 0 ? "ERR" : text.substring(0, space);
    return pushError(code + " " + withoutOuterLineBreaks(text.substring(space + 1)));
  }

  private static String withoutOuterLineBreaks(String text) {
    return text.replaceAll("\\A[\r\n]++|(?<![\r\n])[\r\n]++\\z", "");
  }

  private int statusReply() {
    if (!hasOneString()) {
      return pushError(BAD_CALL);
    }
    stack.wrap(fields.ok());
    return 1;
  }

  private boolean hasOneString() {
    return stack.top() == 1 && stack.type(1) == Values.STRING;
  }

  private int sha1Hex() {
    require(stack.top() == 1, "wrong number of arguments");
    boolean isString = stack.coerceToString(1);
    byte[] digest = new byte[Sha1.BYTES];
    sha1.digest(stack.chars(1), isString ? stack.length(1) : 0, digest);
    stack.pushString(HexFormat.of().formatHex(digest));
    return 1;
  }

  private int log() {
    require(stack.top() >= 2, "redis.log() requires two arguments or more.");
    require(Arguments.isNumber(stack, 1), "First argument must be a number (log level).");
    long level = Arguments.integer(stack, 1);
    require(level >= 0 && level < LEVELS.size(), "Invalid debug level.");
    LOG.atLevel(LEVELS.get((int) level)).log(this::logLine);
    return 0;
  }

  /** One printable line, so that a script cannot forge the node's own. */
  private String logLine() {
    StringJoiner line = new StringJoiner(" ");
    for (int i = 2; i <= stack.top() && line.length() < LONGEST_LOG_LINE; i++) {
      if (stack.coerceToString(i)) {
        line.add(
            new String(
                Mem.toBytes(stack.chars(i), Math.min(stack.length(i), LONGEST_LOG_LINE)), UTF_8));
      }
    }
    return line.toString().replaceAll("\\p{Cc}", " ");
  }

  private int setResp() {
    require(stack.top() == 1, "redis.setresp() requires one argument.");
    int version = (int) LuaApi.toNumber(stack.thread(), 1);
    require(version == 2 || version == 3, "RESP version must be 2 or 3.");
    reply.useProtocol(version);
    return 0;
  }

  /** Checks its argument and changes nothing: a write kept from the replicas would be lost. */
  private int setReplication() {
    require(stack.top() == 1, "redis.set_repl() requires one argument.");
    require(
        ((int) LuaApi.toNumber(stack.thread(), 1) & ~(REPL_AOF | REPL_REPLICA)) == 0,
        "Invalid replication flags. Use REPL_AOF, REPL_REPLICA, REPL_ALL or REPL_NONE.");
    return 0;
  }

  private int answer(boolean value) {
    stack.pushBoolean(value);
    return 1;
  }

  void require(boolean condition, String problem) {
    if (!condition) {
      throw failure(problem);
    }
  }

  LuaError failure(String problem) {
    pushError("ERR " + problem);
    return LuaError.valueOnTop();
  }

  private int pushError(String text) {
    stack.pushString(text);
    stack.wrap(fields.err());
    return 1;
  }
}
