package io.holdfast.ops.web;

import static io.holdfast.ops.web.WatchedShard.CREDENTIALS;
import static io.holdfast.ops.web.WatchedShard.login;
import static io.holdfast.ops.web.WatchedShard.openHttpPort;
import static io.holdfast.ops.web.WatchedShard.request;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Tls;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class HttpPortTest {
  private static final String LIVE = "GET /health/live HTTP/1.0";
  private static final String READY = "GET /health/ready HTTP/1.0";
  private static final String METRICS = "GET /metrics HTTP/1.1";

  private record FakeSite(Duration silence, String whyNotReady) implements Site {
    @Override
    public void measure(Metrics metrics) {
      metrics.add("things_total", "Things.", 3, "name", "a\"b\nc\\");
    }
  }

  private static final Site WELL = new FakeSite(Duration.ZERO, null);

  @AutoClose private HttpPort http;

  @BeforeEach
  void open() throws IOException {
    http = openHttpPort(CREDENTIALS);
  }

  @Test
  void healthFollowsTheServerAndNeedsNoPassword() throws IOException {
    assertThat(List.of(status(LIVE), status(READY))).containsExactly(200, 503);
    http.show(WELL);
    assertThat(List.of(status(LIVE), status(READY))).containsExactly(200, 200);
    http.show(new FakeSite(Duration.ofSeconds(30), "it is syncing"));
    assertThat(List.of(status(LIVE), status(READY))).containsExactly(200, 503);
    assertThat(request(http.port(), READY)).endsWith("not ready: it is syncing\n");
    http.show(new FakeSite(Duration.ofSeconds(61), null));
    assertThat(List.of(status(LIVE), status(READY))).containsExactly(503, 503);
  }

  @Test
  void allElseNeedsThePassword() throws IOException {
    http.show(WELL);
    assertThat(request(http.port(), "GET / HTTP/1.1")).contains(" 401 ", "Basic realm");
    for (String wrong :
        List.of(login("me:pass"), login("pass:word"), login("x"), "Authorization: Basic !")) {
      assertThat(status(METRICS, wrong)).as(wrong).isEqualTo(401);
    }
    assertThat(request(http.port(), METRICS, login("me:pass:word")))
        .contains("# TYPE things_total counter", "things_total{name=\"a\\\"b\\nc\\\\\"} 3.0");
  }

  @Test
  void withNoPasswordAnotherSitesNameIsRefused() throws IOException {
    try (HttpPort open = openHttpPort(Credentials.NONE)) {
      open.show(WELL);
      for (String host : List.of("localhost:8379", "127.0.0.1", "[::1]:8379")) {
        assertThat(request(open.port(), METRICS, "Host: " + host)).startsWith("HTTP/1.1 200");
      }
      assertThat(request(open.port(), METRICS, "Host: a.example")).startsWith("HTTP/1.1 403");
    }
  }

  @Test
  void withCertificatesItSpeaksOnlyHttps(@TempDir Path dir) throws Exception {
    X509Bundle own =
        new CertificateBuilder()
            .subject("CN=node")
            .addSanIpAddress(WatchedShard.HOST)
            .setIsCertificateAuthority(true)
            .buildSelfSigned();
    Path certificate = Files.writeString(dir.resolve("cert.pem"), own.getCertificatePEM());
    Path key = Files.writeString(dir.resolve("key.pem"), own.getPrivateKeyPEM());
    Credentials secured = CREDENTIALS.with(Tls.forServer(certificate, certificate, key));
    try (HttpPort https = openHttpPort(secured)) {
      assertThat(request(secured, https.port(), LIVE)).startsWith("HTTP/1.1 200");
      assertThat(request(https.port(), LIVE)).doesNotContain("HTTP");
    }
  }

  @Test
  void badRequestsAreNamed() throws IOException {
    http.show(WELL);
    assertThat(status("POST /health/live HTTP/1.1")).isEqualTo(405);
    assertThat(status("GET /%zz HTTP/1.1")).isEqualTo(400);
    assertThat(status("PING")).isEqualTo(400);
    assertThat(status("GET /nothing HTTP/1.1", login(":pass:word"))).isEqualTo(404);
    assertThat(request(http.port(), "HEAD /health/live HTTP/1.1"))
        .contains(" 200 ")
        .endsWith("\r\n\r\n");
  }

  @Test
  void idleConnectionsGiveWayToAProbe() throws IOException {
    List<Socket> idle = new ArrayList<>();
    try {
      while (idle.size() < HttpPort.MOST_CONNECTIONS) {
        idle.add(new Socket(InetAddress.getLoopbackAddress(), http.port()));
      }
      assertThat(status(LIVE)).isEqualTo(200);
      idle.getFirst().setSoTimeout(5000);
      assertThat(idle.getFirst().getInputStream().read()).isEqualTo(-1);
    } finally {
      for (Socket socket : idle) {
        socket.close();
      }
    }
  }

  private int status(String... head) throws IOException {
    return Integer.parseInt(request(http.port(), head).split(" ", 3)[1]);
  }
}
