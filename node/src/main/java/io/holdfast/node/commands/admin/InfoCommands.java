package io.holdfast.node.commands.admin;

import static io.holdfast.node.command.Flag.DANGEROUS;
import static io.holdfast.node.command.Flag.FAST;
import static java.util.stream.Collectors.joining;

import io.holdfast.node.command.Family;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.exec.Row;
import io.holdfast.node.session.Session;
import io.holdfast.node.stats.InfoSections;
import io.holdfast.node.store.Store;
import io.holdfast.protocol.RedisVersion;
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
          new Row("info", -1, Keys.NONE, InfoCommands::info, DANGEROUS, Flag.DESCRIBES_DATA),
          new Row("time", 1, Keys.NONE, InfoCommands::time, FAST));

  /** How often a worker does its housekeeping, each second. */
  private static final int TICKS = 10;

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
    info.add("Stats", out -> out.put("latest_fork_usec", 0)); // Snapshots do not fork.
    info.add("Stats", out -> out.put("total_forks", 0));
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
    out.put("redis_version", RedisVersion.TEXT);
    out.put("server_name", "holdfast");
    out.put("redis_git_sha1", "00000000"); // What Redis says when it does not know.
    out.put("redis_git_dirty", 0);
    out.put("redis_build_id", "holdfast-" + version);
    String mode = out.isForClusterPort() ? "cluster" : "standalone";
    out.put("redis_mode", mode);
    out.put("server_mode", mode);
    out.put("arch_bits", Long.SIZE);
    out.put("hz", TICKS);
    out.put("configured_hz", TICKS);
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
        "client_recent_max_input_buffer",
        sessions.stream().mapToLong(session -> session.link.inputBytes()).max().orElse(0));
    out.put(
        "client_recent_max_output_buffer",
        sessions.stream().mapToLong(session -> session.link.outputBytes()).max().orElse(0));
    out.put("watching_clients", sessions.stream().filter(s -> s.info.watchedKeys > 0).count());
    out.put(
        "blocked_clients",
        sessions.stream().filter(session -> session.current.isSleeping()).count());
    out.put(
        "pubsub_clients", sessions.stream().filter(s -> s.listening.subscriptions() > 0).count());
  }

  private void memory(InfoSections.Fields out) {
    MemoryFigures.of(store).describe(out);
    out.put("mem_replication_backlog", MemoryCommands.backlogBytes(engine));
    out.put("mem_clients_normal", MemoryCommands.clientBytes(engine));
    out.put("mem_allocator", "holdfast");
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
}
