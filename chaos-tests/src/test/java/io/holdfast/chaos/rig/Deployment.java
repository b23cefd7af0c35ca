package io.holdfast.chaos.rig;

import io.holdfast.protocol.Address;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** What faults and clients need of a running system: Holdfast, or Valkey with its Sentinel. */
public interface Deployment extends AutoCloseable {
  /** The shard that they work on. */
  String SHARD = "main";

  List<Address> nodes();

  List<Address> sentinels();

  Program server(Address address);

  Path directory(Address address);

  /** The sentinel that leads the others, or any if none does. */
  Address leader() throws InterruptedException;

  /** Asks for a planned change of master. */
  void handOver() throws InterruptedException;

  /** Waits until the system is ready for the next fault. */
  void awaitWhole();

  default Stream<Address> addresses() {
    return Stream.concat(sentinels().stream(), nodes().stream());
  }

  @Override
  void close();
}
