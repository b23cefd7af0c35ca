package io.holdfast.chaos.rig;

import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static java.util.stream.Collectors.joining;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Ports;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Three network namespaces on a bridge, with faults between them. Needs root.
 *
 * <pre>
 *   tests (.1, outside .2) --+
 *   site .11 ----------------+-- bridge, in a namespace of its own
 *   site .12 ----------------+
 *   site .13 -- wirefilter --+   (while it is slow)
 * </pre>
 *
 * <p>The tests' own address reaches a site through any partition, as a client in that site would.
 * Packets are dropped, never rejected, so a sender sees only silence. A site has no route but the
 * bridge. Each namespace is held by a process that ends with this JVM, so none is ever left behind.
 */
public final class Sites implements Hosts {
  public static final int COUNT = 3;

  /** Each way on each site's link, so that two slow sites are 80 ms apart, there and back. */
  private static final int DELAY_MILLIS = 20;

  private static final int FIRST_SITE = 11;

  private final Path home;
  private final List<Process> helpers = new ArrayList<>();
  private final List<Long> namespaces = new ArrayList<>();
  private final Set<Integer> filtered = new HashSet<>();
  private final int subnet = freeSubnet();
  private final long hub;
  private boolean delayLinesLaid;
  private boolean slow;

  public Sites(Path home) throws IOException {
    this.home = home;
    hub = newNamespace();
    Shell.run(
        """
        ip link add holdfast%1$d type veth peer name tests netns %2$d
        ip address add %3$s/24 dev holdfast%1$d
        ip address add %4$s/24 dev holdfast%1$d
        ip link set holdfast%1$d up
        """
            .formatted(subnet, hub, tests(), outside()));
    ip(hub, "link add lan up type bridge", "link set tests master lan up");
    for (int site = 0; site < COUNT; site++) {
      addSite(site);
    }
  }

  @Override
  public Address newAddress(int index) {
    return new Address(host(index % COUNT), Ports.free());
  }

  /** A server's group id is its port, so that a rule can tell its packets from its neighbour's. */
  @Override
  public List<String> enter(Address server) {
    List<String> words = new ArrayList<>(enter(namespaces.get(siteOf(server))));
    words.add("--setgid=" + server.port());
    return words;
  }

  @Override
  public Socket outsideSocket() throws IOException {
    var socket = new Socket();
    socket.bind(new InetSocketAddress(outside(), 0));
    return socket;
  }

  /** Cuts this server's site off, both ways, with the clients that are in it. */
  public void isolate(Address server) {
    deafen(server);
    mute(server);
  }

  /** The site is gone: not even its own clients hear from it. */
  public void lose(Address server) {
    drop(siteOf(server), "iifname eth0");
    mute(server);
  }

  /** Nothing from elsewhere reaches the site, but what it sends arrives. */
  public void deafen(Address server) {
    drop(siteOf(server), "iifname eth0 ip saddr != " + tests());
  }

  /** Nothing from the site reaches the others, but what they send arrives. */
  public void mute(Address server) {
    IntStream.range(0, COUNT)
        .filter(site -> site != siteOf(server))
        .forEach(site -> drop(site, "ip saddr " + server.host()));
  }

  /** Other sites cannot dial this server, as if by a firewall. It can still dial them. */
  public void wallIn(Address server) {
    drop(
        siteOf(server),
        "iifname eth0 ip saddr != %s tcp dport %d".formatted(tests(), server.port()));
  }

  /** One process cannot dial another, even in its own site. */
  public void forbid(Address from, Address to) {
    filtered.add(siteOf(from));
    nft(
        siteOf(from),
        "add rule ip faults output meta skgid %d tcp dport %d drop"
            .formatted(from.port(), to.port()));
  }

  /** Cuts the link between two sites. Both still reach the third. */
  public void separate(Address one, Address other) {
    drop(siteOf(one), "ip saddr " + other.host());
    drop(siteOf(other), "ip saddr " + one.host());
  }

  /** Puts 80 ms of round trip between any two sites. */
  public void slowDown() throws IOException {
    for (int site = 0; site < COUNT && !delayLinesLaid; site++) {
      layDelayLine(site);
    }
    delayLinesLaid = true;
    slow = true;
    plugSitesInto("slow%1$d");
  }

