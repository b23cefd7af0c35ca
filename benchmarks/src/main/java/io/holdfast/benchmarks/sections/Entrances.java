package io.holdfast.benchmarks.sections;

import static io.holdfast.benchmarks.measure.Traffic.GET;
import static io.holdfast.benchmarks.measure.Traffic.SET;
import static io.holdfast.benchmarks.measure.Traffic.VALUE_BYTES;
import static io.holdfast.benchmarks.peers.Product.HOLDFAST;
import static io.holdfast.benchmarks.peers.Product.VALKEY;
import static io.holdfast.benchmarks.peers.Rig.AMPLE;
import static io.holdfast.benchmarks.peers.Server.HOST;
import static io.holdfast.benchmarks.peers.Server.words;

import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.measure.Race;
import io.holdfast.benchmarks.measure.Traffic;
import io.holdfast.benchmarks.peers.Cores;
import io.holdfast.benchmarks.peers.Product;
import io.holdfast.benchmarks.peers.Rig;
import io.holdfast.benchmarks.peers.Scratch;
import io.holdfast.benchmarks.peers.Server;
import io.holdfast.ops.bench.Requests;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.Tls;
import io.netty.pkitesting.CertificateBuilder;
import io.netty.pkitesting.X509Bundle;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** The other ways in: TLS, the cluster port, the memcached port and the proxy. */
final class Entrances {
  private static final int KEYS = 1_000_000;

  private Entrances() {}

  static void tls(Bench bench) throws Exception {
    X509Bundle own =
        new CertificateBuilder()
            .subject("CN=benchmark")
            .addSanIpAddress(HOST)
            .setIsCertificateAuthority(true)
            .buildSelfSigned();
    Path certificate = Scratch.file(own.getCertificatePEM());
    List<String> files =
        words(
            "--tls-cert-file", certificate, "--tls-key-file", Scratch.file(own.getPrivateKeyPEM()));
    Credentials trust = Credentials.NONE.with(Tls.forClient(certificate));
    List<Server> servers = new ArrayList<>();
    for (Product product : bench.products(VALKEY)) {
      Server.Launch launch =
          (dir, port) ->
              product == HOLDFAST
                  ? words(product.server(AMPLE, dir, port), files, "--tls-ca-file", certificate)
                  : words(
                      product.server(AMPLE, dir, 0),
                      files,
                      "--tls-port",
                      port,
                      "--tls-auth-clients",
                      "no");
      servers.add(bench.rig().start(product.title(), Cores.SERVER, trust, launch));
      servers.getLast().awaitServing();
    }
    Race race = getAndSet(bench, servers);
    int keys = bench.scaled(10_000);
    race.given(server -> server.fill(SET, 16 << 10, 0, keys));
    for (String command : List.of(GET, SET)) {
      Requests large = Requests.of(Requests.below(keys), 16 << 10, command);
      race.row("%.3s, 16 KB, pipeline 1".formatted(command), Traffic.of(large, 1));
    }
  }

  /** One master that has every slot, and no replica. */
  static void cluster(Bench bench) throws IOException, InterruptedException {
    Rig rig = bench.rig();
    List<String> join = words("--sentinels", rig.startSentinel(), "--shard", "main");
    List<Server> servers = new ArrayList<>();
    servers.add(
        rig.start(
            HOLDFAST.title(),
            Cores.SERVER,
            (dir, port) ->
                words(HOLDFAST.server(AMPLE, dir, Ports.free()), join, "--cluster-port", port)));
    if (bench.wantsPeers()) {
      List<String> flags = words("--cluster-enabled", "yes", "--cluster-port", Ports.free());
      Server.Launch launch = (dir, port) -> words(VALKEY.server(AMPLE, dir, port), flags);
      servers.add(rig.start(VALKEY.title(), Cores.SERVER, launch));
      servers.getLast().connection().call("CLUSTER", "ADDSLOTSRANGE", 0, Slots.COUNT - 1);
    }
    for (Server server : servers) {
      server.awaitServing();
    }
    getAndSet(bench, servers);
  }

