package io.holdfast.node;

import io.holdfast.client.ServerConnection;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** A fresh stand-alone node in this JVM for each test. Use it with {@code @RegisterExtension}. */
public final class TestNode implements BeforeEachCallback, AfterEachCallback {
  private final UnaryOperator<NodeConfig.Builder> settings;
  private final List<ServerConnection> connections = new ArrayList<>();
  private Path dir;
  private Node node;

  /** Two threads and several partitions, so that a missing lock shows. */
  public TestNode() {
    this(UnaryOperator.identity());
  }

  public TestNode(UnaryOperator<NodeConfig.Builder> settings) {
    this.settings = settings;
  }

  @Override
  public void beforeEach(ExtensionContext context) throws IOException {
    dir = Files.createTempDirectory("holdfast");
    node = Node.start(settings.apply(NodeConfig.in(dir).threads(2)).build());
  }

  public Node node() {
    return node;
  }

  public int port() {
    return node.port();
  }

  /** Opens a connection that is closed after the test. */
  public ServerConnection connect() {
    connections.add(ServerConnection.open("127.0.0.1", port()));
    return connections.getLast();
  }

  @Override
  public void afterEach(ExtensionContext context) throws IOException {
    connections.forEach(ServerConnection::close);
    connections.clear();
    node.close();
    try (var files = Files.walk(dir)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
