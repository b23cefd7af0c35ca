package io.holdfast.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.protocol.Ports;
import io.holdfast.protocol.Slots;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import javax.net.ssl.TrustManager;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("peer")
class ValkeyDeploymentsTest extends Fixture {
  @TempDir Path directory;

  @Test
  void followsASentinelFailover() throws Exception {
    Valkey master = open(new Valkey(directory, "repl-diskless-sync-delay 0"));
    Valkey replica = open(new Valkey(directory, "replicaof 127.0.0.1 " + master.address.port()));
    until(() -> replica.call("INFO", "replication").asText().contains("master_link_status:up"));
    Valkey sentinel =
        open(
            new Valkey(
                directory,
                "sentinel monitor main 127.0.0.1 " + master.address.port() + " 1",
                "sentinel down-after-milliseconds main 1000"));
    until(() -> sentinel.call("SENTINEL", "REPLICAS", "main").toString().contains("\"ok\""));
    assertThatThrownBy(() -> HoldfastClient.connect(sentinel.address + "?master=other"))
        .hasMessageContaining("watches [main]");
    HoldfastClient<String> client = connect(sentinel.address);
    List<Event> events = new CopyOnWriteArrayList<>();
    open(client.onEvent(Event.class, events::add));
    client.set("k", "v");
    until(() -> "v".equals(client.withReplicaReads().get("k")) && served(replica, "get"));

    master.close();
    assertThat(client.withTimeout(Duration.ofSeconds(30)).get("k")).isEqualTo("v");
    assertThat(client.incr("n")).isEqualTo(1);
    until(() -> events.contains(new Event.MasterSwitched("main", master.address, replica.address)));
    assertThat(events).contains(new Event.NodeDown("main", master.address));
  }

  @Test
  void routesInAClusterWhileASlotMoves() throws Exception {
    int bus = Ports.free();
    Valkey low = open(new Valkey(directory, "cluster-enabled yes", "cluster-port " + bus));
    Valkey high =
        open(new Valkey(directory, "cluster-enabled yes", "cluster-port " + Ports.free()));
    low.call("CLUSTER", "ADDSLOTSRANGE", 0, 8191);
    high.call("CLUSTER", "ADDSLOTSRANGE", 8192, 16_383);
    high.call("CLUSTER", "MEET", "127.0.0.1", low.address.port(), bus);
    for (Valkey node : List.of(low, high)) {
      until(() -> node.call("CLUSTER", "INFO").asText().contains("cluster_state:ok"));
    }
    HoldfastClient<String> client = connect(low.address);
    String[] keys = IntStream.range(0, 2000).mapToObj(i -> "k" + i).toArray(String[]::new);
    client.mset(List.of(keys).stream().collect(Collectors.toMap(key -> key, key -> key)));
    assertThat(client.mget(keys)).containsExactly(keys);
    assertThat(client.scan("k*")).containsOnly(keys);
    assertThat(client.del(keys)).isEqualTo(keys.length);
    assertThat(low.call("INFO", "errorstats").asText()).doesNotContain("MOVED");

    int slot = Slots.of("bar");
    String lowId = low.call("CLUSTER", "MYID").asText();
    String highId = high.call("CLUSTER", "MYID").asText();
    high.call("CLUSTER", "SETSLOT", slot, "IMPORTING", lowId);
    low.call("CLUSTER", "SETSLOT", slot, "MIGRATING", highId);
    assertThat(client.incr("bar")).isEqualTo(1);
    assertThat(incrementInTransaction(client)).isEqualTo(2);
    assertThat(high.call("DBSIZE").asLong()).isEqualTo(1);
    high.call("CLUSTER", "SETSLOT", slot, "NODE", highId);
    low.call("CLUSTER", "SETSLOT", slot, "NODE", highId);
    assertThat(incrementInTransaction(client)).isEqualTo(3);
    until(() -> client.engine().router.routes().master(slot).address().equals(high.address));
  }

  private static long incrementInTransaction(HoldfastClient<String> client) {
    Transaction<String> transaction = client.transaction();
    CompletableFuture<Long> result = transaction.incr("bar");
    assertThat(transaction.execute()).isTrue();
    return result.join();
  }

  @Test
  void logsInOverTlsAndChecksTheCertificate() throws Exception {
    X509Bundle certificate =
        new CertificateBuilder()
            .subject("CN=test")
            .addSanIpAddress("127.0.0.1")
            .setIsCertificateAuthority(true)
            .buildSelfSigned();
    int port = Ports.free();
    Valkey server =
        open(
            new Valkey(
                directory,
                "tls-port " + port,
                "tls-auth-clients no",
                "tls-cert-file "
                    + Files.writeString(directory.resolve("crt"), certificate.getCertificatePEM()),
                "tls-key-file "
                    + Files.writeString(directory.resolve("key"), certificate.getPrivateKeyPEM()),
                "user app on >p@ss+word ~* +@all"));
    SSLContext trust = SSLContext.getInstance("TLS");
    trust.init(null, new TrustManager[] {certificate.toTrustManager()}, null);
    String uri = "valkeys://app:p%40ss+word@127.0.0.1:" + port + "/3";

    HoldfastClient<String> client = open(HoldfastClient.builder(uri).tls(trust).connect());
    client.set("k", "v");
    // Until both the shared connection and the direct line have carried a GET.
    until(
        () ->
            client.get("k").equals(client.async().get("k").join())
                && server
                        .call("CLIENT", "LIST")
                        .asText()
                        .lines()
                        .filter(line -> line.contains("cmd=get"))
                        .count()
                    == 2);
    assertThat(server.call("INFO", "keyspace").asText()).contains("db3:keys=1");

    assertThatThrownBy(() -> HoldfastClient.builder(uri).tls(trust).login("app", "no").connect())
        .hasMessageStartingWith("WRONGPASS");
    for (ClientBuilder wary :
        List.of(
            HoldfastClient.builder(uri),
            HoldfastClient.builder(uri.replace("127.0.0.1", "localhost")).tls(trust))) {
      assertThatThrownBy(wary::connect).hasCauseInstanceOf(SSLHandshakeException.class);
    }
  }

  private static boolean served(Valkey server, String command) {
    return server.call("INFO", "commandstats").asText().contains("cmdstat_" + command + ":");
  }
}
