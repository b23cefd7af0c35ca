package io.holdfast.node.server;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.protocol.Credentials;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class UnixSocketTest {
  @TempDir Path dir;

  @Test
  void servesClientsThatLogInAndLeavesNoFile() throws IOException {
    Path path = dir.resolve("sock");
    try (var crashed = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
      crashed.bind(UnixDomainSocketAddress.of(path));
    }
    String large = "x".repeat(1 << 20);
    try (Node _ = start("first", path)) {
      assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(path)))
          .isEqualTo("rw-rw----");
      assertThatThrownBy(() -> start("second", path)).hasMessageContaining("another server");
      String set = "*3\r\n$3\r\nSET\r\n$1\r\nk\r\n$" + large.length() + "\r\n" + large;
      assertThat(converse(path, "GET k", "AUTH word", set, "CLIENT INFO", "GET k"))
          .startsWith("-NOAUTH")
          .contains(" addr=" + path + ":0 laddr=" + path + ":0 ", " flags=U ")
          .endsWith(large + "\r\n");
    }
    assertThat(path).doesNotExist();
  }

  @Test
  void leavesAnyOtherFileAlone() throws IOException {
    Path path = Files.writeString(dir.resolve("notes"), "precious");
    assertThatThrownBy(() -> start("node", path)).hasMessageContaining("is not a socket");
    assertThat(path).hasContent("precious");
  }

  private Node start(String name, Path path) throws IOException {
    return Node.start(
        NodeConfig.in(dir.resolve(name))
            .credentials(new Credentials("word", ""))
            .unixSocket(UnixSocket.of(path, "660"))
            .build());
  }

  private static String converse(Path path, String... requests) throws IOException {
    try (SocketChannel channel = SocketChannel.open(UnixDomainSocketAddress.of(path))) {
      Channels.newOutputStream(channel)
          .write((String.join("\r\n", requests) + "\r\n").getBytes(US_ASCII));
      channel.shutdownOutput();
      return new String(Channels.newInputStream(channel).readAllBytes(), US_ASCII);
    }
  }
}
