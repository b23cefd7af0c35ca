package io.holdfast.node.commands.acl;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.node.TestNode;
import io.holdfast.node.command.Flag;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.cluster.Accounts;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

class AclTest {
  private static final String PASSWORD = "default-password";

  @RegisterExtension
  final TestNode node = new TestNode(config -> config.credentials(new Credentials(PASSWORD, "")));

  private ServerConnection admin;
  private ServerConnection app;

  /** Sends words that are set apart by blanks. Returns the reply as text, or its error. */
  static String say(ServerConnection connection, String line) {
    return text(connection.tryCall((Object[]) line.split(" ")));
  }

  static String text(Resp reply) {
    return switch (reply) {
      case Resp.Err(String error) -> error;
      case Resp.Int(long number) -> Long.toString(number);
      case Resp.Array array -> array.asList().stream().map(AclTest::text).toList().toString();
      default -> reply.isNil() ? "nil" : reply.asText();
    };
  }

  @BeforeEach
  void addUser() {
    admin = node.connect();
    admin.call("AUTH", PASSWORD);
    String rules = "on >app-password ~app:* %R~shared:* &news:* +@all -@dangerous +sort";
    assertThat(say(admin, "ACL SETUSER app " + rules)).isEqualTo("OK");
    app = node.connect();
    app.call("AUTH", "app", "app-password");
  }

  @Test
  void aUserIsHeldToItsCommandsKeysAndChannels() {
    assertThat(say(app, "ACL WHOAMI")).isEqualTo("app");
    assertThat(say(app, "SET app:1 x")).isEqualTo("OK");
    assertThat(say(app, "GET shared:1")).isEqualTo("nil");
    assertThat(say(app, "PUBLISH news:a x")).isEqualTo("0");

    assertThat(say(app, "SET shared:1 x")).isEqualTo("NOPERM No permissions to access a key");
    assertThat(say(app, "MGET app:1 other")).isEqualTo("NOPERM No permissions to access a key");
    assertThat(say(app, "HF.ONCE " + "t".repeat(24) + " SET other x")).startsWith("NOPERM");
    assertThat(say(app, "PSUBSCRIBE *")).isEqualTo("NOPERM No permissions to access a channel");
    assertThat(say(app, "SORT app:list BY other:*")).startsWith("ERR BY option of SORT denied");
    assertThat(say(app, "ACL SETUSER app +@all"))
        .isEqualTo("NOPERM User app has no permissions to run the 'acl|setuser' command");
    assertThat(say(admin, "DBSIZE")).isEqualTo("1");

    assertThat(say(app, "RESET")).isEqualTo("RESET");
    assertThat(say(app, "GET app:1")).startsWith("NOAUTH");
  }

  @Test
  void scriptsRunWithTheirCallersRights() {
    assertThat(text(app.tryCall("EVAL", "return redis.call('set', 'other', 1)", 0)))
        .startsWith("ERR ACL failure in script: No permissions to access a key");
    assertThat(text(app.tryCall("EVAL", "return redis.call('flushall')", 0)))
        .contains("no permissions to run the 'flushall' command");
    String check = "return redis.acl_check_cmd('get', ARGV[1])";
    assertThat(text(app.call("EVAL", check, 0, "app:1"))).isEqualTo("1");
    assertThat(text(app.call("EVAL", check, 0, "other"))).isEqualTo("nil");
  }

  @Test
  void transactionsAreCheckedWhenQueuedAndAgainWhenRun() {
    say(app, "MULTI");
    say(app, "SET app:1 x");
    assertThat(say(app, "SET other x")).startsWith("NOPERM");
    assertThat(say(app, "EXEC")).startsWith("EXECABORT");

    say(app, "MULTI");
    assertThat(say(app, "SET app:1 x")).isEqualTo("QUEUED");
    say(admin, "ACL SETUSER app -set");
    assertThat(say(app, "EXEC")).startsWith("[NOPERM ACLs rules changed");
    assertThat(say(admin, "DBSIZE")).isEqualTo("0");
  }

