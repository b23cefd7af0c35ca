package io.holdfast.node.client;

import io.holdfast.client.HoldfastClient;
import io.holdfast.node.differential.Peer;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;

/** Every typed method, against Valkey. */
@Tag("peer")
class TypedCommandsOnValkeyTest implements AllChecks {
  private Peer valkey;
  private HoldfastClient<String> client;

  @BeforeEach
  void start(@TempDir Path dir) throws IOException {
    valkey = new Peer("valkey", "valkey-server", dir);
    valkey.connect().close();
    client = Clients.connect("127.0.0.1:" + valkey.port());
  }

  @AfterEach
  void stop() {
    client.close();
    valkey.close();
  }

  @Override
  public HoldfastClient<String> client() {
    return client;
  }
}
