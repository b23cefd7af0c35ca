package io.holdfast.client;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;

/** One kind of deployment's way of saying where the keys are. It lives on the discovery thread. */
interface TopologySource {
  /**
   * Starts to follow a server, before the first {@link #refresh} from it.
   *
   * @return false if it is good for one refresh only, and another should be sought
   */
  boolean attach(Server server) throws IOException;

  /** Reads the topology, and any events that were missed. */
  void refresh(Server server) throws IOException;

  /** Takes a message on a channel that {@link #attach} subscribed to. */
  default void pushed(Server server, Signals.Message message) throws IOException {}

  /** Returns the servers, besides those configured, that it has learnt can be asked. */
  List<Address> peers();

  /**
   * A server being asked, in blocking style.
   *
   * @param configured whether the user named it, so that its word on which cluster this is holds
   */
  record Server(Address address, Connection connection, boolean configured) {
    private static final long PATIENCE_SECONDS = 2;

    /** Returns the reply, which may be an error. */
    Resp tryAsk(String name, Object... args) throws IOException {
      try {
        return connection
            .ask(Command.read(name).words(List.of(args)))
            .get(PATIENCE_SECONDS, TimeUnit.SECONDS);
      } catch (ExecutionException | TimeoutException e) {
        throw new IOException(address + " did not answer " + name, e);
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
        throw new IOException("the client is closed", e);
      }
    }

    Resp ask(String name, Object... args) throws IOException {
      Resp reply = tryAsk(name, args);
      if (reply instanceof Resp.Err error) {
        throw new ServerException(error);
      }
      return reply;
    }

    /** Returns the other sentinels that this one knows to watch a master. */
    List<Address> fellowSentinels(String master) throws IOException {
      Resp reply = tryAsk("SENTINEL", "SENTINELS", master);
      return reply instanceof Resp.Err
          ? List.of()
          : reply.asList().stream().map(entry -> addressIn(entry.asMap())).toList();
    }
  }

  /** Reads the address in a sentinel's description of a server. */
  static Address addressIn(Map<String, Resp> fields) {
    return new Address(field(fields, "ip").asText(), (int) field(fields, "port").asLong());
  }

  /** Returns a field, or nil, which throws when it is read as anything. */
  static Resp field(Map<String, Resp> fields, String name) {
    return fields.getOrDefault(name, Resp.Nil.BULK);
  }
}