  @Override
  public void heal() {
    filtered.forEach(site -> nft(site, "flush table ip faults"));
    filtered.clear();
    if (slow) {
      slow = false;
      plugSitesInto("lan");
    }
  }

  /** Stop every client first: after this, the sites' addresses are nobody's. */
  @Override
  public void close() {
    helpers.forEach(Process::destroyForcibly);
  }

  private void addSite(int site) throws IOException {
    long namespace = newNamespace();
    namespaces.add(namespace);
    ip(
        hub,
        "link add site%d master lan up type veth peer name eth0 netns %d"
            .formatted(site, namespace));
    ip(
        namespace,
        "address add " + host(site) + "/24 dev eth0",
        "link set eth0 up",
        "link set lo up");
    nft(site, "add table ip faults");
    for (String hook : List.of("input", "output")) {
      nft(site, "add chain ip faults %1$s { type filter hook %1$s priority 0; }".formatted(hook));
    }
  }

  /** In user space, since not every kernel has netem. */
  private void layDelayLine(int site) throws IOException {
    Path socket = Files.createTempDirectory("vde").resolve("switch");
    ip(
        hub,
        Stream.of(
                "tuntap add near%d mode tap",
                "tuntap add far%d mode tap",
                "link add slow%d up type bridge",
                "link set near%1$d master slow%1$d up",
                "link set far%d master lan up")
            .map(line -> line.formatted(site))
            .toArray(String[]::new));
    startInHub("vde_switch", "--hub", "--tap", "near" + site, "--sock", socket.toString());
    patiently().until(() -> Files.exists(socket.resolve("ctl")));
    startInHub("wirefilter", "-v", socket + ":tap://far" + site, "-d", DELAY_MILLIS + "");
    patiently().until(() -> ip(hub, "link show far" + site).contains("LOWER_UP"));
  }

  private void plugSitesInto(String bridge) {
    ip(
        hub,
        IntStream.range(0, COUNT)
            .mapToObj(("link set site%1$d master " + bridge)::formatted)
            .toArray(String[]::new));
  }

  private void drop(int site, String match) {
    filtered.add(site);
    nft(site, "add rule ip faults input " + match + " drop");
  }

  private void nft(int site, String commands) {
    Shell.run(String.join(" ", enter(namespaces.get(site))) + " nft '" + commands + "'");
  }

  private static String ip(long namespace, String... commands) {
    String ip = String.join(" ", enter(namespace)) + " ip ";
    return Shell.run(Stream.of(commands).map(ip::concat).collect(joining("\n")));
  }

  private static List<String> enter(long namespace) {
    return List.of("nsenter", "--target", Long.toString(namespace), "--net");
  }

  /** Returns the id of a process that is in it, once it is: until then, that id means our own. */
  private long newNamespace() throws IOException {
    Process holder = new ProcessBuilder("unshare", "--net", "sh", "-c", "echo; exec cat").start();
    helpers.add(holder);
    if (holder.getInputStream().read() < 0) {
      throw new IOException("cannot make a network namespace: these tests need root");
    }
    return holder.pid();
  }

  private void startInHub(String... command) throws IOException {
    helpers.add(
        new ProcessBuilder(Stream.concat(enter(hub).stream(), Stream.of(command)).toList())
            .redirectErrorStream(true)
            .redirectOutput(ProcessBuilder.Redirect.appendTo(home.resolve("vde.log").toFile()))
            .start());
  }

  /** From the range that RFC 2544 sets aside for test networks. */
  private static int freeSubnet() {
    String routes = Shell.run("ip -4 route show table all");
    return ThreadLocalRandom.current()
        .ints(256, 0, 256)
        .filter(subnet -> !routes.contains("198.18." + subnet + "."))
        .findFirst()
        .orElseThrow();
  }

  private int siteOf(Address server) {
    return IntStream.range(0, COUNT)
        .filter(site -> host(site).equals(server.host()))
        .findFirst()
        .orElseThrow();
  }

  private String host(int site) {
    return address(FIRST_SITE + site);
  }

  private String tests() {
    return address(1);
  }

  private String outside() {
    return address(2);
  }

  private String address(int last) {
    return "198.18." + subnet + "." + last;
  }
}
