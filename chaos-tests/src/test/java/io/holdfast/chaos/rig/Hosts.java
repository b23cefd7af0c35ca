package io.holdfast.chaos.rig;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Ports;
import java.io.IOException;
import java.net.Socket;
import java.nio.file.Path;
import java.util.List;

/** Where servers run: all on loopback, or in {@link Sites} between which the network can fail. */
public interface Hosts extends AutoCloseable {
  Hosts LOOPBACK =
      new Hosts() {
        @Override
        public Address newAddress(int index) {
          return new Address("127.0.0.1", Ports.free());
        }

        @Override
        public List<String> enter(Address server) {
          return List.of();
        }

        @Override
        public Socket outsideSocket() {
          return new Socket();
        }

        @Override
        public void heal() {}

        @Override
        public void close() {}
      };

  /** An unused address for the server with this index among its kind. */
  Address newAddress(int index);

  /** Prepares the directory of a server that is about to start for the first time. */
  default void provide(Address server, Path dir) {}

  /** The words to put before a command so that it runs on this server's host. */
  List<String> enter(Address server);

  /** An unconnected socket of a client that is on the majority's side of any partition. */
  Socket outsideSocket() throws IOException;

  /** Ends every fault of the hosts and their network. */
  void heal();

  @Override
  void close();
}
