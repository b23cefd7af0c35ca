package io.holdfast.node.scripting;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Row;
import io.holdfast.node.store.EvictionPolicy;
import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class ScriptingTest {
  /** One thread, which must serve the other clients from inside a script. */
  @RegisterExtension
  final TestNode node = new TestNode(config -> config.threads(1).maxMemory(32 << 20));

  private ServerConnection client;
  private ServerConnection other;

  @BeforeEach
  void connect() {
    client = node.connect();
    other = node.connect();
    client.call("CONFIG", "SET", "lua-time-limit", 1);
  }

  @Test
  void anEndlessScriptGivesBusyAndYieldsToKill() {
    other.call("MULTI");
    other.call("SET", "k", 1);
    ServerConnection operator = node.connect();
    client.send("EVAL", "while true do pcall(redis.call, 'get', 'k') end", 0);
    await().until(() -> text(operator.tryCall("GET", "k")).startsWith("BUSY"));

    assertThat(text(other.tryCall("EXEC")))
        .startsWith("EXECABORT Transaction discarded because of: BUSY");
    operator.call("SCRIPT", "KILL");

    assertThat(text(client.read()))
        .startsWith("ERR Script killed by user with SCRIPT KILL... script: ");
    assertThat(other.call("GET", "k").isNil()).isTrue();
    assertThat(text(operator.tryCall("SCRIPT", "KILL"))).startsWith("NOTBUSY");
    assertThat(client.call("EVAL", "return 1", 0).asLong()).isEqualTo(1);
  }

  @Test
  void aScriptThatHasWrittenRunsToItsEndUnseen() {
    AtomicBoolean open = new AtomicBoolean();
    Command isOpen = new Row("isopen", 1, Keys.NONE, call -> call.reply().integer(open.get()));
    node.node().engine().table().add(new Family("test", isOpen));
    client.send(
        "EVAL",
        "redis.call('set', 'k', 1) while redis.call('isopen') == 0 do end return redis.call('incr', 'k')",
        0);
    try {
      await().until(() -> other.tryCall("PING") instanceof Resp.Err);
      assertThat(text(other.tryCall("SCRIPT", "KILL"))).startsWith("UNKILLABLE");
      assertThat(text(other.tryCall("GET", "k"))).startsWith("BUSY");
    } finally {
      open.set(true);
    }
    assertThat(client.read().asLong()).isEqualTo(2);
  }

  @Test
  void loadedScriptsStayWhileOthersMakeWay() {
    String padding = " --" + "x".repeat(1 << 20);
    String loaded = client.call("SCRIPT", "LOAD", "return 'loaded'").asText();
    client.call("EVAL", "return 1", 0);
    String seen = "e0e1f9fabfc9d4800c877a703b823ac0578ff8db";
    assertThat(client.call("SCRIPT", "EXISTS", loaded, seen))
        .isEqualTo(Resp.array(new Resp.Int(1), new Resp.Int(1)));
    for (int i = 0; i < 17; i++) {
      client.call("EVAL", "return " + i + padding, 0);
    }
    assertThat(text(client.tryCall("EVALSHA", seen, 0))).startsWith("NOSCRIPT");
    assertThat(client.call("EVALSHA", loaded, 0).asText()).isEqualTo("loaded");

    for (int i = 0; i < 31; i++) {
      client.call("SCRIPT", "LOAD", "return " + i + padding);
    }
    assertThat(text(client.tryCall("SCRIPT", "LOAD", padding))).startsWith("OOM loaded scripts");
    client.call("SCRIPT", "FLUSH");
    client.call("SCRIPT", "LOAD", padding);
  }

  @Test
  void aScriptStillRunsAfterAnotherHasLeftTheInterpreterLarge() {
    String digest = client.call("SCRIPT", "LOAD", "return ARGV[1]").asText();
    assertThat(client.call("EVAL", "return #('x'):rep(5e7)", 0).asLong()).isEqualTo(50_000_000);
    assertThat(client.call("EVALSHA", digest, 0, "again").asText()).isEqualTo("again");
  }

  @Test
  void aFullNodeRefusesBeforeTheFirstWrite() {
    node.node().engine().store().setPolicy(EvictionPolicy.NOEVICTION);
    String value = "v".repeat(100_000);
    for (int i = 0; !(client.tryCall("SET", i, value) instanceof Resp.Err); i++) {
      assertThat(i).isLessThan(1000);
    }
    String write = "return redis.call('set', 'k', ARGV[1])";
    for (String script : List.of(write, "#!lua\nreturn 1")) {
      assertThat(text(client.tryCall("EVAL", script, 0, value))).startsWith("OOM");
    }
    client.call("MULTI");
    client.call("DEL", 0);
    client.call("SET", "k", value);
    assertThat(text(client.tryCall("EXEC")))
        .startsWith("EXECABORT Transaction discarded because of: OOM");
    assertThat(client.call("EVAL", "return redis.call('exists', '0')", 0).asLong()).isEqualTo(1);
    client.call("EVAL", "#!lua flags=allow-oom\n" + write, 0, value);
  }

  private static String text(Resp reply) {
    return reply instanceof Resp.Err(String message) ? message : reply.toString();
  }
}
