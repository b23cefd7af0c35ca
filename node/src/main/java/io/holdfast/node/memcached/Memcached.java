package io.holdfast.node.memcached;

import io.holdfast.node.command.Command;
import io.holdfast.node.command.Family;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.forward.Routing;
import io.holdfast.node.server.Listener;
import io.holdfast.node.server.Protocol;
import io.holdfast.node.server.Workers;
import io.holdfast.protocol.Credentials;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A node's memcached side. Every node has its commands, with or without the port, since it replays
 * them and runs them for others.
 */
public final class Memcached {
  /** For {@link Routing#speak}. */
  public static final io.holdfast.node.forward.Dialect FORWARDED = new Forwarded();

  private static final String TOO_MANY_CLIENTS = "ERROR Too many open connections\r\n";

  private final Operations operations;
  private final boolean open;

  /**
   * Installs the commands.
   *
   * @param open whether clients need no password even if the node has one
   */
  public Memcached(
      Engine engine, Workers workers, Credentials credentials, int port, boolean open) {
    this.open = open || !credentials.hasPassword();
    String demanded = this.open ? "no" : "yes";
    Map<String, Object> settings =
        new TreeMap<>(
            Map.of("tcpport", port, "auth_enabled_sasl", demanded, "auth_enabled_ascii", demanded));
    operations =
        new Operations(new Statistics(engine, workers.all().size(), settings), credentials);
    operations.declareTo(engine.users());
    List<Command> commands = new ArrayList<>(operations.commands());
    commands.add(Items.REPLAY);
    commands.add(Flushing.REPLAY);
    commands.add(Tokens.REPLAY);
    engine.table().add(new Family("string", commands));
    engine.table().add(FillLeaseCommands.FAMILY);
    workers.all().getFirst().add(new Flushing());
  }

  /** What the memcached port speaks. A node that stands alone has no routing. */
  public Listener.Service service(@Nullable Routing routing) {
    Supplier<Protocol> local = () -> new MemcachedProtocol(operations);
    return new Listener.Service(
        routing == null ? local : () -> routing.toMasters(local.get()),
        open,
        TOO_MANY_CLIENTS,
        null);
  }
}
