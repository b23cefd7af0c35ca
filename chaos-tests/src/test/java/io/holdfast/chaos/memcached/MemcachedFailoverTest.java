package io.holdfast.chaos.memcached;

import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.rig.LocalCluster;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Ports;
import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import net.spy.memcached.CASResponse;
import net.spy.memcached.ConnectionFactoryBuilder;
import net.spy.memcached.ConnectionFactoryBuilder.Protocol;
import net.spy.memcached.MemcachedClient;
import net.spy.memcached.auth.AuthDescriptor;
import net.spy.memcached.auth.PlainCallbackHandler;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Stock memcached clients hash keys over three nodes, and write while the master is killed. */
@Tag("peer")
class MemcachedFailoverTest {
  private static final int WRITES = 200;

  /** Once there is a master, the first is its port. */
  private final List<Integer> ports = Arrays.asList(Ports.free(), Ports.free(), Ports.free());

  @Test
  void everyAcknowledgedValueAndTokenSurvives(@TempDir Path home) throws Exception {
    try (var cluster = new LocalCluster(home, 1)) {
      ports.forEach(port -> addNode(cluster, port));
      cluster.awaitWhole();
      Address master = cluster.master("main");
      Collections.swap(ports, 0, cluster.nodes().indexOf(master));

      Process python = startPython();
      try (var text = new Spy(Protocol.TEXT);
          var binary = new Spy(Protocol.BINARY);
          BufferedReader fromPython = python.inputReader()) {
        assertThat(fromPython.readLine()).isEqualTo("writing");
        text.awaitMoreWrites();
        binary.awaitMoreWrites();

        cluster.server(master).kill();
        python.getOutputStream().close();

        text.check();
        binary.check();
        assertThat(fromPython.lines().toList()).endsWith("passed");
      } finally {
        python.destroyForcibly();
      }
    }
  }

  /** Open, since neither client can log in over text. The binary one logs in all the same. */
  private static void addNode(LocalCluster cluster, int port) {
    cluster.addNode("main", "--memcached-port", port, "--memcached-open");
  }

  private Process startPython() throws Exception {
    Path script = Path.of(getClass().getResource("/pymemcache_failover.py").toURI());
    List<String> words = new ArrayList<>(List.of("/usr/bin/python3", script.toString()));
    ports.forEach(port -> words.add(port.toString()));
    return new ProcessBuilder(words).redirectErrorStream(true).start();
  }

  /** A spymemcached client that keeps writing new keys. */
  private final class Spy implements AutoCloseable {
    private final Map<String, Object> acknowledged = new ConcurrentHashMap<>();
    private final MemcachedClient client;
    private final String prefix;
    private final long token;
    private final Thread writer;
    private volatile boolean stopping;

    Spy(Protocol protocol) throws Exception {
      prefix = protocol + ":";
      client = connect(protocol);
      assertThat(client.set(prefix, 0, 1L).get()).isTrue();
      token = client.gets(prefix).getCas();
      writer = Thread.ofPlatform().daemon().start(this::write);
    }

    void awaitMoreWrites() {
      int goal = acknowledged.size() + WRITES;
      patiently().until(() -> acknowledged.size() >= goal);
    }

    void check() throws InterruptedException {
      awaitMoreWrites();
      stopping = true;
      writer.join();

      assertThat(client.getBulk(acknowledged.keySet())).isEqualTo(acknowledged);
      assertThat(client.cas(prefix, token, 2L)).isEqualTo(CASResponse.OK);
      assertThat(client.cas(prefix, token, 3L)).isEqualTo(CASResponse.EXISTS);
    }

    /** The client marks a long by an item's flags, so reading one back checks those too. */
    private void write() {
      for (long n = 0; !stopping; n++) {
        try {
          if (client.set(prefix + n, 3600, n).get(2, SECONDS)) {
            acknowledged.put(prefix + n, n);
          }
        } catch (ExecutionException | TimeoutException | CancellationException unacknowledged) {
          // It went to the node that was killed.
        } catch (InterruptedException e) {
          return;
        }
      }
    }

    private MemcachedClient connect(Protocol protocol) throws IOException {
      var settings = new ConnectionFactoryBuilder().setProtocol(protocol).setOpTimeout(30_000);
      if (protocol == Protocol.BINARY) {
        var login = new PlainCallbackHandler("default", LocalCluster.CREDENTIALS.password());
        settings.setAuthDescriptor(new AuthDescriptor(new String[] {"PLAIN"}, login));
      }
      InetAddress host = InetAddress.getLoopbackAddress();
      return new MemcachedClient(
          settings.build(), ports.stream().map(port -> new InetSocketAddress(host, port)).toList());
    }

    @Override
    public void close() {
      stopping = true;
      client.shutdown();
    }
  }
}
