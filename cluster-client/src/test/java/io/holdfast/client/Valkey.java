package io.holdfast.client;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A real Valkey server or sentinel on a free loopback port. */
final class Valkey implements AutoCloseable {
  final Address address = new Address("127.0.0.1", Ports.free());
  private final Process process;

  /** Starts a server with these lines of configuration, or a sentinel if the first is for one. */
  Valkey(Path parent, String... settings) throws IOException {
    Path directory = Files.createTempDirectory(parent, "valkey");
    List<String> lines = new ArrayList<>(List.of("bind 127.0.0.1", "port " + address.port()));
    lines.addAll(List.of(settings));
    Path file = Files.write(directory.resolve("valkey.conf"), lines);
    boolean sentinel = settings.length > 0 && settings[0].startsWith("sentinel");
    String peers =
        System.getenv()
            .getOrDefault(
                "HOLDFAST_PEERS", System.getProperty("user.home") + "/.cache/holdfast-peers");
    Path program = Path.of(peers, "valkey", "bin", sentinel ? "valkey-sentinel" : "valkey-server");
    process =
        new ProcessBuilder(program.toString(), file.toString())
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(directory.resolve("log").toFile())
            .start();
    Fixture.until(this::listens);
  }

  private boolean listens() {
    try (Socket socket = new Socket()) {
      socket.connect(new InetSocketAddress(address.host(), address.port()));
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }

  Resp call(Object... words) {
    try (ServerConnection connection = ServerConnection.open(address.host(), address.port())) {
      return connection.call(words);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
