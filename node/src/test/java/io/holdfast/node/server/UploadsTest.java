package io.holdfast.node.server;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.TestNode;
import io.holdfast.node.store.EvictionPolicy;
import io.holdfast.node.store.Store;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

class UploadsTest {
  private static final int MB = 1 << 20;

  @RegisterExtension final TestNode node = new TestNode(config -> config.maxMemory(16 * MB));

  @Test
  void manyUploadsAtOnceEvictNothingAndAllFinish() throws Exception {
    ServerConnection client = node.connect();
    fill(client, 10);
    CountDownLatch finish = new CountDownLatch(1);
    try (ExecutorService threads = Executors.newCachedThreadPool()) {
      List<Future<String>> replies = new ArrayList<>();
      for (int i = 0; i < 60; i++) {
        replies.add(threads.submit(() -> upload(MB, finish)));
      }
      try {
        await().until(() -> received() > Uploads.SHARED);
        assertThat(client.call("SET", "small", "v").asText()).isEqualTo("OK");
      } finally {
        finish.countDown();
      }
      for (Future<String> reply : replies) {
        assertThat(reply.get()).isEqualTo("+OK\r\n");
      }
    }
    assertThat(client.call("DBSIZE").asLong()).isEqualTo(12);
    client.call("FLUSHALL");
    await().until(() -> store().pool().used() == 0);
  }

  @Test
  void aFullNodeThatCannotEvictTakesAReadAndADeleteLargerThanItsMemory() {
    ServerConnection client = node.connect();
    fill(client, 15);
    store().setPolicy(EvictionPolicy.NOEVICTION);
    store().pool().setLimit(14 * MB);
    Stream<String> missing = Stream.generate(() -> "x".repeat(60_000)).limit(500);
    List<String> keys =
        Stream.concat(missing, IntStream.range(0, 15).mapToObj(i -> "k" + i)).toList();

    for (String command : List.of("EXISTS", "DEL")) {
      Object[] words = Stream.concat(Stream.of(command), keys.stream()).toArray();
      assertThat(client.call(words).asLong()).isEqualTo(15);
    }
  }

  @Test
  @Tag("slow")
  void anUploadThatStallsIsDroppedWhenAnotherWaitsForItsRoom() throws IOException {
    try (Socket stalled = connect()) {
      stalled.getOutputStream().write(head(30 * MB));
      stalled.getOutputStream().write(new byte[24 * MB]);
      await().until(() -> received() > 24 * MB);

      assertThat(node.connect().call("SET", "k", new byte[4 * MB]).asText()).isEqualTo("OK");
      assertThat(stalled.getInputStream().read()).isEqualTo(-1);
    }
  }

  @Test
  void onlyTheFirstInLineGoesBeyondTheAllowanceAndForwardedCopiesCount() {
    try (Store full = new Store(MB, 1, EvictionPolicy.NOEVICTION)) {
      AtomicInteger wakes = new AtomicInteger();
      Uploads uploads = new Uploads(full, wakes::incrementAndGet);
      Uploads.Loan first = uploads.new Loan();
      Uploads.Loan second = uploads.new Loan();
      Runnable forwarded = uploads.hold(Uploads.RESERVE + MB);
      assertThat(full.pool().used()).isEqualTo(MB);
      assertThat(first.lend(MB, true)).isFalse();
      assertThat(second.lend(MB, true)).isFalse();

      forwarded.run();
      assertThat(wakes).hasValue(1);
      assertThat(first.lend(2 * Uploads.RESERVE, true)).isTrue();
      assertThat(first.total()).isEqualTo(Uploads.RESERVE);
      assertThat(second.lend(MB, true)).isFalse();
      assertThat(first.isWanted()).isTrue();

      first.repay();
      assertThat(second.lend(Uploads.RESERVE, true)).isTrue();
      assertThat(full.pool().used()).isZero();
    }
  }

  private String upload(int bytes, CountDownLatch finish) throws IOException, InterruptedException {
    try (Socket socket = connect()) {
      socket.getOutputStream().write(head(bytes));
      socket.getOutputStream().write(new byte[bytes]);
      finish.await();
      socket.getOutputStream().write("\r\n".getBytes(ISO_8859_1));
      return new String(socket.getInputStream().readNBytes(5), ISO_8859_1);
    }
  }

  private static byte[] head(int bytes) {
    return ("*3\r\n$3\r\nSET\r\n$4\r\nsame\r\n$" + bytes + "\r\n").getBytes(ISO_8859_1);
  }

  private static void fill(ServerConnection client, int megabytes) {
    for (int i = 0; i < megabytes; i++) {
      client.call("SETRANGE", "k" + i, 1_000_000, "x");
    }
  }

  private long received() {
    return node.node().engine().sessions().all().stream().mapToLong(s -> s.link.inputBytes()).sum();
  }

  private Store store() {
    return node.node().engine().store();
  }

  private Socket connect() throws IOException {
    Socket socket = new Socket(InetAddress.getLoopbackAddress(), node.port());
    socket.setSoTimeout(60_000);
    return socket;
  }
}
