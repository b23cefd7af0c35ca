package io.holdfast.client;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * Reads a Valkey or Redis Cluster's slots. Nothing is pushed: redirects show when to read again.
 */
final class ClusterSource implements TopologySource {
  private final Consumer<Topology> sink;
  private List<Address> nodes = List.of();

  ClusterSource(Consumer<Topology> sink) {
    this.sink = sink;
  }

  @Override
  public boolean attach(Server server) {
    return true;
  }

  @Override
  public void refresh(Server server) throws IOException {
    Map<Address, Topology.Group> groups = new LinkedHashMap<>();
    for (Resp range : server.ask("CLUSTER", "SLOTS").asList()) {
      List<Resp> items = range.asList();
      List<Address> replicas =
          items.stream()
              .skip(3)
              .map(node -> address(node, server))
              .sorted(Comparator.comparing(Address::toString))
              .toList();
      groups
          .computeIfAbsent(
              address(items.get(2), server),
              master -> new Topology.Group(master, replicas, new ArrayList<>()))
          .slots()
          .add(new SlotRange((int) items.get(0).asLong(), (int) items.get(1).asLong()));
    }
    if (groups.isEmpty()) {
      throw new IOException(server.address() + " knows of no slots");
    }
    nodes =
        groups.values().stream()
            .flatMap(group -> Stream.concat(Stream.of(group.master()), group.replicas().stream()))
            .toList();
    sink.accept(new Topology(Topology.Kind.CLUSTER, List.copyOf(groups.values())));
  }

  /** A node without a host is on the same one as the node that was asked. */
  private static Address address(Resp node, Server server) {
    Resp host = node.asList().get(0);
    return new Address(
        host.isNil() || host.asText().isEmpty() ? server.address().host() : host.asText(),
        (int) node.asList().get(1).asLong());
  }

  @Override
  public List<Address> peers() {
    return nodes;
  }
}
