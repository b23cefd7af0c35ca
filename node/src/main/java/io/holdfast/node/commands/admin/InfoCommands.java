package io.holdfast.node.commands.admin;

import static io.holdfast.node.command.Flag.DANGEROUS;
import static io.holdfast.node.command.Flag.FAST;
import static java.util.stream.Collectors.joining;

import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.connection.ConnectionCommands;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.exec.Row;
import io.holdfast.node.session.Session;
import io.holdfast.node.stats.InfoSections;
import io.holdfast.node.store.Store;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.HashSet;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Stream;

/** INFO and TIME, and the figures that the engine and the store keep. */
public final class InfoCommands {
  public static final Family FAMILY =
      new Family(
          "server",
          new Row("info", -1, Keys.NONE, InfoCommands::info, DANGEROUS),
          new Row("time", 1, Keys.NONE, InfoCommands::time, FAST));

  private static final String UNITS = "BKMGT";

  private final Engine engine;
  private final Store store;
  private final long startNanos = System.nanoTime();

  private InfoCommands(Engine engine) {
    this.engine = engine;
    this.store = engine.store();
  }

  public static void addSections(Engine engine) {
    InfoCommands figures = new InfoCommands(engine);
    InfoSections info = engine.info();
    info.add("Server", figures::server);
    info.add("Clients", figures::clients);
    info.add("Memory", figures::memory);
    info.add("Memory", ProcessFigures::memory);
    info.add("CPU", ProcessFigures::cpu);
    info.add("Cluster", out -> out.put("cluster_enabled", out.isForClusterPort() ? 1 : 0));
    info.add("Keyspace", figures::keyspace);
    info.count("total_connections_received", engine.sessions()::ever);
    info.count("total_commands_processed", () -> engine.executors().total(Executor::commands));
    info.count(
        "total_error_replies",
        () -> engine.executors().total(executor -> executor.refusals().errors()));
    info.count("expired_keys", () -> engine.executors().total(Executor::expiredKeys));
    info.count(
        "expired_fields",
        () -> engine.executors().total(thread -> thread.keyspace().expiredElements()));
    info.count("evicted_keys", () -> engine.executors().total(Executor::evictedKeys));
    info.count("keyspace_hits", () -> engine.executors().total(thread -> thread.keyspace().hits()));
    info.count(
        "keyspace_misses", () -> engine.executors().total(thread -> thread.keyspace().misses()));
  }

  private static void info(Call call) {
    Set<String> wanted = new HashSet<>();
    for (int i = 1; i < call.args().count(); i++) {
      wanted.add(call.args().excerpt(i).toLowerCase(Locale.ROOT));
    }
    call.reply().verbatim(call.engine().info().render(wanted, call.session().entrance));
  }

  /** Milliseconds come from the clock that keys expire by, and the rest from the host's. */
  private static void time(Call call) {
    long micros = micros(call.engine());
    call.reply().array(2);
    call.reply().bulkLong(micros / 1_000_000);
    call.reply().bulkLong(micros % 1_000_000);
  }

  private static long micros(Engine engine) {
    long host = ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now());
    long millis = engine.clock().millis();
    return Math.clamp(host, millis * 1000, millis * 1000 + 999);
  }

  private void server(InfoSections.Fields out) {
    String version =
        Objects.requireNonNullElse(getClass().getPackage().getImplementationVersion(), "dev");
    Duration uptime = Duration.ofNanos(System.nanoTime() - startNanos);
    out.put("redis_version", ConnectionCommands.REDIS_VERSION);
    out.put("redis_build_id", "holdfast-" + version);
    out.put("redis_mode", out.isForClusterPort() ? "cluster" : "standalone");
    out.put("holdfast_version", version);
    out.put(
        "os",
        Stream.of("os.name", "os.version", "os.arch")
            .map(System::getProperty)
            .collect(joining(" ")));
    out.put("java_version", Runtime.version());
    out.put("process_id", ProcessHandle.current().pid());
    out.put("server_time_usec", micros(engine));
    out.put("uptime_in_seconds", uptime.toSeconds());
    out.put("uptime_in_days", uptime.toDays());
  }

  private void clients(InfoSections.Fields out) {
    Collection<Session> sessions = engine.sessions().all();
    out.put("connected_clients", sessions.size());
    out.put(
        "blocked_clients",
        sessions.stream().filter(session -> session.current.isSleeping()).count());
    out.put(
        "pubsub_clients", sessions.stream().filter(s -> s.listening.subscriptions() > 0).count());
  }

  private void memory(InfoSections.Fields out) {
    bytes(out, "used_memory", store.pool().used());
    out.put("used_memory_index", store.indexBytes());
    bytes(out, "maxmemory", store.pool().limit());
    out.put("maxmemory_policy", store.policy());
  }

  /** Monitoring tools read the fields by position; 0 is Redis's word for an unknown average. */
  private void keyspace(InfoSections.Fields out) {
    for (int db = 0; db < Store.DATABASES; db++) {
      long keys = store.size(db);
      if (keys > 0) {
        out.put(
            "db" + db,
            "keys="
                + keys
                + ",expires="
                + store.expiring(db)
                + ",avg_ttl=0,keys_with_volatile_items="
                + store.withExpiringElements(db));
      }
    }
  }

  static void bytes(InfoSections.Fields out, String name, long bytes) {
    int unit = Math.clamp((63 - Long.numberOfLeadingZeros(bytes)) / 10, 0, UNITS.length() - 1);
    double amount = (double) bytes / (1L << (10 * unit));
    out.put(name, bytes);
    out.put(
        name + "_human",
        unit == 0 ? bytes + "B" : String.format(Locale.ROOT, "%.2f%c", amount, UNITS.charAt(unit)));
  }
}
