package io.holdfast.node.client;

import io.holdfast.client.Event;
import io.holdfast.client.HoldfastClient;
import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestShard;
import io.holdfast.protocol.Credentials;
import io.holdfast.sentinel.commands.OperatorProof;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicBoolean;

/** Java clients of a {@link TestShard}. */
final class Clients {
  private Clients() {}

  static HoldfastClient<String> connect(TestShard cluster) {
    return connect(cluster.sentinelAddress().toString());
  }

  /** Its timeout is long enough for a busy machine. */
  static HoldfastClient<String> connect(String uri) {
    return HoldfastClient.builder(uri).timeout(Duration.ofSeconds(30)).connect();
  }

  /** Hands the first shard to a replica, and returns once the client has been told. */
  static void failOver(TestShard cluster, HoldfastClient<String> client) {
    var switched = new AtomicBoolean();
    try (var _ = client.onEvent(Event.MasterSwitched.class, _ -> switched.set(true))) {
      ServerConnection operator = cluster.connectToSentinel();
      OperatorProof.present(operator, Credentials.NONE);
      operator.call("SENTINEL", "FAILOVER", "main");
      TestShard.until(switched::get);
    }
  }
}