  @Test
  void aLostRightOutlastsNoConnection() {
    ServerConnection subscriber = node.connect();
    subscriber.call("AUTH", "app", "app-password");
    subscriber.call("SUBSCRIBE", "news:a");
    say(admin, "ACL SETUSER app resetchannels off");
    assertThatThrownBy(subscriber::read).hasMessageContaining("closed");
    assertThat(say(node.connect(), "AUTH app app-password")).startsWith("WRONGPASS");

    assertThat(say(admin, "CLIENT LIST")).contains("user=app");
    assertThat(say(admin, "ACL DELUSER app nobody")).isEqualTo("1");
    assertThatThrownBy(app::read)
        .isInstanceOf(UncheckedIOException.class)
        .hasMessageContaining("closed");
  }

  @Test
  void aRefusedEditChangesNothing() {
    String before = say(admin, "ACL LIST");
    assertThat(say(admin, "ACL SETUSER app allkeys +nope")).contains("modifier '+nope'");
    assertThat(say(admin, "ACL SETUSER app allkeys (+get ~*")).contains("Unmatched");
    assertThat(say(admin, "ACL SETUSER default off")).contains("cannot be changed");
    assertThat(say(admin, "ACL LIST")).isEqualTo(before);
  }

  @Test
  void aRuleMayNameWhatOnlyValkeyOrRedisHas() {
    String rules = "-debug -client|import-source +json.get -@search";
    assertThat(say(admin, "ACL SETUSER app " + rules)).isEqualTo("OK");
    assertThat(say(admin, "ACL LIST")).contains(rules);
    assertThat(say(admin, "ACL SETUSER app -flushal")).contains("Unknown command");
  }

  @Test
  void aRequestMustSatisfyOneSelectorWhole() {
    say(admin, "ACL SETUSER app -sort (+mget ~other:*) (+get ~*) (+sort ~list)");
    assertThat(say(app, "MGET other:1 other:2")).isEqualTo("[nil, nil]");
    assertThat(say(app, "MGET other:1 app:1")).startsWith("NOPERM");
    assertThat(say(app, "SET other:1 x")).startsWith("NOPERM");
    assertThat(say(app, "SORT list")).isEqualTo("[]");
    assertThat(say(app, "SORT list GET *")).contains("denied");
    say(admin, "ACL SETUSER app clearselectors");
    assertThat(say(app, "GET other:1")).startsWith("NOPERM");
  }

  @Test
  void aSelectorsPatternMayEndWithAParenthesis() {
    admin.call("ACL", "SETUSER", "app", "(+get ~a(1) ~b)");
    assertThat(say(app, "GET a(1)")).isEqualTo("nil");
    assertThat(say(app, "GET b")).isEqualTo("nil");
    assertThat(say(app, "SET b x")).startsWith("NOPERM");
  }

  @Test
  void aUserIsHeldToItsDatabases() {
    say(admin, "ACL SETUSER app +@all db=2,1");
    assertThat(say(admin, "ACL GETUSER app")).contains("databases, db=1,2");
    assertThat(say(app, "GET app:1")).startsWith("NOPERM");
    assertThat(say(app, "SELECT 1")).isEqualTo("OK");
    for (String line : List.of("SET app:1 x", "COPY app:1 app:2 DB 2", "SWAPDB 1 2", "FLUSHDB")) {
      assertThat(say(app, line)).as(line).isIn("OK", "1");
    }
    for (String line :
        List.of("SELECT 0", "MOVE app:1 0", "COPY app:1 app:2 DB 3", "SWAPDB 1 0", "FLUSHALL")) {
      assertThat(say(app, line)).as(line).startsWith("NOPERM");
    }
    assertThat(say(app, "EVAL return(redis.call('select',0)) 0")).contains("ACL failure");
    say(admin, "ACL SETUSER app alldbs");
    assertThat(say(app, "SELECT 0")).isEqualTo("OK");
  }

