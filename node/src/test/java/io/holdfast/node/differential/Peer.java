package io.holdfast.node.differential;

import static org.awaitility.Awaitility.await;

import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;

/** A Redis or Valkey server of the tests' own, on loopback. */
public final class Peer implements AutoCloseable {
  private final Process process;
  private final int port;

  /** Runs a program from a folder of {@code $HOLDFAST_PEERS}, or else from the PATH. */
  public Peer(String folder, String program, Path dir) throws IOException {
    String peers =
        System.getenv()
            .getOrDefault(
                "HOLDFAST_PEERS", System.getProperty("user.home") + "/.cache/holdfast-peers");
    Path installed = Path.of(peers, folder, "bin", program);
    port = Ports.free();
    String path = Files.isExecutable(installed) ? installed.toString() : program;
    process =
        new ProcessBuilder(path, "--bind", "127.0.0.1", "--port", "" + port, "--save", "")
            .directory(dir.toFile())
            .redirectErrorStream(true)
            .redirectOutput(dir.resolve(program + ".log").toFile())
            .start();
  }

  /** Waits for the server to listen. */
  public ServerConnection connect() {
    return await()
        .pollDelay(Duration.ZERO)
        .ignoreException(UncheckedIOException.class)
        .until(() -> ServerConnection.open("127.0.0.1", port), Objects::nonNull);
  }

  public int port() {
    return port;
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
