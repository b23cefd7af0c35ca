package io.holdfast.node.memcached;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.TestNode;
import io.holdfast.node.memcached.Wire.Frame;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Ports;
import java.io.IOException;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class MemcachedLoginTest {
  private static final Credentials CREDENTIALS = new Credentials("open sesame", "");
  private static final Frame GET = Frame.request(0x00, "", "k", "");

  private final int port = Ports.free();

  @Nested
  class WithAPassword {
    @RegisterExtension
    final TestNode node = new TestNode(c -> c.memcachedPort(port).credentials(CREDENTIALS));

    @Test
    void aTextClientLogsInWithASetThatStoresNothing() throws IOException {
      try (Wire wire = new Wire(port)) {
        wire.send("get k\r\nflush_all\r\nset k 0 0 13\r\ndefault wrong\r\nmg k\r\n");
        wire.send("set k 0 0 19\r\ndefault open sesame\r\nget k\r\nquit\r\n");

        assertThat(wire.rest().lines())
            .containsExactly(
                "CLIENT_ERROR unauthenticated",
                "CLIENT_ERROR unauthenticated",
                "CLIENT_ERROR authentication failure",
                "CLIENT_ERROR unauthenticated",
                "STORED",
                "END");
      }
    }

    @Test
    void aBinaryClientLogsInWithSaslPlain() throws IOException {
      try (Wire wire = new Wire(port)) {
        wire.send(Frame.request(0x20, "", "", "").encode());
        assertThat(wire.frame().value()).isEqualTo("PLAIN");

        assertThat(wire.ask(login("open sesame"))).extracting(Frame::status).containsExactly(0);
        assertThat(wire.ask(GET)).extracting(Frame::status).containsExactly(1);
      }
    }

    @Test
    void aBinaryClientWithoutThePasswordIsRefusedAndClosed() throws IOException {
      try (Wire wire = new Wire(port)) {
        wire.send(login("wrong").encode() + GET.encode());

        assertThat(wire.frame().status()).isEqualTo(0x20);
        assertThat(wire.frame().status()).isEqualTo(0x20);
        assertThat(wire.rest()).isEmpty();
      }
    }

    private static Frame login(String password) {
      return Frame.request(0x21, "", "PLAIN", "\0default\0" + password);
    }
  }

  @Nested
  class OpenedByTheFlag {
    @RegisterExtension
    final TestNode node =
        new TestNode(c -> c.memcachedPort(port).credentials(CREDENTIALS).memcachedOpen(true));

    @Test
    void onlyTheMemcachedPortIsOpen() throws IOException {
      try (Wire wire = new Wire(port)) {
        assertThat(wire.say("get k")).isEqualTo("END\r\n");
      }
      assertThat(node.connect().tryCall("GET", "k").toString()).contains("NOAUTH");
    }
  }
}
