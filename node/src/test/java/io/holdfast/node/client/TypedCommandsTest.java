package io.holdfast.node.client;

import io.holdfast.client.HoldfastClient;
import io.holdfast.node.TestNode;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Every typed method, against Holdfast. */
class TypedCommandsTest implements AllChecks {
  @RegisterExtension final TestNode node = new TestNode();
  private HoldfastClient<String> client;

  @BeforeEach
  void start() {
    client = Clients.connect("127.0.0.1:" + node.port());
  }

  @AfterEach
  void stop() {
    client.close();
  }

  @Override
  public HoldfastClient<String> client() {
    return client;
  }
}