  @Test
  void rulesThatAnOlderNodeCannotEnforceWaitForTheUpgrade() {
    node.node().engine().admission().level().follow(FormatLevel.FIRST);
    assertThat(say(admin, "ACL SETUSER app (+get ~*)")).contains("upgraded");
    assertThat(say(admin, "ACL SETUSER app db=1")).contains("upgraded");
    assertThat(say(admin, "ACL SETUSER app alldbs clearselectors")).isEqualTo("OK");
  }

  @Test
  void theLogCountsRefusalsAndFailedLogins() {
    say(app, "GET secret");
    say(app, "AUTH app wrong-password");
    say(app, "EVAL return(redis.call('flushall')) 0");
    say(app, "MULTI");
    say(app, "PUBLISH gossip x");
    say(app, "DISCARD");
    say(app, "GET secret");
    assertThat(admin.call("ACL", "LOG").asList())
        .map(AclTest::text)
        .allMatch(entry -> entry.contains("username, app") && entry.contains(" user=app "))
        .map(entry -> entry.substring(1, entry.indexOf(", username")))
        .containsExactly(
            "count, 2, reason, key, context, toplevel, object, secret",
            "count, 1, reason, channel, context, multi, object, gossip",
            "count, 1, reason, command, context, lua, object, flushall",
            "count, 1, reason, auth, context, toplevel, object, AUTH");
    say(admin, "CONFIG SET acllog-max-len 1");
    assertThat(admin.call("ACL", "LOG").asList()).hasSize(1);
  }

  @Test
  void noPasswordOpensAnInternalCommand() {
    var internal =
        node.node().engine().table().families().stream()
            .flatMap(family -> family.commands().stream())
            .filter(command -> command.is(Flag.INTERNAL))
            .toList();
    assertThat(internal).hasSizeGreaterThan(10);
    for (var command : internal) {
      String line = command.name() + " 1".repeat(Math.abs(command.arity()) - 1);
      assertThat(say(admin, line)).startsWith("ERR unknown command");
      String script = "return redis.call('" + line.replace(" ", "','") + "')";
      assertThat(text(admin.tryCall("EVAL", script, 0))).contains("Unknown Redis command");
    }
  }

  @Test
  void passwordsStayOutOfSlowlogMonitorAndInfo() {
    ServerConnection monitor = node.connect();
    monitor.call("AUTH", PASSWORD);
    monitor.call("MONITOR");
    say(admin, "CONFIG SET slowlog-log-slower-than 0");
    say(admin, "ACL SETUSER app >second-password");
    say(app, "AUTH app second-password");
    say(app, "HELLO 2 AUTH default " + PASSWORD);
    say(app, "ECHO last");

    StringBuilder shown = new StringBuilder();
    while (!shown.toString().contains("last")) {
      shown.append(monitor.read().asText());
    }
    for (String view : new String[] {"SLOWLOG GET 100", "INFO everything", "CLIENT LIST"}) {
      shown.append(say(admin, view));
    }
    assertThat(shown).contains("(redacted)").doesNotContain("-password");
  }

  @Test
  void aNodeThatStandsAloneKeepsItsUsersHashed(@TempDir Path dir) throws IOException {
    try (Node first = Node.start(NodeConfig.in(dir).build());
        var connection = ServerConnection.open("127.0.0.1", first.port())) {
      say(connection, "ACL SETUSER kept on >kept-password +get ~k");
    }
    assertThat(Files.readString(dir.resolve("users.json")))
        .contains(Accounts.hash("kept-password".getBytes(UTF_8)))
        .doesNotContain("kept-password");
    try (Node second = Node.start(NodeConfig.in(dir).build());
        var connection = ServerConnection.open("127.0.0.1", second.port())) {
      assertThat(say(connection, "AUTH kept kept-password")).isEqualTo("OK");
      assertThat(say(connection, "GET k")).isEqualTo("nil");
      assertThat(say(connection, "SET k v")).startsWith("NOPERM");
    }
  }
}
