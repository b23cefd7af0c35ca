package io.holdfast.client;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Slots;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Function;

/** A topology as a table from slot to endpoints. It never changes, so any thread may read it. */
final class Routes {
  private record Route(Endpoint master, List<Endpoint> replicas) {}

  private final Topology topology;
  private final Route[] bySlot = new Route[Slots.COUNT];

  Routes(Topology topology, Function<Address, Endpoint> endpoints, Endpoint nowhere) {
    this.topology = topology;
    Arrays.fill(bySlot, new Route(nowhere, List.of()));
    for (Topology.Group group : topology.groups()) {
      Route route =
          new Route(
              endpoints.apply(group.master()), group.replicas().stream().map(endpoints).toList());
      group.slots().forEach(range -> Arrays.fill(bySlot, range.first(), range.last() + 1, route));
    }
  }

  Topology topology() {
    return topology;
  }

  Endpoint master(int slot) {
    return bySlot[slot].master();
  }

  Endpoint master(Command command) {
    return route(command).master();
  }

  /** Returns any replica of the command's shard, or the master if there is none. */
  Endpoint replica(Command command) {
    Route route = route(command);
    List<Endpoint> replicas = route.replicas();
    return replicas.isEmpty()
        ? route.master()
        : replicas.get(ThreadLocalRandom.current().nextInt(replicas.size()));
  }

  /** Returns the lowest slot of each master, and of those that lack one. */
  List<Integer> oneSlotPerMaster() {
    Set<Endpoint> seen = new HashSet<>();
    List<Integer> slots = new ArrayList<>();
    for (int slot = 0; slot < Slots.COUNT; slot++) {
      if (seen.add(master(slot))) {
        slots.add(slot);
      }
    }
    return slots;
  }

  boolean isMaster(Address address) {
    return topology.groups().stream().anyMatch(group -> group.master().equals(address));
  }

  boolean hasSameMastersAs(Routes other) {
    for (int slot = 0; slot < Slots.COUNT && !equals(other); slot++) {
      if (!master(slot).equals(other.master(slot))) {
        return false;
      }
    }
    return true;
  }

  private Route route(Command command) {
    return bySlot[topology.kind() == Topology.Kind.SINGLE ? 0 : command.slot()];
  }
}
