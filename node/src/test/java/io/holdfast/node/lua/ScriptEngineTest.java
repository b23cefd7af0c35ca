package io.holdfast.node.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Reply;
import io.holdfast.node.memory.Buffer;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The guards around Lua: whatever a script does, it can be stopped and the next one is unharmed.
 */
@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class ScriptEngineTest implements ScriptHost {
  private static final long MEMORY = 16 << 20;

  private final ScriptEngine engine = new ScriptEngine(this);
  private final Reply reply = new Reply(new Buffer());
  private boolean killed;
  private int breathsBeforeKill;

  /** KILL arms the kill, FAIL throws, and any other command echoes its words. */
  @Override
  public void execute(Args command, Reply out) {
    killed |= command.is(0, "kill");
    if (command.is(0, "fail")) {
      throw new IllegalStateException("expected by the test");
    }
    out.array(command.count());
    for (int i = 0; i < command.count(); i++) {
      out.bulk(command.address(i), command.length(i));
    }
  }

  @Override
  public boolean permits(Args command) {
    return true;
  }

  @Override
  public boolean knows(Args command) {
    return true;
  }

  @Override
  public long memoryLimit(long wanted) {
    return MEMORY;
  }

  @Override
  public String breathe() {
    return killed && breathsBeforeKill-- <= 0 ? KILLED : null;
  }

  @AfterEach
  void nextScriptRuns() {
    assertThat(run("return redis.call('a', 1.5)[2]")).isEqualTo("$3 1.5");
    engine.close();
    reply.buffer().close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "while true do end",
        "while true do redis.pcall('x') end",
        "while true do pcall(function() while true do end end) end",
        "local function f() while true do xpcall(f, f) end end f()",
        "xpcall(bit.band, function() while true do end end)",
        "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
        "local function f(n) if n < 90 then coroutine.wrap(f)(n + 1) coroutine.wrap(f)(n + 1) end end f(0)",
        "while true do load(function() while true do end end) end",
        "string.find(('a'):rep(60), ('a*'):rep(30) .. 'b')",
        "string.gsub(('a'):rep(1e6), '.-b', '')",
        "for _ in ('('):rep(1e6):gmatch('%b()') do end",
        "string.find(('a'):rep(4e6), ('a'):rep(2e6) .. 'b', 1, true)",
        "local s = ('a'):rep(4e6) local t = {} for i = 1, 1e5 do t[i] = s end table.sort(t)",
        "table.insert({}, -2^31, 1)",
        "local s = ('a'):rep(4e6) while true do local _ = s < s end",
        "while true do collectgarbage() end"
      })
  void anyEndlessScriptCanBeKilled(String script) {
    assertThat(run("redis.call('kill') " + script)).startsWith("-" + KILLED);
  }

  /** It takes a tenth of a second, or minutes if the interpreter can overwrite a tick. */
  @Test
  @Timeout(30)
  void theTightestLoopKeepsBreathing() {
    breathsBeforeKill = 20;
    assertThat(run("redis.call('kill') while true do end")).startsWith("-" + KILLED);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "local s = 'x' while true do s = s .. s end",
        "local t = {} while true do t[#t + 1] = {} end",
        "local t = {} while true do table.insert(t, redis.call('x', #t)) end",
        "local t = {} while true do pcall(function() t = {t, ('x'):rep(1e5) .. math.random()} end) end",
        "coroutine.resume(coroutine.create(function() local t while true do t = {t} end end)) return 1",
        "local t = {} while true do local c = coroutine.wrap(function() coroutine.yield() end) c(unpack({}, 1, 7000)) t[#t + 1] = c end",
        "return ('x'):rep(2^31 - 1)",
        "return ('x'):rep(1e5):gsub('.', ('y'):rep(1e5))",
        "return load(function() return (' '):rep(999) end)",
        "cjson.encode_sparse_array(false, 0) return cjson.encode({[2^30] = 1})",
        "local t = {('x'):rep(999)} for i = 2, 20 do t[i] = t end return cmsgpack.pack(t)",
        "local t = {} t[1] = t t[2] = t return t"
      })
  void memoryIsCapped(String script) {
    assertThat(run(script)).startsWith("-ERR Script stopped: it needs more than 16 MB");
    assertThat(engine.footprint()).isZero();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "local function f() error(select(2, pcall(f)), 0) end f()",
        "local function f() coroutine.wrap(f)() end f()",
        "local function f() table.sort({1, 2}, f) end f()",
        "local function f() ('a'):gsub('.', f) end f()",
        "local t = {} local function f(n) if n > 0 then ('a'):gsub('.', function() f(n - 1) end) else t[1] = t cjson.encode(t) end end f(190)",
        "error(select(2, loadstring('return ' .. ('('):rep(1e5))))",
        "('a'):rep(3e5):match(('a?'):rep(3e5))",
        "cjson.decode_max_depth(1e9) cjson.decode(('['):rep(1e6))",
        "unpack({}, -2^31, 2^31 - 1)",
        "unpack({}, 0, 2^31 - 1)",
        "cmsgpack.unpack(('\\145'):rep(1e6))",
        "cmsgpack.unpack(('\\1'):rep(1e6))"
      })
  void recursionIsBoundedWellWithinAThreadsStack(String script) {
    assertThat(run(script)).containsPattern("overflow|too complex|[Tt]oo many|excessive nesting");
  }

  @Test
  void aTableThatHoldsItselfIsCutShort() {
    assertThat(run("local t = {} t[1] = t return t")).endsWith("*1 -ERR reached lua stack limit");
  }

  @Test
  void missingArgumentsOfAVarargFunctionDoNotOverrunTheStack() {
    String define =
        "local p = {} for i = 1, %d do p[i] = 'p' .. i end local f, e = loadstring("
            + "'local function f(' .. table.concat(p, ',') .. ', ...) "
            + "if p1 > 0 then return 1 + f(p1 - 1) end return 0 end return f') ";
    assertThat(
            run(
                define.formatted(32)
                    + "local n = 0 for i = 1, 500 do n = n + coroutine.wrap(f())(i % 50) end return n"))
        .isEqualTo(":12250");
    assertThat(run(define.formatted(33) + "return e")).contains("more than 32 parameters");
  }

  @Test
  void bytecodeIsRefused() {
    String dump = "local code = string.dump(function() end) ";
    assertThat(run(dump + "return select(2, loadstring(code))")).contains("binary chunk");
    assertThat(
            run(dump + "return select(2, load(function() local c = code code = nil return c end))"))
        .contains("binary chunk");
    assertThat(run("\u001bLuaQ")).contains("binary chunk");
  }

  @Test
  void aJavaExceptionStopsTheScriptAndCannotBeCaught() {
    assertThat(run("pcall(redis.pcall, 'fail') return 1"))
        .startsWith("-ERR Script stopped by an internal error");
  }

  @Test
  void nothingPassesFromOneScriptToTheNext() {
    String seeded =
        run("math.randomseed(1) math.random() return math.random(2^30) .. math.random(2^30)");
    run(
        """
        local _, copy = pairs(redis) copy.call = nil
        KEYS[1] = 'left behind'
        cjson.encode_number_precision(1) redis.setresp(3) collectgarbage('setpause', 1e6)
        math.randomseed(1) math.random() collectgarbage('stop')
        """);
    assertThat(run("return math.random(2^30) .. math.random(2^30)")).isNotEqualTo(seeded);
    assertThat(run("return {#KEYS, cjson.encode(123), false, collectgarbage('setpause', 200)}"))
        .isEqualTo("*4 :0 $3 123 $-1 :200");
    assertThat(run("for i = 1, 3e5 do local _ = {i} end return 1")).isEqualTo(":1");
  }

  @Test
  void stringsMadeByJavaAndByLuaAreTheSameThroughCollections() {
    String script =
        """
        collectgarbage('setpause', 100)
        local kept = {}
        for i = 1, 60000 do
          local made = ('x'):rep(i % 70) .. i % 5000
          local echoed = redis.call(made, i)
          if echoed[1] ~= made or echoed[2] ~= tostring(i) then return 'differs at ' .. i end
          kept[i % 3000 + 1] = echoed
        end
        for _, echoed in ipairs(kept) do
          if echoed[1] ~= ('x'):rep(echoed[2] % 70) .. echoed[2] % 5000 then return 'lost' end
        end
        return #kept
        """;
    assertThat(run(script)).isEqualTo(":3000");
  }

  @Test
  void longStringsMadeByJavaAndByLuaAreTheSame() {
    String script =
        """
        for _, length in ipairs({90, 1000, 65534, 65535, 65536, 200000}) do
          local made = ('abcdefg'):rep(length):sub(1, length) .. '!'
          if redis.call(made)[1] ~= made then return 'differs at ' .. length end
        end
        return 1
        """;
    assertThat(run(script)).isEqualTo(":1");
  }

  @Test
  @EnabledOnOs(OS.LINUX)
  void keysThatDifferInAFewBytesHaveHashesOfTheirOwn() {
    Set<Integer> hashes = new HashSet<>();
    try (Buffer key = new Buffer()) {
      for (int i = 0; i < 30_000; i++) {
        key.reset();
        key.append("%090d".formatted(i).getBytes(ISO_8859_1));
        hashes.add(Collector.hash(key.address(), 90));
      }
    }
    assertThat(hashes).hasSizeGreaterThan(29_000);
  }

  @Test
  void garbageFromJavaIsCollected() {
    assertThat(run("for i = 1, 500000 do redis.call(i) end return 1")).isEqualTo(":1");
    assertThat(engine.footprint()).isBetween(1L, MEMORY / 8);
  }

  /** Returns the reply as RESP, with blanks for line breaks. */
  private String run(String source) {
    Executor quarterOfAWorkersStack = task -> new Thread(null, task, "script", 4 << 20).start();
    return CompletableFuture.supplyAsync(() -> runHere(source), quarterOfAWorkersStack).join();
  }

  private String runHere(String source) {
    killed = false;
    reply.buffer().reset();
    try {
      engine.run(new Script("digest", source.getBytes(ISO_8859_1)), new Args(), 0, 0, reply);
    } catch (CommandException e) {
      return "-" + e.text();
    }
    return new String(reply.buffer().toBytes(), ISO_8859_1).replace("\r\n", " ").strip();
  }
}
