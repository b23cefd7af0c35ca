package io.holdfast.ops.importer;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.store.EvictionPolicy;
import io.holdfast.ops.Run;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.resp.Resp;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.IOException;
import java.net.InetAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Copies a real Valkey as its client, and compares the two. */
class ImportTest extends WithPeers {
  private Peer source;

  @BeforeEach
  void startSource() throws IOException {
    source = valkey("databases 20");
  }

  @Test
  void everyTypeArrivesWithItsTtlAndGoesBackIntoValkey() throws Exception {
    int port = startNode().port();
    List<List<Object>> reads = source.fill(true);
    source.client.pipeline(
        List.of(List.of("SELECT", 5), List.of("SET", "in five", 5), List.of("SELECT", 0)));

    assertThat(succeed("import", source.url())).contains("Copied 3,014 keys", "greetings");

    assertSameReplies(reads, source.client, target);
    assertThat(target.call("TTL", "hash3").asLong()).isBetween(3400L, 3600L);
    assertThat(succeed("import", source.url(), "--compare")).contains("Matched 3,014 keys");

    Peer back = valkey(Peer.NO_PASSWORD);
    Run run = Run.of("import", "127.0.0.1:" + port, "--into", "127.0.0.1:" + back.port);
    assertThat(run.out()).as(run.err()).contains("Copied 3,014 keys");
    assertSameReplies(reads, source.client, back.client);
  }

  @Test
  void theComparisonNamesEachKindOfDifference() throws Exception {
    startNode();
    source.client.call("MSET", "same", 1, "absent", 1, "retyped", 1, "lasting", 1);
    source.client.call("RPUSH", "reordered", "a", "b");
    target.call("MSET", "same", 1, "extra", 1, "lasting", 1);
    target.call("SADD", "retyped", 1);
    target.call("RPUSH", "reordered", "b", "a");
    target.call("EXPIRE", "lasting", 1000);

    Run run = run("import", source.url(), "--compare");

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out())
        .contains(
            "Matched 1 key ",
            "are missing\n  absent",
            "types differ\n  retyped",
            "values differ\n  reordered",
            "TTLs differ\n  lasting",
            "does not have them\n  extra");
  }

  @Test
  void whatCannotBeCopiedIsListedAndFailsTheRun() throws Exception {
    startNode();
    source.client.call("HSET", "plain", "a", 1);
    source.client.call("SET", "k".repeat(70_000), 1);
    source.client.call("SELECT", 19);
    source.client.call("SET", "far\u001b", 1);

    Run run = run("import", source.url());

    assertThat(run.status()).isEqualTo(1);
    assertThat(run.out()).contains("Copied 1 key ", "64 KB\n  kkk", "no database 19\n  far?");
    assertThat(target.call("KEYS", "*").asList()).containsExactly(Resp.bulk("plain"));
  }

  @Test
  void usersAreCopiedOrListedWithTheReason() throws Exception {
    startNode();
    source.client.call(
        "ACL", "SETUSER", "shop", "on", ">secret", "~cart:*", "+@read", "(~log +set)");
    source.client.call("ACL", "SETUSER", "guest", "on", "nopass", "~*", "+@all");

    assertThat(succeed("import", source.url()))
        .contains("Copied the user shop", "user guest: it has no password", "user default: ");

    assertThat(target.call("ACL", "GETUSER", "guest").isNil()).isTrue();
    target.call("AUTH", "shop", "secret");
    target.call("SET", "log", 1);
    assertThat(target.call("GET", "cart:1").isNil()).isTrue();
    assertThat(target.tryCall("GET", "other").toString()).contains("NOPERM");
  }

  @Test
  void aSourceBehindTlsIsReachedWithItsOwnAuthorityAndAClientCertificate() throws Exception {
    startNode();
    CertificateBuilder builder = new CertificateBuilder().rsa2048();
    X509Bundle authority =
        builder.copy().subject("CN=authority").setIsCertificateAuthority(true).buildSelfSigned();
    X509Bundle leaf =
        builder
            .subject("CN=source")
            .addSanIpAddress(InetAddress.getLoopbackAddress())
            .buildIssuedBy(authority);
    Path ca = Files.writeString(dir.resolve("ca.pem"), authority.getCertificatePEM());
    Path cert = Files.writeString(dir.resolve("cert.pem"), leaf.getCertificatePEM());
    Path key = Files.writeString(dir.resolve("key.pem"), leaf.getPrivateKeyPEM());
    int port = Ports.free();
    valkey(
            "tls-port " + port,
            "tls-ca-cert-file " + ca,
            "tls-cert-file " + cert,
            "tls-key-file " + key)
        .client
        .call("SET", "private", 1);
    String url = "rediss://127.0.0.1:" + port;

    assertThat(run("import", url).status()).isEqualTo(1);
    succeed(
        "import",
        url,
        "--source-tls-ca-file",
        ca,
        "--source-tls-cert-file",
        cert,
        "--source-tls-key-file",
        key);

    assertThat(target.call("GET", "private").asText()).isEqualTo("1");
  }

  @Test
  void existingKeysAreReplacedOnlyWithConsent() throws Exception {
    startNode();
    source.client.call("RPUSH", "both", "new");
    source.client.call("SELECT", 1);
    source.client.call("SET", "not asked for", 1);
    target.call("RPUSH", "both", "old");

    assertThat(run("import", source.url() + "/0").failure()).contains("--yes");
    assertThat(target.call("LINDEX", "both", 0).asText()).isEqualTo("old");

    assertThat(succeed("import", source.url() + "/0", "--yes")).contains("Copied 1 key ");
    assertThat(target.call("LRANGE", "both", 0, -1).asList()).containsExactly(Resp.bulk("new"));
  }

  @Test
  void aKeyThatDoesNotFitIsLeftOutWhole() throws Exception {
    startNode(config -> config.maxMemory(4 << 20).policy(EvictionPolicy.NOEVICTION));
    source.client.pipeline(
        IntStream.range(0, 30_000)
            .mapToObj(_ -> List.of("RPUSH", "huge", "x".repeat(1000)))
            .toList());

    assertThat(run("import", source.url()).failure()).contains("OOM", "huge");

    assertThat(target.call("EXISTS", "huge").asLong()).isZero();
  }

  @Test
  void evictionsDuringTheCopyFailIt() throws Exception {
    startNode(config -> config.maxMemory(4 << 20));
    source.client.pipeline(
        IntStream.range(0, 8000).mapToObj(n -> List.of("SET", n, "x".repeat(1000))).toList());

    assertThat(run("import", source.url()).failure()).contains("raise --maxmemory");
  }

  @Test
  void aWrongSourceChangesNothing() throws Exception {
    String self = "127.0.0.1:" + startNode().port();
    target.call("SET", "mine", 1);

    assertThat(Run.of(command("import", self, "--yes")).failure())
        .contains("the source is the target");
    assertThat(Run.of(command("import", source.url(), "--yes")).failure())
        .contains("HOLDFAST_SOURCE_PASSWORD");
    assertThat(target.call("GET", "mine").asText()).isEqualTo("1");
  }
}
