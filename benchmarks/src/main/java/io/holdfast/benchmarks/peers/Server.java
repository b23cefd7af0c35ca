package io.holdfast.benchmarks.peers;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.bench.Load;
import io.holdfast.ops.bench.Requests;
import io.holdfast.protocol.Address;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;

/** One product's server process, with one thread and LRU eviction, pinned to the first core. */
final class Server implements AutoCloseable {
  static final List<String> PRODUCTS = List.of("holdfast", "valkey", "redis");

  static final String HOST = "127.0.0.1";
  private static final int PAGE_BYTES = 4096;

  private final Path dir = Files.createTempDirectory("holdfast-bench");
  private final Address address = new Address(HOST, freePort());
  private final Process process;
  private final ServerConnection connection;

  /** Makes a server's command line. */
  interface Launch {
    List<String> words(Path dir, int port) throws IOException;
  }

  Server(String product, String maxMemory) throws IOException, InterruptedException {
    this((dir, port) -> respServer(product, maxMemory, dir, port));
  }

  private Server(Launch launch) throws IOException, InterruptedException {
    this(List.of("taskset", "-c", "0"), launch);
  }

  /** Starts a server that may use every core. */
  static Server unpinned(Launch launch) throws IOException, InterruptedException {
    return new Server(List.of(), launch);
  }

  static Server onCore(int core, Launch launch) throws IOException, InterruptedException {
    return new Server(List.of("taskset", "-c", String.valueOf(core)), launch);
  }

  private Server(List<String> prefix, Launch launch) throws IOException, InterruptedException {
    List<String> words = new ArrayList<>(prefix);
    words.addAll(launch.words(dir, address.port()));
    process =
        new ProcessBuilder(words)
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    connection = connectOnceUp();
  }

  /** Starts Holdfast or memcached. Only {@link #load} is of use with it. */
  static Server speakingMemcached(String product) throws IOException, InterruptedException {
    return new Server(
        (dir, port) -> {
          if (product.equals("memcached")) {
            return List.of(
                "memcached", "-l", HOST, "-p", "" + port, "-u", "nobody", "-t", "1", "-m", "1024");
          }
          List<String> words = respServer(product, "1gb", dir, freePort());
          words.addAll(List.of("--memcached-port", String.valueOf(port)));
          return words;
        });
  }

  static List<String> respServer(String product, String maxMemory, Path dir, int port) {
    List<String> words =
        new ArrayList<>(
            product.equals("holdfast")
                ? List.of("./holdfast", "node", "--threads", "1", "--log-level", "error")
                : List.of(peer(product), "--save", "", "--maxmemory-policy", "allkeys-lru"));
    words.addAll(List.of("--bind", HOST, "--port", String.valueOf(port)));
    words.addAll(List.of("--dir", dir.toString(), "--maxmemory", maxMemory));
    return words;
  }

  Address address() {
    return address;
  }

  Duration cpuTime() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  ServerConnection connection() {
    return connection;
  }

  Load load(int connections) throws IOException {
    return new Load(address, "", connections);
  }

  /** Runs the command once for each number from {@code first} up to {@code end}. */
  void fill(String command, int valueBytes, int first, int end) throws IOException {
    try (Load load = load(8)) {
      for (int next = first; next < end; ) {
        Requests requests = Requests.counting(command, valueBytes, next, end);
        load.sendAll(requests, 32);
        next += requests.count();
      }
    }
  }

  long residentBytes() throws IOException {
    String fields = Files.readString(Path.of("/proc", String.valueOf(process.pid()), "statm"));
    return Long.parseLong(fields.split(" ", 3)[1]) * PAGE_BYTES;
  }

  @Override
  public void close() throws IOException {
    connection.close();
    process.destroyForcibly().onExit().join();
    try (Stream<Path> files = Files.walk(dir)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }

  ServerConnection connectOnceUp() throws IOException, InterruptedException {
    while (process.isAlive()) {
      try {
        return ServerConnection.open(HOST, address.port(), Duration.ofMinutes(5), null);
      } catch (UncheckedIOException notYet) {
        Thread.sleep(50);
      }
    }
    throw new IOException("a server ended as it started, with status " + process.exitValue());
  }

  private static String peer(String product) {
    String usual = Path.of(System.getProperty("user.home", ""), ".cache/holdfast-peers").toString();
    String peers = System.getenv().getOrDefault("HOLDFAST_PEERS", usual);
    return Path.of(peers, product, "bin", product + "-server").toString();
  }

  static int freePort() throws IOException {
    try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
