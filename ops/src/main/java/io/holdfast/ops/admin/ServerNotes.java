package io.holdfast.ops.admin;

import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Sightings;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.sentinel.control.Status;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Stream;

/**
 * The findings that come from the servers' own {@code INFO}, of which the sentinels know nothing.
 */
final class ServerNotes {
  private static final int MOST_NAMED = 10;

  private final Map<Address, Info> servers;
  private final List<Health.Finding> notes = new ArrayList<>();

  private ServerNotes(Map<Address, Info> servers) {
    this.servers = servers;
  }

  static List<Health.Finding> of(Status status, Map<Address, Info> servers) {
    ServerNotes found = new ServerNotes(servers);
    found.checkRotation("password", Sightings.Kind.OLD_PASSWORD, "HOLDFAST_OLD_PASSWORD");
    found.checkRotation("secret", Sightings.Kind.OLD_SECRET, "HOLDFAST_OLD_CLUSTER_SECRET");
    status.shards().forEach(view -> found.checkMemory(view.shard(), status.map()));
    found.checkCleartext();
    return found.notes;
  }

  private void checkRotation(String what, Sightings.Kind kind, String variable) {
    List<String> accepting =
        servers.entrySet().stream()
            .filter(server -> server.getValue().text(Credentials.ACCEPTS_OLD).contains(what))
            .map(server -> server.getKey().toString())
            .toList();
    List<String> hosts = hosts(kind);
    if (!hosts.isEmpty()) {
      add(
          "The old " + what + " is still used from " + some(hosts) + ".",
          "Give the new one to what runs there. A host stays listed for two minutes after its last use.");
    } else if (!accepting.isEmpty()) {
      add(
          "The old "
              + what
              + " is still accepted by "
              + some(accepting)
              + ", where nobody uses it.",
          "Once every server has the new one, restart each without " + variable + " or its file.");
    }
  }

  /** A standby may be of any size, since it never sets the shard's limit. */
  private void checkMemory(Shard shard, ClusterMap map) {
    Map<String, Long> limits = new TreeMap<>();
    for (NodeInfo node : shard.nodes()) {
      Info info = servers.get(node.address());
      if (info != null && !node.standby()) {
        limits.put(node.address().toString(), info.number("maxmemory"));
      }
    }
    List<String> sizes =
        limits.entrySet().stream()
            .map(e -> e.getKey() + " has " + Text.bytes(e.getValue()))
            .toList();
    long shared =
        Long.parseLong(map.settings().getOrDefault(ClusterSetting.MAXMEMORY.toString(), "0"));
    if (Set.copyOf(limits.values()).size() > 1) {
      add(
          "The nodes of shard " + shard.name() + " have unequal maxmemory: " + some(sizes) + ".",
          "The shard holds no more than fits in the smallest. To make them equal: holdfast set maxmemory SIZE");
    } else if (shared > 0 && !limits.isEmpty() && !limits.containsValue(shared)) {
      add(
          "Shard "
              + shard.name()
              + " does not have the cluster's maxmemory of "
              + Text.bytes(shared)
              + ": "
              + some(sizes)
              + ".",
          "If CONFIG SET did not change it, the nodes' logs say why. Restart them with that --maxmemory.");
    }
  }

  private void checkCleartext() {
    List<String> hosts = hosts(Sightings.Kind.CLEARTEXT);
    if (!hosts.isEmpty()) {
      add(
          "Clients connect without TLS from " + some(hosts) + ".",
          "Their passwords and data can be read on the network. To encrypt them, set tls-cert-file, tls-key-file and tls-ca-file.");
    }
  }

  private List<String> hosts(Sightings.Kind kind) {
    return servers.values().stream()
        .map(info -> info.text(kind.field()))
        .flatMap(list -> list.isEmpty() ? Stream.empty() : Arrays.stream(list.split(",", -1)))
        .distinct()
        .toList();
  }

  private static String some(List<String> names) {
    String first = String.join(", ", names.stream().sorted().limit(MOST_NAMED).toList());
    return names.size() > MOST_NAMED
        ? first + " and " + (names.size() - MOST_NAMED) + " more"
        : first;
  }

  private void add(String problem, String advice) {
    notes.add(new Health.Finding(Health.Level.NOTE, problem, advice));
  }
}
