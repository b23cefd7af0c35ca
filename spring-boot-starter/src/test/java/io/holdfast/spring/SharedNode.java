package io.holdfast.spring;

import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** A stand-alone node in this JVM, for all the tests of a class. */
abstract class SharedNode {
  private static Node node;

  @BeforeAll
  static void startNode(@TempDir Path dir) throws IOException {
    node = Node.start(NodeConfig.in(dir).threads(1).build());
  }

  @AfterAll
  static void stopNode() throws IOException {
    node.close();
  }

  static String uri() {
    return "holdfast://127.0.0.1:" + node.port();
  }
}
