package io.holdfast.chaos.sim;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Message;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/** Carries control messages, which it may lose, delay, repeat and reorder. */
final class Network {
  private record Path(Host from, Host to) {}

  private final Timeline time;
  private final Map<Address, Host> hosts = new LinkedHashMap<>();
  private final Set<Path> cut = new HashSet<>();

  private Consumer<Message> wiretap = _ -> {};
  private double oneWayMillis = 0.2;
  private double jitterMillis = 0.3;
  private double unreliability;

  Network(Timeline time) {
    this.time = time;
  }

  void attach(Host host) {
    hosts.put(host.address, host);
  }

  List<Host> hosts() {
    return List.copyOf(hosts.values());
  }

  Host host(Address address) {
    return hosts.get(address);
  }

  void roundTrip(double millis) {
    oneWayMillis = millis / 2;
  }

  void jitter(double millis) {
    jitterMillis = millis;
  }

  /** The chance, for each message, of being lost; and of being repeated seconds later. */
  void unreliability(double chance) {
    unreliability = chance;
  }

  void cutOneWay(Host from, Host to) {
    cut.add(new Path(from, to));
  }

  void cut(List<? extends Host> side, List<? extends Host> otherSide) {
    time.note("network", "cuts " + side + " from " + otherSide);
    for (Host a : side) {
      for (Host b : otherSide) {
        cutOneWay(a, b);
        cutOneWay(b, a);
      }
    }
  }

  void isolate(Host... side) {
    List<Host> rest = new ArrayList<>(hosts.values());
    rest.removeAll(List.of(side));
    cut(List.of(side), rest);
  }

  void heal() {
    time.note("network", "heals");
    cut.clear();

    unreliability = 0;
  }

  boolean open(Host from, Host to) {
    return cut.isEmpty() || !cut.contains(new Path(from, to));
  }

  boolean connected(Host a, Host b) {
    return open(a, b) && open(b, a);
  }

  long delay(Host from, Host to) {
    double millis = oneWayMillis + from.remoteMillis + to.remoteMillis;
    return time.between(millis, millis * 1.05 + jitterMillis);
  }

  void wiretap(Consumer<Message> listener) {
    wiretap = listener;
  }

  void send(Host from, Address address, Message message) {
    wiretap.accept(message);
    Host to = hosts.get(address);
    if (!open(from, to) || time.chance(unreliability)) {
      return;
    }
    if (!to.alive()) {
      if (open(to, from)) {
        Lane sender = from.control;
        time.after(2 * delay(from, to), () -> sender.run(() -> from.refused(address)));
      }
      return;
    }
    deliver(to, message, delay(from, to));
    if (time.chance(unreliability)) {
      deliver(to, message, time.between(0, 3000));
    }
  }

  private void deliver(Host to, Message message, long delay) {
    time.after(delay, () -> to.control.runPromptly(() -> to.receive(message)));
  }
}
