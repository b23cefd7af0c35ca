package io.holdfast.ops.dev;

import io.holdfast.ops.terminal.Table;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Terminal.Style;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.sentinel.control.Status;
import java.nio.file.Path;
import java.util.Objects;

/** What {@code dev} prints once the cluster is ready: who is where, and what to try. */
record Welcome(Terminal terminal, Plan plan, Children children) {
  void print(Status status) {
    terminal.print("");
    terminal.print(terminal.paint(Style.GREEN, "Holdfast is ready."));
    terminal.print("");
    var table = new Table("PROCESS", "ROLE", "ADDRESS", "PID", "CLUSTER", "MEMCACHED", "HTTP");
    for (Child child : children.all()) {
      table.row(
          child.name(),
          role(child, status),
          child.address().toString(),
          Long.toString(child.pid()),
          port(child, "cluster-port"),
          port(child, "memcached-port"),
          port(child, "http-port"));
    }
    table.print(terminal);
    ChildSpec sentinel = plan.sentinels().getFirst();
    String dashboard =
        "http://%s:%d/".formatted(sentinel.address().host(), sentinel.ports().get("http-port"));
    terminal.print("");
    terminal.print("Dashboard: " + terminal.paint(Style.CYAN, dashboard));
    suggestions(status.map().shard(Plan.FIRST_SHARD).orElseThrow());
    terminal.print("");
    terminal.print("Data and logs are in " + children.home() + ". Ctrl-C stops everything.");
    terminal.print("");
  }

  private void suggestions(Shard shard) {
    Child master =
        children.all().stream()
            .filter(child -> child.address().equals(shard.masterNode().address()))
            .findAny()
            .orElseThrow();
    String where = plan.offset() == 0 ? "" : " --sentinels " + plan.group().list().getFirst();
    terminal.print("");
    terminal.print("Try, in another terminal:");
    suggest("valkey-cli -p " + master.address().port() + " set greeting hello", "or redis-cli");
    if (plan.replicas() > 0) {
      suggest("kill -9 " + master.pid(), "the master; watch the failover here");
    }
    suggest(command() + " status" + where, "is my data safe?");
  }

  private void suggest(String command, String why) {
    terminal.print(
        "  "
            + terminal.paint(Style.CYAN, "%-48s".formatted(command))
            + terminal.paint(Style.DIM, "  # " + why));
  }

  /** The launcher as the user would type it from here. */
  private static String command() {
    Path launcher = Path.of(System.getProperty("holdfast.launcher"));
    Path here = Path.of("").toAbsolutePath();
    return launcher.startsWith(here) ? "./" + here.relativize(launcher) : launcher.toString();
  }

  private static String role(Child child, Status status) {
    for (Shard shard : status.map().shards().values()) {
      if (shard.nodes().stream().anyMatch(node -> node.address().equals(child.address()))) {
        boolean master = shard.masterNode().address().equals(child.address());
        return (master ? "master of " : "replica of ") + shard.name();
      }
    }
    return "sentinel";
  }

  private static String port(Child child, String flag) {
    return Objects.toString(child.spec().ports().get(flag), "-");
  }
}
