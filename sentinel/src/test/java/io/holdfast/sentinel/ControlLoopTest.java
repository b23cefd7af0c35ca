package io.holdfast.sentinel;

import static io.holdfast.sentinel.TestCluster.await;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.Transport;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterEvent;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.link.ClusterSecret;
import io.holdfast.protocol.link.LinkAcceptor;
import io.holdfast.protocol.link.LinkDialer;
import io.holdfast.sentinel.control.ControlLoop;
import io.holdfast.sentinel.control.Status;
import io.holdfast.sentinel.group.Contact;
import io.holdfast.sentinel.group.Roster;
import io.holdfast.sentinel.raft.Raft;
import io.holdfast.sentinel.raft.RaftTransport;
import io.netty.channel.EventLoop;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A group of one, whose roster was drawn up before its election and is never renewed. */
class ControlLoopTest {
  private static final ClusterSecret SECRET = new ClusterSecret("secret");

  private final Address address = new Address("127.0.0.1", Ports.free());
  private final Contact self = new Contact("self", 1, address, address);
  private final EventLoop loop =
      new MultiThreadIoEventLoopGroup(1, Transport.BEST.ioHandlers()).next();
  private final List<AutoCloseable> parts = new ArrayList<>();
  @TempDir Path dir;
  private volatile Roster roster =
      new Roster(self, null, List.of(), null, "it is starting", Map.of());
  private ControlLoop control;

  @BeforeEach
  void start() {
    control =
        new ControlLoop(
            loop,
            new LinkDialer(SECRET),
            new LinkAcceptor(SECRET),
            Duration.ofSeconds(1),
            () -> roster);
    control.start((_, _) -> {}, () -> {});
  }

  @AfterEach
  void stop() throws Exception {
    control.close();
    for (AutoCloseable part : parts.reversed()) {
      part.close();
    }
    loop.parent().shutdownGracefully(0, 1, SECONDS).syncUninterruptibly();
  }

  @Test
  void itNeverShowsADecisionAndSaysThatItHasNoLeader() throws IOException {
    foundGroup();
    await(() -> map().founded());

    Status status = control.view().status();
    assertThat(status.waiting()).isNull();
    assertThat(status.sentinels()).singleElement().matches(Status.Voter::leader);
  }

  @Test
  void itIsBehindUntilItHasALeadersMap() throws IOException {
    assertThat(control.view().status().behind()).isTrue();
    foundGroup();
    await(() -> !control.view().status().behind());
  }

  @Test
  void aRecoveredMapComesBeforeAnyOtherDecision() throws IOException {
    control.restore(
        new Change.Restore(new ClusterMap("lost", 4, new TreeMap<>(), new TreeMap<>())));
    foundGroup();
    await(() -> map().founded());

    assertThat(map().clusterId()).isEqualTo("lost");
    assertThat(control.view().state().events()).map(ClusterEvent::name).startsWith("+recovered");
  }

  /** With the same id, the old cluster's nodes could register in an empty map. */
  @Test
  void aNewGroupFoundsAClusterWithANewId() throws IOException {
    foundGroup();
    await(() -> map().founded());
    String first = map().clusterId();

    Raft second = foundGroup();
    await(() -> second.state().map().founded());
    assertThat(second.state().map().clusterId()).isNotEqualTo(first);
  }

  private ClusterMap map() {
    return control.view().state().map();
  }

  private Raft foundGroup() throws IOException {
    RaftTransport transport = new RaftTransport(loop, address, SECRET);
    parts.add(transport);
    UUID group = UUID.randomUUID();
    Raft raft =
        Raft.start(dir.resolve("" + group), "self", group, List.of("self"), transport, () -> {});
    parts.add(raft);
    roster = new Roster(self, raft, List.of(self), null, "it has no leader", Map.of());
    return raft;
  }
}
