package io.holdfast.client;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.Map;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

class SharedStateTest extends Fixture {
  private final FakeNode node = open(new FakeNode(new FakeNode.Data()));
  private final HoldfastClient<String> client = connect(node);

  @Test
  void aCommandThatChangesItsConnectionIsRefusedWithAdvice() {
    Map.of(
            "select 9", "URI",
            "HELLO 2", "URI",
            "WATCH k", "transaction(",
            "SUBSCRIBE news", "subscribe(",
            "READONLY x", "withReplicaReads",
            "Client reply OFF", "ServerConnection")
        .forEach(
            (line, advice) -> {
              String[] words = line.split(" ", 2);
              Object[] args = words[1].split(" ", -1);
              for (ThrowingCallable way :
                  List.<ThrowingCallable>of(
                      () -> client.call(words[0], args),
                      () -> client.async().call(words[0], args).join(),
                      () -> client.pipeline().call(words[0], args).cancel(false),
                      () -> client.transaction().call(words[0], args).cancel(false))) {
                assertThatIllegalArgumentException().isThrownBy(way).withMessageContaining(advice);
              }
            });
    assertThat(node.count("HF.ONCE")).isZero();
  }

  @Test
  void oneThatOnlyAsksIsSent() {
    node.on("CLIENT", (session, words) -> new Resp.Int(7));
    assertThat(client.call("CLIENT", "ID").asLong()).isEqualTo(7);
    assertThat(client.call("HELLO").asMap()).containsKey("mode");
  }
}
