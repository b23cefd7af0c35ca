package io.holdfast.node.server;

import static io.holdfast.node.TestShard.until;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.OperatingSystemMXBean;
import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.node.TestNode;
import io.holdfast.node.session.Session;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.lang.management.ManagementFactory;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.api.io.TempDir;

/** Clients that do not read: what they may take, and what the others notice. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class BackpressureTest {
  private static final String VALUE = "v".repeat(100_000);
  private static final String GET_AND_SET =
      "GET a\r\n*3\r\n$3\r\nSET\r\n$1\r\nb\r\n$100000\r\n" + VALUE + "\r\n";

  @RegisterExtension final TestNode node = new TestNode();
  private final List<Socket> sockets = new ArrayList<>();

  @AfterEach
  void closeSockets() throws IOException {
    for (Socket socket : sockets) {
      socket.close();
    }
  }

  @Test
  void pipelinesThatAreAllWrittenBeforeAnyIsReadComplete() throws IOException {
    node.connect().call("SET", "a", VALUE);
    send(node.port(), GET_AND_SET, 1200);
    send(node.port(), GET_AND_SET, 600);
    expect(sockets.get(1), "$100000\r\n" + VALUE + "\r\n+OK\r\n", 600);
    expect(sockets.get(0), "$100000\r\n" + VALUE + "\r\n+OK\r\n", 1200);
  }

  @Test
  void aPipelinePastTheLimitIsAnsweredAsFarAsItRanAndThenRefused(@TempDir Path dir)
      throws IOException {
    try (Node tight = startWithNothingToSpare(dir);
        var other = ServerConnection.open("127.0.0.1", tight.port())) {
      other.call("SET", "a", VALUE);
      Socket socket = send(tight.port(), "INCR ran\r\n" + GET_AND_SET, 1500);
      List<String> lines =
          new BufferedReader(new InputStreamReader(socket.getInputStream(), ISO_8859_1))
              .lines()
              .filter(line -> line.startsWith(":") || line.startsWith("-"))
              .toList();
      assertThat(lines.getLast()).startsWith("-ERR pipeline too long").contains("33554432 bytes");
      assertThat(other.call("GET", "ran").asText()).isEqualTo(Integer.toString(lines.size() - 1));
    }
  }

  @Test
  void repliesThatCannotWaitAreBoundedToo(@TempDir Path dir) throws IOException {
    try (Node tight = startWithNothingToSpare(dir);
        var other = ServerConnection.open("127.0.0.1", tight.port())) {
      other.call("SETRANGE", "k", 12 << 20, "x");
      for (int i = 1; i <= 20; i++) {
        send(tight.port(), "MULTI\r\nINCR ran\r\nGET k\r\nEXEC\r\n", 1);
        long ran = i;
        until(() -> other.call("INCRBY", "ran", 0).asLong() == ran);
      }
      assertThat(tight.engine().sessions().all()).hasSizeLessThan(12);
    }
  }

  @Test
  void aLargeReadIsServedBeforeAnyStuckReaderHasBeenDropped() throws IOException {
    ServerConnection healthy = node.connect();
    healthy.call("SETRANGE", "theirs", 12 << 20, "x");
    healthy.call("SETRANGE", "mine", 2 << 20, "x");
    for (int i = 0; i < 20; i++) {
      send(node.port(), "GET theirs\r\n", 10);
    }
    until(() -> unsent().filter(bytes -> bytes > 0).count() >= 2 && unsent().count() == 21);
    assertThat(healthy.call("GET", "mine").asBytes()).hasSize((2 << 20) + 1);
    assertThat(unsent().count()).isEqualTo(21);
    assertThat(unsent().sum()).isLessThan(50 << 20);
  }

  @Test
  void slowSubscribersShareTheirMessagesAndGetThemWhole() throws IOException {
    ServerConnection publisher = node.connect();
    for (int i = 0; i < 20; i++) {
      subscribe("c");
    }
    for (int i = 0; i < 100; i++) {
      assertThat(publisher.call("PUBLISH", "c", VALUE).asLong()).isEqualTo(20);
    }
    Socket last = sockets.getLast();
    last.getOutputStream().write("UNSUBSCRIBE\r\n".getBytes(ISO_8859_1));
    expect(last, "*3\r\n$7\r\nmessage\r\n$1\r\nc\r\n$100000\r\n" + VALUE + "\r\n", 100);
    expect(last, "*3\r\n$11\r\nunsubscribe\r\n$1\r\nc\r\n:0\r\n", 1);
    assertThat(publisher.call("PUBLISH", "c", "").asLong()).isEqualTo(19);
  }

  @Test
  void theSubscribersFurthestBehindGoWhenMessagesHaveSpentTheirBudget() throws IOException {
    ServerConnection publisher = node.connect();
    for (String channel : List.of("a", "b", "c", "d")) {
      subscribe(channel);
      for (int i = 0; i < (channel.equals("a") ? 8 : 28); i++) {
        publisher.call("PUBLISH", channel, new byte[1 << 20]);
      }
    }
    until(() -> unsent().count() < 5 && unsent().sum() < 50 << 20);
    assertThat(publisher.call("PUBLISH", "a", "").asLong()).isEqualTo(1);
  }

  private static Node startWithNothingToSpare(Path dir) throws IOException {
    long host =
        ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class).getTotalMemorySize();
    return Node.start(NodeConfig.in(dir).maxMemory(host).build());
  }

  private LongStream unsent() {
    return node.node().engine().sessions().all().stream()
        .map(session -> session.link)
        .mapToLong(Session.Link::outputBytes);
  }

  private void subscribe(String channel) throws IOException {
    Socket socket = send(node.port(), "SUBSCRIBE " + channel + "\r\n", 1);
    expect(socket, "*3\r\n$9\r\nsubscribe\r\n$1\r\n" + channel + "\r\n:1\r\n", 1);
  }

  private Socket send(int port, String text, int times) throws IOException {
    Socket socket = new Socket();
    sockets.add(socket);
    socket.setReceiveBufferSize(256 << 10);
    socket.connect(new InetSocketAddress(InetAddress.getLoopbackAddress(), port));
    byte[] bytes = text.getBytes(ISO_8859_1);
    for (int i = 0; i < times; i++) {
      socket.getOutputStream().write(bytes);
    }
    return socket;
  }

  private static void expect(Socket socket, String text, int times) throws IOException {
    for (int i = 0; i < times; i++) {
      assertThat(new String(socket.getInputStream().readNBytes(text.length()), ISO_8859_1))
          .isEqualTo(text);
    }
  }
}
