package io.holdfast.ops.dev;

import io.holdfast.ops.config.Addresses;
import io.holdfast.ops.config.Port;
import io.holdfast.ops.config.Size;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Binding;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.cluster.Durability;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Which processes {@code dev} runs, and on which ports: the usual ones, counting up. */
record Plan(
    int shards,
    int replicas,
    int offset,
    Size maxmemory,
    Durability durability,
    boolean memcached) {
  static final String FIRST_SHARD = "main";
  private static final int SENTINELS = 3;
  private static final int MAX_NODES = 64;
  private static final int MAX_OFFSET = Port.MAX - (28_379 + SENTINELS - 1);

  Plan {
    if (shards < 1 || shards * (replicas + 1L) > MAX_NODES) {
      throw new Failure(
          "--shards and --replicas must come to between 1 and " + MAX_NODES + " nodes");
    }
    if (offset > MAX_OFFSET) {
      throw new Failure("--port-offset can be at most " + MAX_OFFSET);
    }
  }

  Addresses group() {
    return new Addresses(IntStream.range(0, SENTINELS).mapToObj(i -> address(26_379, i)).toList());
  }

  List<ChildSpec> sentinels() {
    return IntStream.range(0, SENTINELS).mapToObj(this::sentinel).toList();
  }

  /** The first is meant to found the first shard. */
  List<ChildSpec> nodes() {
    return IntStream.range(0, shards * (replicas + 1)).mapToObj(this::node).toList();
  }

  /** Names a port that is taken before anything starts, which beats a half-started cluster. */
  void checkPorts() {
    for (ChildSpec spec : Stream.concat(nodes().stream(), sentinels().stream()).toList()) {
      for (int port : spec.ports().values()) {
        if (!Ports.isFree(port)) {
          throw new Failure(
              "port %d is in use; stop what holds it, or move every port with --port-offset %d"
                  .formatted(port, offset + 100));
        }
      }
    }
  }

  private ChildSpec sentinel(int index) {
    Map<String, Integer> ports = new LinkedHashMap<>();
    ports.put("port", port(26_379, index));
    ports.put("raft-port", port(27_379, index));
    ports.put("http-port", port(28_379, index));
    return spec("sentinel", index, ports, List.of());
  }

  private ChildSpec node(int index) {
    Map<String, Integer> ports = new LinkedHashMap<>();
    ports.put("port", port(6379, index));
    ports.put("cluster-port", port(7379, index));
    ports.put("http-port", port(8379, index));
    int shard = index / (replicas + 1);
    String name = shard == 0 ? FIRST_SHARD : "shard-" + (shard + 1);
    List<String> flags =
        new ArrayList<>(
            List.of(
                "--shard=" + name,
                "--maxmemory=" + maxmemory.bytes(),
                "--durability=" + durability));
    if (memcached) {
      ports.put("memcached-port", port(11_211, index));
      flags.add("--memcached-port=" + ports.get("memcached-port"));
    }
    return spec("node", index, ports, flags);
  }

  private ChildSpec spec(String verb, int index, Map<String, Integer> ports, List<String> flags) {
    List<String> arguments = new ArrayList<>(List.of(verb, "--sentinels=" + group()));
    var address = new Address(Binding.DEFAULT_BIND, ports.values().iterator().next());
    arguments.add("--port=" + address.port()); // Most other ports follow from this one.
    arguments.addAll(flags);
    return new ChildSpec(verb + "-" + (index + 1), address, ports, arguments);
  }

  private Address address(int base, int index) {
    return new Address(Binding.DEFAULT_BIND, port(base, index));
  }

  private int port(int base, int index) {
    return base + offset + index;
  }
}
