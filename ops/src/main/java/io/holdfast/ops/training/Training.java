package io.holdfast.ops.training;

import io.holdfast.ops.Main;
import io.holdfast.ops.admin.Deadline;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Binding;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Ports;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.Writer;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;

/**
 * A cluster's life in a few seconds and one process: starts, load, a full sync, a handover and a
 * slot move. The JDK notes the classes that this loads and the branches that it takes. Later
 * processes start with those classes linked, and compile their hot paths without profiling first.
 */
public final class Training {
  private static final Duration PATIENCE = Duration.ofSeconds(60);
  private static final Terminal TERMINAL =
      new Terminal(new PrintWriter(Writer.nullWriter()), Terminal.system(Map.of()).out());

  private final Path dir;
  private final Address sentinel = freeAddress();
  private final Credentials credentials =
      new Credentials(UUID.randomUUID().toString(), UUID.randomUUID().toString());

  private Training(Path dir) {
    this.dir = dir;
  }

  /** Takes an empty directory, which the caller removes. The servers end with the process. */
  public static void main(String[] args) throws IOException, InterruptedException {
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, failure) -> {
          TERMINAL.remark("training failed: " + failure);
          Runtime.getRuntime().halt(1);
        });
    Training training = new Training(Path.of(args[0]));
    training.alone();
    training.together();
    System.exit(0);
  }

  private void alone() throws IOException, InterruptedException {
    Address memcached = freeAddress();
    Address node =
        node(
            "--threads=1",
            "--maxmemory=128mb",
            "--memcached-port=" + memcached.port(),
            "--memcached-open");
    Exercises exercises = new Exercises(node, credentials);
    exercises.strings();
    exercises.families();
    exercises.computation();
    Exercises.memcached(memcached);
    exercises.eviction();
  }

  private void together() throws IOException, InterruptedException {
    serve("sentinel", sentinel, "--sentinels=" + sentinel);
    Address master = member("first");
    Exercises exercises = new Exercises(master, credentials);
    exercises.fill();
    member("first");
    operate("status", "--wait=" + PATIENCE.toSeconds() + "s");
    exercises.strings();
    operate("verify");
    operate("failover", "first");
    member("second");
    operate("rebalance");
    operate("events", "--once", "--since=0");
  }

  /**
   * Has several threads on any host, or code compiled from this run would not expect their locks.
   */
  private Address member(String shard) throws InterruptedException {
    return node("--threads=2", "--sentinels=" + sentinel, "--shard=" + shard);
  }

  private Address node(String... flags) throws InterruptedException {
    Address address = freeAddress();
    serve("node", address, flags);
    return address;
  }

  /** Returns once the server is ready. */
  private void serve(String verb, Address address, String... flags) throws InterruptedException {
    Stream<String> own =
        Stream.of(
            verb,
            "--port=" + address.port(),
            "--dir=" + dir.resolve(verb + address.port()),
            "--log-level=error");
    Thread.ofPlatform().start(() -> run(Stream.concat(own, Stream.of(flags))));
    Deadline deadline = Deadline.after(PATIENCE);
    while (!isReady(address)) {
      if (deadline.hasPassed()) {
        throw new IllegalStateException("a " + verb + " did not become ready");
      }
      Thread.sleep(20);
    }
  }

  private static boolean isReady(Address server) {
    try {
      URI.create("http://" + server.host() + ":" + (server.port() + 2000) + "/health/ready")
          .toURL()
          .openStream()
          .close();
      return true;
    } catch (IOException notYet) {
      return false;
    }
  }

  private void operate(String... words) {
    run(Stream.concat(Stream.of(words), Stream.of("--sentinels=" + sentinel)));
  }

  private void run(Stream<String> words) {
    String[] line = words.toArray(String[]::new);
    Map<String, String> environment =
        Map.of(
            "HOLDFAST_PASSWORD", credentials.password(),
            "HOLDFAST_CLUSTER_SECRET", credentials.secret());
    try {
      if (Main.run(TERMINAL, environment, line) != 0) {
        throw new IllegalStateException("holdfast " + String.join(" ", line));
      }
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static Address freeAddress() {
    return new Address(Binding.DEFAULT_BIND, Ports.free());
  }
}
