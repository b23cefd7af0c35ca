package io.holdfast.benchmarks.peers;

import io.holdfast.client.ServerConnection;
import io.holdfast.client.ServerException;
import io.holdfast.ops.admin.Deadline;
import io.holdfast.ops.admin.Info;
import io.holdfast.ops.bench.Load;
import io.holdfast.ops.bench.Requests;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Ports;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** One server's process, with a free port and a directory of its own. */
public final class Server implements AutoCloseable {
  public static final String HOST = "127.0.0.1";

  private static final int PAGE_BYTES = 4096;
  private static final Duration PATIENCE = Duration.ofMinutes(2);
  private static final int FILL_BATCH_BYTES = 16 << 10;

  /** Makes a server's command line. */
  public interface Launch {
    List<String> words(Path dir, int port) throws IOException;
  }

  private final String name;
  private final Credentials credentials;
  private final Path dir = Scratch.directory();
  private final Address address = new Address(HOST, Ports.free());
  private final ProcessBuilder command;
  private Process process;
  private ServerConnection connection;

  /** Returns once the server accepts connections. */
  Server(String name, Cores cores, Credentials credentials, Launch launch)
      throws IOException, InterruptedException {
    this.name = name;
    this.credentials = credentials;
    command =
        new ProcessBuilder(words(cores.prefix(), launch.words(dir, address.port())))
            .redirectOutput(ProcessBuilder.Redirect.DISCARD)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    process = command.start();
    connection = connectOnceUp();
  }

  /** Starts a server that may use both cores. */
  static Server unpinned(Launch launch) throws IOException, InterruptedException {
    return new Server("a server", Cores.BOTH, Credentials.NONE, launch);
  }

  static List<String> respServer(String product, String maxMemory, Path dir, int port) {
    return Product.valueOf(product.toUpperCase(Locale.ROOT)).server(maxMemory, dir, port);
  }

  /** A command line of these words and lists of words. */
  public static List<String> words(Object... parts) {
    return Arrays.stream(parts)
        .flatMap(part -> part instanceof List<?> list ? list.stream() : Stream.of(part))
        .map(String::valueOf)
        .toList();
  }

  static int freePort() {
    return Ports.free();
  }

  public static List<String> names(List<Server> servers) {
    return servers.stream().map(Server::name).toList();
  }

  public String name() {
    return name;
  }

  public boolean isHoldfast() {
    return name.equals(Product.HOLDFAST.title());
  }

  public Address address() {
    return address;
  }

  public ProcessHandle process() {
    return process.toHandle();
  }

  public ServerConnection connection() {
    return connection;
  }

  public Info info() {
    return Info.of(connection);
  }

  public Load load(int connections) throws IOException {
    return new Load(address, credentials, connections);
  }

  /** Runs the command once for each number from {@code first} up to {@code end}. */
  public void fill(String command, int valueBytes, int first, int end) throws IOException {
    fill(Requests.of(Requests.from(first), valueBytes, command), end - first);
  }

  public void fill(Requests requests, int count) throws IOException {
    try (Load load = load(8)) {
      load.send(requests, Math.max(1, FILL_BATCH_BYTES / requests.length()), count);
    }
  }

  /** Fails unless it holds exactly this many. */
  public void requireKeys(int keys) throws IOException {
    long held = info().keys();
    if (held != keys) {
      throw new IOException("%s holds %,d keys and not %,d".formatted(name, held, keys));
    }
  }

  public long residentBytes() throws IOException {
    String fields = Files.readString(Path.of("/proc", String.valueOf(process.pid()), "statm"));
    return Long.parseLong(fields.split(" ", 3)[1]) * PAGE_BYTES;
  }

  /** Waits until the server has got somewhere. An error reply means that it has not yet. */
  public void await(String what, Predicate<Server> condition) throws InterruptedException {
    Deadline deadline = Deadline.after(PATIENCE);
    while (!holds(condition)) {
      if (deadline.hasPassed()) {
        throw new IllegalStateException(name + " has taken too long to " + what);
      }
      Thread.sleep(5);
    }
  }

  /** Waits until the server takes writes. */
  public void awaitServing() throws InterruptedException {
    await("serve", server -> server.connection.call("DEL", "absent").asLong() == 0);
  }

  private boolean holds(Predicate<Server> condition) {
    try {
      return condition.test(this);
    } catch (ServerException notYet) {
      return false;
    }
  }

  public void crash() {
    connection.close();
    process.destroyForcibly().onExit().join();
  }

  /** Starts it again after a {@link #crash}, with the same port and directory. */
  public void restart() throws IOException, InterruptedException {
    process = command.start();
    connection = connectOnceUp();
  }

  /** Lets the process end by itself if it will, so that a profiler in it can write its file. */
  void shutDown() throws InterruptedException {
    try {
      connection.tryCall("SHUTDOWN", "NOSAVE");
    } catch (UncheckedIOException closedAsAsked) {
      process.waitFor(3, TimeUnit.SECONDS);
    }
  }

  @Override
  public void close() throws IOException {
    crash();
    Scratch.delete(dir);
  }

  public ServerConnection connectOnceUp() throws IOException, InterruptedException {
    while (process.isAlive()) {
      try {
        return ServerConnection.open(credentials.socket(), HOST, address.port(), PATIENCE, null);
      } catch (UncheckedIOException notYet) {
        Thread.sleep(5);
      }
    }
    throw new IOException(name + " ended as it started, with status " + process.exitValue());
  }
}
