package io.holdfast.sentinel.commands;

import io.holdfast.protocol.RedisVersion;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.sentinel.control.ClusterView;
import io.holdfast.sentinel.core.ShardView;
import io.holdfast.sentinel.server.Clients;
import io.holdfast.sentinel.server.Command;
import io.holdfast.sentinel.server.CommandTable;
import io.holdfast.sentinel.server.Session;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/** {@code INFO}, with the sections and field names of Redis Sentinel's. */
public final class InfoCommand {
  private static final List<String> EVERY_SECTION = List.of("all", "default", "everything");

  private final Supplier<ClusterView> views;
  private final Clients clients;
  private final long startedAt = System.nanoTime();

  public InfoCommand(Supplier<ClusterView> views, Clients clients) {
    this.views = views;
    this.clients = clients;
  }

  public List<Command> all() {
    return List.of(new Command("info", -1, this::info));
  }

  private void info(Session session, List<String> args) {
    ClusterView view = views.get();
    List<String> wanted = args.stream().map(CommandTable::lower).toList();
    boolean all = wanted.isEmpty() || wanted.stream().anyMatch(EVERY_SECTION::contains);
    List<String> sections = new ArrayList<>();
    for (Map.Entry<String, List<String>> section :
        List.of(
            Map.entry("Server", server(view)),
            Map.entry("Clients", clients()),
            Map.entry("Stats", List.of("total_connections_received:" + clients.everConnected())),
            Map.entry("Sentinel", sentinel(view)))) {
      if (all || wanted.contains(CommandTable.lower(section.getKey()))) {
        sections.add(
            "# " + section.getKey() + "\r\n" + String.join("\r\n", section.getValue()) + "\r\n");
      }
    }
    session.reply(new Resp.Verbatim("txt", String.join("\r\n", sections)));
  }

  private List<String> server(ClusterView view) {
    return List.of(
        "redis_version:" + RedisVersion.TEXT,
        "server_name:holdfast",
        "redis_mode:sentinel",
        "server_mode:sentinel",
        "os:" + System.getProperty("os.name") + " " + System.getProperty("os.arch"),
        "process_id:" + ProcessHandle.current().pid(),
        "run_id:" + view.roster().self().id(),
        "tcp_port:" + view.roster().self().address().port(),
        "uptime_in_seconds:" + TimeUnit.NANOSECONDS.toSeconds(System.nanoTime() - startedAt));
  }

  private List<String> clients() {
    List<String> lines = new ArrayList<>();
    lines.add("connected_clients:" + clients.all().size());
    lines.add("maxclients:" + Clients.MAX_CLIENTS);
    clients.credentialFields().forEach((name, value) -> lines.add(name + ":" + value));
    return lines;
  }

  private static List<String> sentinel(ClusterView view) {
    List<ShardView> shards = List.copyOf(view.health().shards().values());
    List<String> lines =
        new ArrayList<>(
            List.of(
                "sentinel_masters:" + shards.size(),
                "sentinel_tilt:" + (view.roster().fault() == null ? 0 : 1)));
    for (int i = 0; i < shards.size(); i++) {
      ShardView.Node master = InstanceFields.master(shards.get(i));
      lines.add(
          "master%d:name=%s,status=%s,address=%s,slaves=%d,sentinels=%d"
              .formatted(
                  i,
                  shards.get(i).shard().name(),
                  master.objectivelyDown() ? "odown" : master.subjectivelyDown() ? "sdown" : "ok",
                  master.info().address(),
                  InstanceFields.replicas(shards.get(i)).size(),
                  view.roster().voters().size()));
    }
    return lines;
  }
}
