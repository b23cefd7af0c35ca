package io.holdfast.sentinel.group;

import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Ports;
import io.holdfast.protocol.Transport;
import io.holdfast.protocol.link.ClusterSecret;
import io.holdfast.sentinel.raft.Raft;
import io.holdfast.sentinel.raft.RaftTransport;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RosterTest {
  @Test
  void oneDrawnUpDuringAnElectionShowsItsOutcome(@TempDir Path dir) throws IOException {
    Address address = new Address("127.0.0.1", Ports.free());
    Contact self = new Contact("self", 1, address, address);
    EventLoopGroup loops = new MultiThreadIoEventLoopGroup(1, Transport.BEST.ioHandlers());
    try (var transport = new RaftTransport(loops.next(), address, new ClusterSecret("secret"));
        var raft =
            Raft.start(dir, "self", UUID.randomUUID(), List.of("self"), transport, () -> {})) {
      Roster voter = new Roster(self, raft, List.of(self), null, "it has no leader");
      Roster newcomer = new Roster(self, raft, List.of(), null, "it has asked to be admitted");
      await().atMost(Duration.ofSeconds(60)).until(raft::leads);

      assertThat(voter.current()).isEqualTo(new Roster(self, raft, List.of(self), "self", null));
      assertThat(newcomer.current()).isEqualTo(newcomer);
    } finally {
      loops.shutdownGracefully(0, 1, SECONDS).syncUninterruptibly();
    }
  }
}
