package io.holdfast.ops.web;

import static io.holdfast.ops.web.WatchedShard.patiently;
import static io.holdfast.ops.web.WatchedShard.request;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.Run;
import io.holdfast.protocol.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HttpPortFlagTest {
  @TempDir Path dir;

  @Test
  void aPortThatWasAskedForMustBeFree() throws Exception {
    try (ServerSocket taken = listen(0)) {
      int port = Ports.free();
      assertThat(
              Run.of("node", "--dir", dir, "--port", port, "--http-port", taken.getLocalPort())
                  .failure())
          .contains(taken.getLocalPort() + " (--http-port)", "in use");
      assertThat(dir).isEmptyDirectory();
    }
  }

  @Test
  void theDefaultIsTwoThousandAbove() throws Exception {
    int port = Ports.free();
    Future<Run> node = startNode(port);
    patiently()
        .ignoreExceptions()
        .until(() -> request(port + 2000, "GET /health/ready HTTP/1.0").startsWith("HTTP/1.1 200"));
    stop(node, port);
  }

  @Test
  void aNodeGoesOnIfTheDefaultIsTakenOrOutOfRange() throws Exception {
    int port = Ports.free();
    try (ServerSocket _ = listen(port + 2000)) {
      stop(startNode(port), port);
    }
    int high = IntStream.range(64_000, 65_000).filter(Ports::isFree).findFirst().orElseThrow();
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

  private static ServerSocket listen(int port) throws IOException {
    return new ServerSocket(port, 1, InetAddress.getLoopbackAddress());
  }
}
