package io.holdfast.node.commands.connection;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.resp.Resp;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class LoginTest {
  @RegisterExtension
  final TestNode node = new TestNode(config -> config.credentials(new Credentials("pässword", "")));

  @Test
  void servesOnlyBetweenTheRightPasswordAndReset() {
    ServerConnection client = node.connect();
    assertThat(code(client.tryCall("GET", "k"))).isEqualTo("NOAUTH");
    assertThat(code(client.tryCall("HELLO", 3))).isEqualTo("NOAUTH");
    assertThat(code(client.tryCall("AUTH", ""))).isEqualTo("WRONGPASS");
    assertThat(code(client.tryCall("AUTH", "other", "pässword"))).isEqualTo("WRONGPASS");
    assertThat(code(client.tryCall("HELLO", 3, "AUTH", "default", "x"))).isEqualTo("WRONGPASS");
    assertThat(code(client.tryCall("INFO"))).isEqualTo("NOAUTH");

    Resp greeting = client.call("HELLO", 3, "AUTH", "default", "pässword", "SETNAME", "app");
    assertThat(greeting.asMap()).containsEntry("proto", Resp.of(3));
    assertThat(client.call("CLIENT", "GETNAME").asText()).isEqualTo("app");
    assertThat(client.call("CONFIG", "GET", "*").toString()).doesNotContain("pässword");
    client.call("RESET");
    assertThat(code(client.tryCall("GET", "k"))).isEqualTo("NOAUTH");
  }

  @Test
  void takesALargeRequestOnlyAfterTheLogin() {
    List<String> large = Collections.nCopies(11, "DEL");
    assertThat(node.connect().pipeline(List.of(List.of("AUTH", "pässword"), large)))
        .containsExactly(Resp.Simple.OK, Resp.of(0));
    assertThat(node.connect().pipeline(List.of(large)))
        .containsExactly(new Resp.Err("ERR Protocol error: unauthenticated multibulk length"));
  }

  private static String code(Resp reply) {
    return ((Resp.Err) reply).code();
  }
}
