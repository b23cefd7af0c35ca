package io.holdfast.node.tracking;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.cluster.ClientLease;
import io.holdfast.node.cluster.Recall;
import io.holdfast.node.cluster.ServingState;
import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** What waits for a near cache that speaks the protocol by hand, and acknowledges nothing. */
class RecallTest {
  /** A master's lease is as long as this test wants: it can outlast any pause of the machine. */
  private static final long HOUR = Duration.ofHours(1).toNanos();

  private static final ServingState MASTER =
      new ServingState(ServingState.Mode.MASTER, Long.MAX_VALUE);

  @RegisterExtension final TestNode node = new TestNode();

  private ServerConnection cache;
  private ServerConnection bystander;
  private long id;

  @BeforeEach
  void open() {
    cache = node.connect();
    bystander = node.connect();
    cache.call("HELLO", 3);
    id = cache.call("HF.NEAR", "OPEN").asLong();
  }

  private void holdForAnHour(String key) {
    assertThat(bystander.call("HF.READ", id, "EXISTS", key).asList().getFirst().asLong())
        .isNotZero();
    ClientLease lease = node.node().engine().tracking().nearCache(id).lease();
    assertThat(lease.renew(System.nanoTime() + HOUR, MASTER)).isPositive();
  }

  private ServerConnection sent(Object... words) {
    ServerConnection connection = node.connect();
    connection.send(words);
    return connection;
  }

  /** Checks that none is answered before the acknowledgement, and that all are after it. */
  private void assertWaitUntilAcknowledged(long count, ServerConnection... clients) {
    assertThat(clients[0].poll(Duration.ofMillis(50))).isEmpty();
    assertThat(clients).allSatisfy(client -> assertThat(client.poll(Duration.ZERO)).isEmpty());
    cache.call("HF.NEAR", "ACK", count);
    assertThat(clients)
        .allSatisfy(client -> assertThat(client.read()).isNotInstanceOf(Resp.Err.class));
  }

  private void awaitInvalidation(Object keys) {
    assertThat(cache.poll(Duration.ofSeconds(30))).contains(Resp.push("invalidate", keys));
  }

  @Test
  void whoeverMeetsAWriteWaitsWithItAndNobodyElseDoes() {
    holdForAnHour("held");
    ServerConnection writer = sent("MSET", "beside", 1, "held", 1);
    awaitInvalidation(List.of("held"));
    ServerConnection copier = sent("COPY", "held", "copy");
    while (bystander.call("DBSIZE").asLong() < 3) {
      bystander.call("DEL", "unrelated");
    }
    assertThat(bystander.call("EVAL", "return redis.call('INCR', 'free')", 0).asLong()).isOne();
    assertWaitUntilAcknowledged(
        1,
        writer,
        copier,
        sent("GET", "held"),
        sent("GET", "beside"),
        sent("GET", "copy"),
        sent("WATCH", "held"),
        sent("SETNX", "held", 2));
  }

  @Test
  void aResendWaitsAsItsFirstSendDoes() {
    holdForAnHour("held");
    byte[] token = new byte[24];
    ServerConnection first = sent("HF.ONCE", token, "INCR", "held");
    awaitInvalidation(List.of("held"));
    assertWaitUntilAcknowledged(1, sent("HF.AGAIN", token, "INCR", "held"), first);
  }

  @Test
  void aFlushWaitsAndSoDoesWhatComesAfterIt() {
    holdForAnHour("held");
    bystander.call("SELECT", 1);
    bystander.call("FLUSHDB");
    ServerConnection flusher = sent("FLUSHALL");
    awaitInvalidation(Resp.Nil.BULK);
    assertWaitUntilAcknowledged(1, flusher, sent("SET", "held", 1));
  }

  @Test
  void aKeyThatWasPutOutIsStillWaitedForByItsNextWriterOnly() {
    holdForAnHour("held");
    bystander.call("CONFIG", "SET", "tracking-table-max-keys", 1);
    List<String> putOut = new ArrayList<>();
    for (int n = 0; !putOut.contains("held"); n++) {
      bystander.call("HF.READ", id, "GET", n);
      putOut.addAll(new Listener(cache).heard());
    }
    assertWaitUntilAcknowledged(putOut.size(), sent("DEL", "held"));
  }

  @Test
  void aClosedConnectionIsWaitedOutButALeaseGivenBackIsNot() {
    bystander.call("HF.READ", id, "GET", "held");
    long askedAt = System.nanoTime();
    long lease = MILLISECONDS.toNanos(cache.call("HF.NEAR", "RENEW").asLong());
    cache.close();
    bystander.call("SET", "held", 1);
    assertThat(System.nanoTime() - askedAt).isGreaterThan(lease);
    assertThat(lease).isPositive().isLessThan(MILLISECONDS.toNanos(200));

    open();
    holdForAnHour("held");
    cache.call("HF.NEAR", "CLOSE");
    assertThat(bystander.call("DEL", "held").asLong()).isOne();
  }

  @Test
  void aStalledClientDelaysWritersOnceAndOneThatNeverAcknowledgesGetsNoMore() {
    ClientLease lease = new ClientLease();
    lease.renew(0, MASTER);
    Recall.Wait first = lease.invalidate(1, () -> {});
    assertThat(lease.renew(2, MASTER)).isPositive();
    assertThat(first.until()).isEqualTo(ClientLease.LONGEST);
    assertThat(lease.renew(3, MASTER)).isZero();
    assertThat(lease.invalidate(ClientLease.LONGEST + 2, () -> {})).isNull();

    assertThat(lease.acknowledge(3)).isFalse();
    assertThat(lease.acknowledge(2)).isTrue();
    assertThat(lease.renew(HOUR, new ServingState(ServingState.Mode.MASTER, HOUR + 32)))
        .isEqualTo(31);
    assertThat(lease.renew(HOUR, new ServingState(ServingState.Mode.REPLICA, HOUR + 32))).isZero();
  }

  @Test
  void aReadNeedsTheRightsOfTheCommandInside() {
    bystander.call("ACL", "SETUSER", "u", "on", ">p", "~a*", "+get");
    bystander.call("AUTH", "u", "p");
    assertThat(bystander.call("HF.READ", id, "GET", "a").asList().getFirst().asLong())
        .isEqualTo(-1);
    assertThat(bystander.tryCall("HF.READ", id, "GET", "b").toString()).contains("NOPERM");
    assertThat(bystander.tryCall("HF.READ", id, "HLEN", "a").toString()).contains("NOPERM");
  }
}
