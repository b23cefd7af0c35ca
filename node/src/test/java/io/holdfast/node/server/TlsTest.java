package io.holdfast.node.server;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.HoldfastClient;
import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.node.TestShard;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.Tls;
import io.holdfast.protocol.Transport;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.link.LinkDialer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLSocket;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TlsTest {
  private static final String HOST = "127.0.0.1";
  private static final Duration TIMEOUT = Duration.ofSeconds(30);
  private static final Credentials PLAIN = new Credentials("password", "secret");

  @TempDir Path dir;
  private X509Bundle authority;
  private Credentials secured;

  @BeforeEach
  void issue() throws Exception {
    authority = authority();
    Files.writeString(dir.resolve("ca.pem"), authority.getCertificatePEM());
    install(leaf("first").buildIssuedBy(authority));
    secured = PLAIN.with(load());
  }

  @Test
  void aShardSyncsReplicatesAndHandsOverInsideTls() throws Exception {
    try (TestShard shard = new TestShard(dir, secured)) {
      Node first = shard.add("first");
      String large = "x".repeat(3 << 20);
      shard.connect(first).call("SET", "before", large);
      Node second = shard.add("second");
      try (var client =
          HoldfastClient.builder("holdfasts://:password@" + shard.sentinelAddress())
              .tls(secured.tls().clientContext())
              .timeout(TIMEOUT)
              .connect()) {
        client.set("after", large);
        assertThat(shard.assertSameData(first, second)).isEqualTo(2);

        shard.connectToSentinel().call("SENTINEL", "FAILOVER", "main");
        assertThat(client.get("before")).isEqualTo(large);
      }

      for (int port : new int[] {second.port(), shard.sentinelAddress().port()}) {
        assertThatThrownBy(() -> ServerConnection.open(HOST, port, TIMEOUT, "password"))
            .isInstanceOf(UncheckedIOException.class);
      }
      Address node = new Address(HOST, second.port());
      assertThat(askForMap(secured, node).shards()).containsKey("main");
      assertThatThrownBy(() -> askForMap(PLAIN, node)).hasMessageContaining("speaks only TLS");
      assertThatThrownBy(() -> askForMap(secured, new Address("localhost", second.port())))
          .hasMessageContaining("failed the TLS handshake");
      assertThatThrownBy(() -> askForMap(new Credentials("", "other").with(secured.tls()), node))
          .hasMessageContaining("different cluster secret");
      Path stranger = Files.writeString(dir.resolve("other.pem"), authority().getCertificatePEM());
      assertThatThrownBy(() -> askForMap(PLAIN.with(Tls.forClient(stranger)), node))
          .hasMessageContaining("failed the TLS handshake");
    }
  }

  @Test
  void slotsMoveAndRequestsAreForwardedInsideTls() throws Exception {
    try (TestShard cluster = new TestShard(dir, secured)) {
      ServerConnection near = cluster.connect(cluster.add("near"));
      near.call("SET", "{far}moved", "x".repeat(1 << 20));
      ServerConnection far = cluster.connect(cluster.addTo("second", "far"));
      cluster.move("main", "second", Slots.of("far"), Slots.of("far"));

      assertThat(near.call("GET", "{far}moved").asBytes()).hasSize(1 << 20);
      near.send("BLPOP", "{far}list", 0);
      far.call("RPUSH", "{far}list", "x");
      assertThat(near.read().asList()).hasSize(2);
      assertThat(near.call("INFO", "stats").asText()).containsPattern("forwarded_requests:[1-9]");
    }
  }

  @Test
  void filesMayHaveBlanksAtTheEndsOfLines() throws Exception {
    for (String name : List.of("ca.pem", "cert.pem", "key.pem")) {
      Path file = dir.resolve(name);
      Files.writeString(file, Files.readString(file).replaceAll("\\R", " \r\n"));
    }
    try (Node node = Node.start(NodeConfig.in(dir).credentials(PLAIN.with(load())).build())) {
      assertThat(subjectAt(node.port())).contains("first");
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"rsa2048", "ecp256", "ecp384", "ed25519"})
  void eachKindOfKeyServesBothVersionsAndMayShareAFileWithItsCertificate(
      CertificateBuilder.Algorithm algorithm) throws Exception {
    X509Bundle own = leaf("own").algorithm(algorithm).buildIssuedBy(authority);
    Path both = dir.resolve("both.pem");
    Files.writeString(both, own.getPrivateKeyPEM() + "\n" + own.getCertificatePEM());
    Credentials open = Credentials.NONE.with(Tls.forServer(dir.resolve("ca.pem"), both, both));
    try (Node node = Node.start(NodeConfig.in(dir).credentials(open).build())) {
      for (String version : List.of("TLSv1.2", "TLSv1.3")) {
        SSLSocket socket = (SSLSocket) open.socket();
        socket.setEnabledProtocols(new String[] {version});
        try (var client = ServerConnection.open(socket, HOST, node.port(), TIMEOUT, null)) {
          assertThat(client.call("PING").asText()).isEqualTo("PONG");
        }
      }
    }
  }

  @Test
  void theMemcachedPortHasTlsToo() throws Exception {
    int port = Ports.free();
    Credentials open = Credentials.NONE.with(load());
    try (Node _ = Node.start(NodeConfig.in(dir).credentials(open).memcachedPort(port).build());
        Socket socket = open.socket()) {
      socket.connect(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port));
      socket.getOutputStream().write("get k\r\n".getBytes(US_ASCII));
      assertThat(socket.getInputStream().readNBytes(5)).asString(US_ASCII).isEqualTo("END\r\n");
    }
  }

  @Test
  void aRenewalReachesNewConnectionsAndAHalfDoneOneChangesNothing() throws Exception {
    try (Node node = Node.start(NodeConfig.in(dir).credentials(secured).build());
        var old = ServerConnection.open(secured.socket(), HOST, node.port(), TIMEOUT, "password")) {
      assertThat(secured.tls().reload()).isFalse();

      X509Bundle renewed = leaf("second").buildIssuedBy(authority);
      Files.writeString(dir.resolve("cert.pem"), renewed.getCertificatePEM());
      assertThatThrownBy(secured.tls()::reload).hasMessageContaining("not a current pair");
      assertThat(subjectAt(node.port())).isEqualTo("CN=first");

      install(renewed);
      assertThat(secured.tls().reload()).isTrue();
      assertThat(subjectAt(node.port())).isEqualTo("CN=second");
      assertThat(old.call("PING").asText()).isEqualTo("PONG");
    }
  }

  @Test
  void filesThatNoPeerWouldAcceptAreRefusedByName() throws Exception {
    install(leaf("foreign").buildIssuedBy(authority()));
    assertThatThrownBy(this::load).hasMessageContaining("from an authority in");

    Instant past = Instant.now().minusSeconds(3600);
    install(leaf("old").notBefore(past.minusSeconds(60)).notAfter(past).buildIssuedBy(authority));
    assertThatThrownBy(this::load).hasMessageContaining("NotAfter");

    Files.writeString(dir.resolve("key.pem"), "nonsense");
    assertThatThrownBy(this::load).hasMessageContaining("key.pem must hold");

    Files.delete(dir.resolve("ca.pem"));
    assertThatThrownBy(this::load).hasMessageEndingWith("ca.pem: there is no such file");
  }

  private static X509Bundle authority() throws Exception {
    return new CertificateBuilder()
        .subject("CN=authority")
        .setIsCertificateAuthority(true)
        .buildSelfSigned();
  }

  private static CertificateBuilder leaf(String name) {
    return new CertificateBuilder().subject("CN=" + name).addSanIpAddress(HOST);
  }

  private void install(X509Bundle bundle) throws IOException {
    Files.writeString(dir.resolve("cert.pem"), bundle.getCertificatePEM());
    Files.writeString(dir.resolve("key.pem"), bundle.getPrivateKeyPEM());
  }

  private Tls load() throws IOException {
    return Tls.forServer(dir.resolve("ca.pem"), dir.resolve("cert.pem"), dir.resolve("key.pem"));
  }

  private String subjectAt(int port) throws IOException {
    try (var socket = (SSLSocket) PLAIN.with(Tls.forClient(dir.resolve("ca.pem"))).socket()) {
      socket.connect(new InetSocketAddress(InetAddress.ofLiteral("127.0.0.1"), port));
      return socket.getSession().getPeerPrincipal().getName();
    }
  }

  private static ClusterMap askForMap(Credentials credentials, Address node) {
    EventLoopGroup loops = new MultiThreadIoEventLoopGroup(1, Transport.BEST.ioHandlers());
    try {
      return new LinkDialer(credentials)
          .call(loops.next(), node, "map", "", ClusterMap.class)
          .join();
    } finally {
      loops.shutdownGracefully(0, 1, TimeUnit.SECONDS).syncUninterruptibly();
    }
  }
}
