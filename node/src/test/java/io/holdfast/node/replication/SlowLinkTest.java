package io.holdfast.node.replication;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.Node;
import io.holdfast.node.TestShard;
import io.holdfast.protocol.Ports;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The master announces a second loopback address, where a relay limits what it can send. */
@Tag("slow")
@EnabledOnOs(OS.LINUX)
class SlowLinkTest {
  private static final String RELAY = "127.0.0.2";
  private static final long BYTES_PER_SECOND = 6 << 20;

  private final AtomicLong carried = new AtomicLong();

  @Test
  void aReplicaGetsInSyncBehindALinkSlowerThanTheWriters(@TempDir Path dir) throws Exception {
    int port = Ports.free();
    try (ServerSocket relay = new ServerSocket(port, 0, InetAddress.getByName(RELAY));
        TestShard shard = new TestShard(dir)) {
      Thread.startVirtualThread(() -> accept(relay));
      Node master = shard.add("a", config -> config.port(port).bind("127.0.0.1", RELAY));
      AtomicBoolean done = new AtomicBoolean();
      CompletableFuture<?> writer = write(shard.connect(master), done);
      Node replica;
      try {
        replica = shard.add("b");
        // Half the log to catch up on, at half the link's speed, is 32 MB.
        assertThat(carried).hasValueLessThan(96 << 20);
      } finally {
        done.set(true);
      }
      writer.get();
      assertThat(shard.assertSameData(master, replica)).isEqualTo(1);
    }
  }

  private static CompletableFuture<?> write(ServerConnection client, AtomicBoolean done) {
    List<List<?>> batch = Collections.nCopies(20, List.of("SET", "k", "v".repeat(10_000)));
    return CompletableFuture.runAsync(
        () -> {
          while (!done.get()) {
            client.pipeline(batch);
          }
        },
        task -> Thread.ofPlatform().start(task));
  }

  private void accept(ServerSocket relay) {
    while (!relay.isClosed()) {
      try {
        Socket dialler = relay.accept();
        Thread.startVirtualThread(() -> join(dialler, relay.getLocalPort()));
      } catch (IOException _) {
        // The test is over.
      }
    }
  }

  private void join(Socket dialler, int port) {
    try (dialler;
        Socket master = new Socket(InetAddress.getLoopbackAddress(), port)) {
      Thread.startVirtualThread(() -> copy(dialler, master, false));
      copy(master, dialler, true);
    } catch (IOException _) {
      // The master is not listening, and the dialler will try again.
    }
  }

  private void copy(Socket from, Socket to, boolean slow) {
    byte[] bytes = new byte[64 << 10];
    try (to) {
      to.setTcpNoDelay(true);
      for (int length; (length = from.getInputStream().read(bytes)) > 0; ) {
        to.getOutputStream().write(bytes, 0, length);
        if (slow) {
          carried.addAndGet(length);
          Thread.sleep(Duration.ofSeconds(length).dividedBy(BYTES_PER_SECOND));
        }
      }
    } catch (IOException | InterruptedException _) {
      // Either end has closed.
    }
  }
}
