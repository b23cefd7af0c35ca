package io.holdfast.ops.web;

import static io.holdfast.ops.web.WatchedShard.patiently;
import static io.holdfast.ops.web.WatchedShard.request;
import static io.holdfast.ops.web.WatchedShard.takenPort;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.Run;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HttpPortFlagTest {
  @TempDir Path dir;

  @Test
  void aPortThatWasAskedForMustBeFree() throws Exception {
    try (ServerSocket taken = takenPort()) {
      int port = freeFrom(30_000);
      assertThat(
              Run.of("node", "--dir", dir, "--port", port, "--http-port", taken.getLocalPort())
                  .failure())
          .contains(taken.getLocalPort() + " (--http-port)", "in use");
      assertThat(dir).isEmptyDirectory();
    }
  }

  @Test
  void theDefaultIsTwoThousandAbove() throws Exception {
    int port = freeFrom(30_000);
    Future<Run> node = startNode(port);
    patiently()
        .ignoreExceptions()
        .until(() -> request(port + 2000, "GET /health/ready HTTP/1.0").startsWith("HTTP/1.1 200"));
    stop(node, port);
  }

  @Test
  void aNodeGoesOnIfTheDefaultIsTakenOrOutOfRange() throws Exception {
    int port = freeFrom(30_000);
    try (ServerSocket _ = listen(port + 2000)) {
      stop(startNode(port), port);
    }
    int high = freeFrom(64_000);
    stop(startNode(high), high);
  }

  private Future<Run> startNode(int port) {
    FutureTask<Run> run = new FutureTask<>(() -> Run.of("node", "--dir", dir, "--port", port));
    Thread.ofPlatform().daemon().start(run);
    return run;
  }

  private static void stop(Future<Run> node, int port) throws Exception {
    try (ServerConnection client =
        patiently()
            .ignoreExceptions()
            .until(() -> ServerConnection.open(WatchedShard.HOST, port), _ -> true)) {
      client.call("SET", "serving", "yes");
    }
    request(port, "SHUTDOWN NOSAVE");
    assertThat(node.get().status()).as(node.get().err()).isZero();
  }

  /** The first port from here on that is free, and whose default HTTP port is free if it exists. */
  private static int freeFrom(int first) {
    for (int port = first; ; port++) {
      try (ServerSocket _ = listen(port);
          ServerSocket _ = listen(port < 63_000 ? port + 2000 : 0)) {
        return port;
      } catch (IOException e) {
        assertThat(port).as("no free port").isLessThan(first + 500);
      }
    }
  }

  private static ServerSocket listen(int port) throws IOException {
    return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
  }
}
