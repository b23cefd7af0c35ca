package io.holdfast.node;

import io.holdfast.node.command.Clock;
import io.holdfast.node.command.Engine;
import io.holdfast.node.resp.RespProtocol;
import io.holdfast.node.server.Listener;
import io.holdfast.node.server.Workers;
import io.holdfast.node.store.Store;
import io.holdfast.protocol.Binding;
import io.holdfast.protocol.DataDirectory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.concurrent.CompletableFuture;

/** One cache server, put together and running. */
public final class Node implements AutoCloseable {
  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private final DataDirectory directory;
  private final Engine engine;
  private final Workers workers;
  private final Listener listener;
  private int port;

  private Node(NodeConfig config) throws IOException {
    directory = DataDirectory.lock(config.dir());
    Store store = new Store(config.maxMemory(), config.threads(), config.policy());
    engine = new Engine(store, new Clock(System::currentTimeMillis), null);
    Commands.install(engine, config);
    workers = new Workers(engine, config.threads(), (_, e) -> stopped.completeExceptionally(e));
    listener = new Listener(workers);
  }

  /**
   * Returns once the node listens.
   *
   * @throws IOException or IllegalArgumentException with one line for the operator
   */
  public static Node start(NodeConfig config) throws IOException {
    Binding binding =
        Binding.of(config.bind(), config.announce(), config.credentials(), config.inCluster());
    Node node = new Node(config);
    try {
      node.port =
          node.listener.listen(
              new InetSocketAddress(binding.bind(), config.port()),
              new Listener.Service(
                  () -> new RespProtocol(node.engine.table()),
                  !config.credentials().hasPassword(),
                  RespProtocol.TOO_MANY_CLIENTS,
                  null));
    } catch (IOException e) {
      node.close();
      throw e;
    }
    return node;
  }

  public int port() {
    return port;
  }

  public Engine engine() {
    return engine;
  }

  /** Completes when the node has stopped; exceptionally if it cannot go on, and must exit. */
  public CompletableFuture<Void> stopped() {
    return stopped;
  }

  @Override
  public void close() throws IOException {
    listener.close();
    workers.close();
    engine.store().close();
    directory.close();
    stopped.complete(null);
  }
}