  static void memcached(Bench bench) throws IOException, InterruptedException {
    List<Server> servers = new ArrayList<>();
    Server.Launch ours =
        (dir, port) -> words(HOLDFAST.server(AMPLE, dir, Ports.free()), "--memcached-port", port);
    servers.add(bench.rig().start(HOLDFAST.title(), Cores.SERVER, ours));
    if (bench.wantsPeers()) {
      // Without -R it leaves a connection after 20 requests, which a pipeline would pay for.
      List<String> flags = words("-u", "nobody", "-t", 1, "-m", 4096, "-R", 1000);
      Server.Launch theirs = (_, port) -> words("memcached", "-l", HOST, "-p", port, flags);
      servers.add(bench.rig().start("memcached", Cores.SERVER, theirs));
    }
    int keys = bench.scaled(KEYS);
    String data = " " + VALUE_BYTES + "\r\n" + "v".repeat(VALUE_BYTES) + "\r\n";
    String set = "set key:{n} 0 0" + data;
    String hit = "VALUE key:{n} 0" + data;
    Race race = new Race(bench, servers);
    race.given(server -> server.fill(Requests.verbatim(Requests.from(0), set, "STORED\r\n"), keys));
    for (int pipeline : List.of(1, 16, 64)) {
      Requests gets = Requests.verbatim(Requests.below(keys), "get key:{n}\r\n", hit + "END\r\n");
      race.row("get, pipeline " + pipeline, Traffic.of(gets, pipeline));
      Requests sets = Requests.verbatim(Requests.below(keys), set, "STORED\r\n");
      race.row("set, pipeline " + pipeline, Traffic.of(sets, pipeline));
    }
    String many = "get" + " key:{n}".repeat(32) + "\r\n";
    Requests gets = Requests.verbatim(Requests.below(keys), many, hit.repeat(32) + "END\r\n");
    race.row("get of 32 keys, pipeline 1", Traffic.of(gets, 1));
  }

  /** Both proxies stand before the same master, which shares the load's core. */
  static void proxy(Bench bench) throws IOException, InterruptedException {
    Rig rig = bench.rig();
    List<String> join = words("--sentinels", rig.startSentinel());
    Server master =
        rig.start(
            "the master",
            Cores.LOAD,
            (dir, port) -> words(HOLDFAST.server(AMPLE, dir, port), join, "--shard", "main"));
    master.awaitServing();
    List<Server> proxies = new ArrayList<>();
    Server.Launch ours =
        (_, port) -> words(Product.holdfast("proxy"), join, "--port", port, "--threads", 1);
    proxies.add(rig.start(HOLDFAST.title(), Cores.SERVER, ours));
    proxies.getFirst().awaitServing();
    if (bench.wantsPeers()) {
      proxies.add(
          rig.start(
              "twemproxy", Cores.SERVER, (dir, port) -> twemproxy(master.address(), dir, port)));
    }
    int keys = bench.scaled(100_000);
    Race race = new Race(bench, proxies);
    race.givenKeys(keys);
    race.getAndSet(keys, 1, 16, 64);
  }

  private static Race getAndSet(Bench bench, List<Server> servers)
      throws IOException, InterruptedException {
    int keys = bench.scaled(KEYS);
    Race race = new Race(bench, servers);
    race.givenKeys(keys);
    race.getAndSet(keys, 1, 16, 64);
    return race;
  }

  private static List<String> twemproxy(Address master, Path dir, int port) throws IOException {
    String pool =
        """
        pool:
          listen: %s:%d
          redis: true
          servers:
            - %s:1
        """
            .formatted(HOST, port, master);
    Path config = Files.writeString(dir.resolve("nutcracker.yml"), pool);
    return words(
        "nutcracker", "-c", config, "-o", dir.resolve("log"), "-a", HOST, "-s", Ports.free());
  }
}
