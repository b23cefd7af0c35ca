package io.holdfast.ops.importer;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.admin.Info;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Tls;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.Socket;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArraySet;
import javax.net.SocketFactory;
import org.jspecify.annotations.Nullable;

/** A running Redis or Valkey: one server, a master that Sentinel watches, or a whole cluster. */
final class Source {
  static final Duration TIMEOUT = Duration.ofMinutes(1);

  private static final Duration DISCOVERY_TIMEOUT = Duration.ofSeconds(3);

  /** A server whose data is copied, and the slots of its keys. */
  record Master(Address address, List<SlotRange> slots) {}

  private final SourceUrl url;
  private final String password;
  private final @Nullable SocketFactory tls;
  private final @Nullable String masterName;

  /** Every sentinel or cluster node that has been heard of, any of which knows the masters. */
  private final Set<Address> guides = new CopyOnWriteArraySet<>();

  private volatile boolean alone;

  Source(SourceUrl url, String password, @Nullable SocketFactory tls, @Nullable String masterName) {
    this.url = url;
    this.password = password;
    this.tls = tls;
    this.masterName = masterName;
    guides.add(url.address());
  }

  Address address() {
    return url.address();
  }

  boolean includes(int database) {
    return url.database() == null || url.database() == database;
  }

  /** The masters as they are now, in the order of their slots. */
  List<Master> masters() {
    if (alone) {
      return whole(url.address());
    }
    UncheckedIOException failure = null;
    for (Address guide : List.copyOf(guides)) {
      try (ServerConnection server = open(socket(), guide, DISCOVERY_TIMEOUT)) {
        return ask(server, guide);
      } catch (UncheckedIOException e) {
        failure = e;
        guides.remove(guide); // To the back, so that a silent one delays only this question.
        guides.add(guide);
      }
    }
    throw Objects.requireNonNull(failure);
  }

  private List<Master> ask(ServerConnection server, Address guide) {
    Info info = Info.of(server);
    if (List.of(info.text("redis_mode"), info.text("server_mode")).contains("sentinel")) {
      return whole(askSentinel(server));
    }
    if (info.number("cluster_enabled") == 1) {
      return askClusterNode(server, guide);
    }
    alone = true;
    return whole(guide);
  }

  private Address askSentinel(ServerConnection sentinel) {
    List<String> names =
        sentinel.call("SENTINEL", "MASTERS").asList().stream().map(m -> field(m, "name")).toList();
    if (masterName == null ? names.size() != 1 : !names.contains(masterName)) {
      throw new Failure(
          "the source's sentinels watch " + names + "; choose one with --source-master");
    }
    String name = masterName == null ? names.getFirst() : masterName;
    for (Resp peer : sentinel.call("SENTINEL", "SENTINELS", name).asList()) {
      guides.add(new Address(field(peer, "ip"), Integer.parseInt(field(peer, "port"))));
    }
    List<Resp> master = sentinel.call("SENTINEL", "GET-MASTER-ADDR-BY-NAME", name).asList();
    return new Address(master.get(0).asText(), Integer.parseInt(master.get(1).asText()));
  }

  private List<Master> askClusterNode(ServerConnection node, Address guide) {
    List<Master> ranges = new ArrayList<>();
    for (Resp entry : node.call("CLUSTER", "SLOTS").asList()) {
      List<Resp> parts = entry.asList();
      List<Address> nodes = parts.stream().skip(2).map(n -> endpoint(n.asList(), guide)).toList();
      guides.addAll(nodes);
      var range = new SlotRange((int) parts.get(0).asLong(), (int) parts.get(1).asLong());
      ranges.add(new Master(nodes.getFirst(), List.of(range)));
    }
    ranges.sort((a, b) -> a.slots().getFirst().first() - b.slots().getFirst().first());
    Map<Address, List<SlotRange>> owned = new LinkedHashMap<>();
    ranges.forEach(range -> owned.merge(range.address(), range.slots(), SlotRange::plus));
    if (owned.isEmpty()) {
      throw new Failure("the source is a cluster node that knows of no slots");
    }
    return owned.entrySet().stream().map(e -> new Master(e.getKey(), e.getValue())).toList();
  }

  /** A node that gives no host is on the host that was asked. */
  private static Address endpoint(List<Resp> node, Address asked) {
    String host = node.get(0).isNil() ? "" : node.get(0).asText();
    return new Address(host.isEmpty() ? asked.host() : host, (int) node.get(1).asLong());
  }

  private static List<Master> whole(Address address) {
    return List.of(new Master(address, List.of(SlotRange.ALL)));
  }

  private static String field(Resp fields, String name) {
    List<Resp> words = fields.asList();
    for (int i = 0; i < words.size(); i += 2) {
      if (words.get(i).asText().equals(name)) {
        return words.get(i + 1).asText();
      }
    }
    throw new Failure("the source's sentinel gave no " + name);
  }

  ServerConnection open(Address address) {
    return open(socket(), address, TIMEOUT);
  }

  /** Connects and logs in. A sentinel may want no password though its master does. */
  ServerConnection open(Socket socket, Address address, Duration timeout) {
    var server = ServerConnection.open(socket, address.host(), address.port(), timeout, null);
    Resp login = Resp.Simple.OK;
    if (!password.isEmpty()) {
      String user = url.user();
      login =
          user == null ? server.tryCall("AUTH", password) : server.tryCall("AUTH", user, password);
    }
    if (server.tryCall("PING") instanceof Resp.Err error) {
      server.close();
      if (!List.of("NOAUTH", "NOPERM", "DENIED").contains(error.code())) {
        throw new UncheckedIOException(address + ": " + error.message(), new IOException());
      }
      throw new Failure(
          "%s refused us (%s); its password goes in HOLDFAST_SOURCE_PASSWORD"
              .formatted(address, (login instanceof Resp.Err wrong ? wrong : error).message()));
    }
    return server;
  }

  Socket socket() {
    try {
      return tls == null ? new Socket() : Tls.socket(tls);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** How many keys there are to copy. */
  long keys() {
    return survey().stream()
        .flatMap(info -> info.keysByDatabase().entrySet().stream())
        .filter(database -> includes(database.getKey()))
        .mapToLong(Map.Entry::getValue)
        .sum();
  }

  /** Each master's INFO. */
  List<Info> survey() {
    return masters().stream()
        .map(
            master -> {
              try (ServerConnection server = open(master.address())) {
                return Info.of(server);
              }
            })
        .toList();
  }
}
