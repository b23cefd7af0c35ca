package io.holdfast.client;

import static io.holdfast.client.TopologySource.addressIn;
import static io.holdfast.client.TopologySource.field;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Follows one master of Valkey's or Redis's sentinels. They keep no history of events, so a switch
 * is reported when the master is seen to have changed, whether or not its message arrived.
 */
final class SentinelSource implements TopologySource {
  private static final String SWITCH = "+switch-master";

  private final String name;
  private final Consumer<Topology> sink;
  private final Events events;
  private @Nullable Address master;
  private long epoch;
  private List<Address> sentinels = List.of();

  SentinelSource(String name, Consumer<Topology> sink, Events events) {
    this.name = name;
    this.sink = sink;
    this.events = events;
  }

  /** Returns the master that the user named, or else the only one that the sentinel watches. */
  static String chooseMaster(Server server, @Nullable String wanted) throws IOException {
    List<String> names =
        server.ask("SENTINEL", "MASTERS").asList().stream()
            .map(entry -> field(entry.asMap(), "name").asText())
            .toList();
    if (wanted == null ? names.size() != 1 : !names.contains(wanted)) {
      throw new Discovery.WrongSettings(
          server.address() + " watches " + names + "; name one of them with ?master=NAME");
    }
    return wanted == null ? names.get(0) : wanted;
  }

  @Override
  public boolean attach(Server server) throws IOException {
    for (String channel : List.of(SWITCH, "+sdown", "-sdown", "+slave")) {
      server.ask("SUBSCRIBE", channel);
    }
    return true;
  }

  @Override
  public void refresh(Server server) throws IOException {
    // The epoch first: during a failover it rises as this reply's address becomes the new one.
    long offeredEpoch =
        field(server.ask("SENTINEL", "MASTER", name).asMap(), "config-epoch").asLong();
    List<Resp> where = server.ask("SENTINEL", "GET-MASTER-ADDR-BY-NAME", name).asList();
    if (offeredEpoch < epoch) {
      return;
    }
    Address offered = new Address(where.get(0).asText(), (int) where.get(1).asLong());
    List<Address> replicas =
        server.ask("SENTINEL", "REPLICAS", name).asList().stream()
            .map(Resp::asMap)
            .filter(SentinelSource::isHealthy)
            .map(fields -> addressIn(fields))
            .filter(replica -> !replica.equals(offered))
            .sorted(Comparator.comparing(Address::toString))
            .toList();
    sentinels = server.fellowSentinels(name);
    sink.accept(Topology.single(offered, replicas));
    if (master != null && !master.equals(offered)) {
      events.publishOrWarn(new Event.MasterSwitched(name, master, offered));
    }
    master = offered;
    epoch = offeredEpoch;
  }

  private static boolean isHealthy(Map<String, Resp> replica) {
    return field(replica, "flags").asText().equals("slave")
        && field(replica, "master-link-status").asText().equals("ok");
  }

  @Override
  public void pushed(Server server, Signals.Message message) throws IOException {
    refresh(server);
    Event event = Events.parse(message.channel(), message.text());
    if ((event instanceof Event.NodeDown down && down.shard().equals(name))
        || (event instanceof Event.NodeUp up && up.shard().equals(name))) {
      events.publishOrWarn(event);
    }
  }

  @Override
  public List<Address> peers() {
    return sentinels;
  }
}
