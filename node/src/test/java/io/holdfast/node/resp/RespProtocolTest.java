package io.holdfast.node.resp;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.node.TestNode;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class RespProtocolTest {
  @RegisterExtension final TestNode node = new TestNode(config -> config.maxMemory(64 << 20));

  @Test
  void answersTheSameHoweverTheBytesAreCut() throws IOException {
    String requests =
        command("SET", "k", "a\r\nb") + "\r\n*0\r\nget k\nSET q \"x y\"\r\n" + command("GeT", "q");
    Random random = new Random(1);
    try (Socket socket = connect()) {
      for (int round = 0; round < 50; round++) {
        for (int at = 0; at < requests.length(); ) {
          int end = Math.min(requests.length(), at + 1 + random.nextInt(1 + round));
          send(socket, requests.substring(at, end));
          at = end;
        }
        expect(socket, "+OK\r\n$4\r\na\r\nb\r\n+OK\r\n$3\r\nx y\r\n");
      }
    }
  }

  static Stream<Arguments> malformed() {
    return Stream.of(
        Arguments.of("*x\r\n", "invalid multibulk length"),
        Arguments.of("*99999999999\r\n", "invalid multibulk length"),
        Arguments.of("*1\r\n+GET\r\n", "expected '$', got '+'"),
        Arguments.of("*1\r\n$-1\r\n", "invalid bulk length"),
        Arguments.of("*1\r\n$536870913\r\n", "invalid bulk length"),
        Arguments.of("*1\r\n$1\r\nabc\r\n", "invalid CRLF in request"),
        Arguments.of("SET k \"v\r\n", "unbalanced quotes in request"),
        Arguments.of("a".repeat(65536), "too big inline request"),
        Arguments.of("PUT / HTTP/1.1\r\nSET k v\r\n", "this port does not speak HTTP"));
  }

  @ParameterizedTest(name = "{1}")
  @MethodSource("malformed")
  void runsWhatCameBeforeAMalformedRequestThenCloses(String bad, String why) throws IOException {
    try (Socket socket = connect()) {
      send(socket, command("SET", "a", "1") + bad);
      assertThat(new String(socket.getInputStream().readAllBytes(), ISO_8859_1))
          .isEqualTo("+OK\r\n-ERR Protocol error: " + why + "\r\n");
    }
  }

  @Test
  void keepsAClientsLineBreaksOutOfAnError() throws IOException {
    try (Socket socket = connect()) {
      send(socket, command("no\r\n+OK", "x"));
      expect(socket, "-ERR unknown command 'no  +OK', with args beginning with: 'x' \r\n");
    }
  }

  @Test
  void answersAClientThatHasShutItsSide() throws IOException {
    try (Socket socket = connect()) {
      send(socket, "SET k v\r\nGET k\r\n");
      socket.shutdownOutput();
      assertThat(socket.getInputStream().readAllBytes()).asString().isEqualTo("+OK\r\n$1\r\nv\r\n");
    }
  }

  @Test
  void takesNoMemoryOnALengthsWordAndRepaysWhatArrived() throws IOException {
    var pool = node.node().engine().store().pool();
    try (Socket socket = connect()) {
      send(socket, "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$50000000\r\n" + "x".repeat(2 << 20));
      await().until(() -> pool.used() > 1 << 20);
      assertThat(pool.used()).isLessThan(3 << 20);
    }
    await().until(() -> pool.used() == 0);
  }

  @Test
  void refusesAValueLargerThanMemoryWithoutEvictingOrLosingStep() throws IOException {
    try (Socket socket = connect()) {
      send(socket, "SET a 1\r\n" + command("SET", "k", "x".repeat(70 << 20)) + "GET a\r\n");
      expect(socket, "+OK\r\n-OOM command not allowed when used memory > 'maxmemory'.\r\n");
      expect(socket, "$1\r\n1\r\n");
    }
  }

  @Test
  void carriesTheLongestKeyAndALargeValue() throws IOException {
    String key = "k".repeat(64 << 10);
    String value = "v".repeat(20 << 20);
    try (Socket socket = connect()) {
      send(socket, command("SET", key, value) + command("GET", key) + command("GET", key + "k"));
      expect(socket, "+OK\r\n$" + value.length() + "\r\n" + value + "\r\n");
      expect(socket, "-ERR key is longer than 65536 bytes\r\n");
    }
  }

  @ParameterizedTest
  @CsvSource({"2, *", "3, >"})
  void confirmsSubscriptionsWhileRepliesAreOff(int version, char push) throws IOException {
    try (Socket socket = connect()) {
      send(socket, "CLIENT REPLY OFF\r\nHELLO " + version + "\r\nSUBSCRIBE\r\n");
      send(socket, "MULTI\r\nPING\r\nSUBSCRIBE a\r\nEXEC\r\nPING\r\n");
      expect(socket, push + "3\r\n$9\r\nsubscribe\r\n$1\r\na\r\n:1\r\n");
      node.connect().call("PUBLISH", "a", "m");
      send(
          socket,
          "UNSUBSCRIBE\r\nCLIENT REPLY ON\r\nCLIENT REPLY SKIP\r\nSSUBSCRIBE s\r\nRESET\r\n");
      expect(socket, push + "3\r\n$7\r\nmessage\r\n$1\r\na\r\n$1\r\nm\r\n");
      expect(socket, push + "3\r\n$11\r\nunsubscribe\r\n$1\r\na\r\n:0\r\n+OK\r\n");
      expect(socket, push + "3\r\n$10\r\nssubscribe\r\n$1\r\ns\r\n:1\r\n+RESET\r\n");
    }
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 20_000})
  void pausesAClientThatStopsReadingAndServesTheOthers(int pings) throws IOException {
    String value = "v".repeat(1 << 20);
    var engine = node.node().engine();
    try (Socket slow = connect()) {
      send(slow, command("SET", "k", value) + "GET k\r\n".repeat(300) + "PING\r\n".repeat(pings));
      await()
          .until(
              () -> engine.sessions().all().stream().anyMatch(s -> s.link.outputBytes() > 3 << 20));
      assertThat(node.connect().call("GET", "k").asText()).isEqualTo(value);
      assertThat(engine.sessions().all())
          .allMatch(session -> session.link.outputBytes() < 10 << 20);
      expect(slow, "+OK\r\n");
      for (int i = 0; i < 300; i++) {
        expect(slow, "$1048576\r\n" + value + "\r\n");
      }
    }
  }

  @Test
  void manySlowReadersOfALargeValueStayWithinOneBudgetAndAreDropped() throws IOException {
    var engine = node.node().engine();
    var other = node.connect();
    other.call("SET", "k", "v".repeat(15 << 20));
    List<Socket> slow = new ArrayList<>();
    try {
      for (int i = 0; i < 30; i++) {
        slow.add(connect());
        send(slow.getLast(), "GET k\r\n");
      }
      await().until(() -> engine.sessions().all().size() == 31);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(
              () -> {
                long unsent =
                    engine.sessions().all().stream().mapToLong(s -> s.link.outputBytes()).sum();
                assertThat(unsent).isLessThan(110 << 20);
                assertThat(other.call("STRLEN", "k").asLong()).isEqualTo(15 << 20);
                return engine.sessions().all().size() < 31;
              });
    } finally {
      for (Socket socket : slow) {
        socket.close();
      }
    }
    assertThat(other.call("GET", "k").asBytes()).hasSize(15 << 20);
  }

  @Test
  void keepsNothingThatAClientSendsAfterItHasQuit() throws IOException {
    var engine = node.node().engine();
    try (Socket socket = connect()) {
      send(socket, "SETRANGE k 20000000 x\r\nGET k\r\nQUIT\r\n");
      await().until(() -> engine.sessions().all().stream().anyMatch(session -> session.quitting));
      send(socket, "x".repeat(30 << 20));
      assertThat(engine.sessions().all()).singleElement().matches(s -> s.link.inputBytes() == 0);
    }
  }

  private Socket connect() throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), node.port());
    socket.setTcpNoDelay(true);
    socket.setSoTimeout(20_000);
    return socket;
  }

  private static String command(String... words) {
    StringBuilder text = new StringBuilder("*" + words.length + "\r\n");
    for (String word : words) {
      text.append('$').append(word.length()).append("\r\n").append(word).append("\r\n");
    }
    return text.toString();
  }

  private static void send(Socket socket, String text) throws IOException {
    socket.getOutputStream().write(text.getBytes(ISO_8859_1));
  }

  private static void expect(Socket socket, String text) throws IOException {
    assertThat(new String(socket.getInputStream().readNBytes(text.length()), ISO_8859_1))
        .isEqualTo(text);
  }
}
