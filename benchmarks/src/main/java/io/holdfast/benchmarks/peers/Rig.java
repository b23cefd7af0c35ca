package io.holdfast.benchmarks.peers;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/** Starts the servers of one section, and sees that none outlives it. */
public final class Rig {
  /** Room enough that nothing is evicted. */
  public static final String AMPLE = "12gb";

  private final List<Server> servers = new ArrayList<>();

  public Server start(String name, Cores cores, Credentials credentials, Server.Launch launch)
      throws IOException, InterruptedException {
    servers.add(new Server(name, cores, credentials, launch));
    return servers.getLast();
  }

  public Server start(String name, Cores cores, Server.Launch launch)
      throws IOException, InterruptedException {
    return start(name, cores, Credentials.NONE, launch);
  }

  /** Starts a server under test, standing alone, and waits until it serves. */
  public Server start(Product product, String maxMemory) throws IOException, InterruptedException {
    Server server =
        start(product.title(), Cores.SERVER, (dir, port) -> product.server(maxMemory, dir, port));
    server.awaitServing();
    return server;
  }

  /** Starts one of each, standing alone. */
  public List<Server> start(List<Product> products, String maxMemory)
      throws IOException, InterruptedException {
    List<Server> started = new ArrayList<>();
    for (Product product : products) {
      started.add(start(product, maxMemory));
    }
    return started;
  }

  /** Starts a group of one sentinel, and returns its address. */
  public Address startSentinel() throws IOException, InterruptedException {
    Server.Launch launch =
        (dir, port) ->
            Server.words(
                Product.holdfast("sentinel"),
                List.of("--dir", dir, "--port", port),
                List.of("--sentinels", new Address(Server.HOST, port)));
    return start("the sentinel", Cores.LOAD, launch).address();
  }

  /** Stops every server, the latest first. */
  public void stopAll() throws IOException, InterruptedException {
    while (!servers.isEmpty()) {
      try (Server server = servers.removeLast()) {
        if (server.isHoldfast() && System.getenv("HOLDFAST_JAVA_OPTS") != null) {
          server.shutDown();
        }
      }
    }
  }
}
