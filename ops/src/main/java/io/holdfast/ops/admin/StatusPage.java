package io.holdfast.ops.admin;

import io.holdfast.ops.terminal.Table;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Terminal.Style;
import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.Move;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.sentinel.control.Status;
import io.holdfast.sentinel.core.ShardView;
import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Map;

/** {@code holdfast status} for a person: the verdict first, then the detail. */
record StatusPage(Terminal terminal, Map<Address, Info> usage) {
  void print(Status status, Health health) {
    verdict(status, health);
    for (Health.Finding finding : health.findings()) {
      String mark =
          switch (finding.level()) {
            case DANGER -> terminal.paint(Style.RED, "danger ");
            case WARNING -> terminal.paint(Style.YELLOW, "warning");
            case NOTE -> terminal.paint(Style.DIM, "note   ");
          };
      terminal.print("  " + mark + "  " + Text.printable(finding.problem()));
      terminal.print("           " + terminal.paint(Style.DIM, Text.printable(finding.advice())));
    }
    if (status.shards().size() > 1) {
      balance(status);
    }
    status.shards().forEach(this::shard);
    sentinels(status);
  }

  private void verdict(Status status, Health health) {
    String verdict = terminal.paint(health.verdict().style(), health.verdict().sentence() + ".");
    if (!health.isSafe()) {
      terminal.print(verdict);
      return;
    }
    int copies = status.shards().stream().mapToInt(s -> Health.copies(s).size()).min().orElse(0);
    terminal.print(
        verdict
            + " Every acknowledged write is on "
            + (status.shards().size() > 1 ? "at least " : "")
            + Text.count(copies, "node")
            + ".");
  }

  private void balance(Status status) {
    Collection<Shard> shards = status.map().shards().values();
    int misplaced = SlotPlanner.slots(SlotPlanner.rebalance(shards));
    heading(
        "Slots",
        misplaced == 0 ? "balanced" : "holdfast rebalance would move " + Text.number(misplaced));
    double memory = shards.stream().mapToLong(SlotPlanner::memory).sum();
    var table = new Table("SHARD", "OF SLOTS", "OF MEMORY", "RANGES", "");
    for (ShardView view : status.shards()) {
      Shard shard = view.shard();
      table.row(
          Text.printable(shard.name()),
          percent(SlotRange.count(shard.slots()) / (double) Slots.COUNT),
          percent(SlotPlanner.memory(shard) / memory),
          SlotPlanner.describe(shard.slots()),
          move(view));
    }
    table.print(terminal);
  }

  private String move(ShardView view) {
    Move move = view.shard().move();
    if (move == null || !move.source().equals(view.shard().name())) {
      return "";
    }
    String slots = Text.count(SlotRange.count(move.slots()), "slot");
    return terminal.paint(
        Style.YELLOW,
        "moving %s to %s: %d%%"
            .formatted(slots, Text.printable(move.target()), view.percentMoved()));
  }

  private static String percent(double share) {
    return String.format(Locale.ROOT, "%.1f%%", 100 * share);
  }

  private void shard(ShardView view) {
    int slots = SlotRange.count(view.shard().slots());
    heading(
        "Shard " + Text.printable(view.shard().name()),
        "epoch " + view.shard().epoch() + ", " + Text.count(slots, "slot"));
    long head = view.nodes().stream().mapToLong(ShardView.Node::offset).max().orElse(0);
    var table = new Table("NODE", "ROLE", "STATE", "LAG", "KEYS", "MEMORY");
    view.nodes().stream()
        .sorted(
            Comparator.comparing((ShardView.Node node) -> !node.master())
                .thenComparing(node -> node.info().address().toString()))
        .forEach(node -> row(table, view.shard(), node, head));
    table.print(terminal);
  }

  private void row(Table table, Shard shard, ShardView.Node node, long head) {
    NodeState state = NodeState.of(shard, node);
    Info info = usage.get(node.info().address());
    boolean follows = !node.master() && !Health.isDown(node) && node.offset() >= 0;
    table.row(
        node.info().address().toString(),
        node.master() ? "master" : node.info().standby() ? "standby" : "replica",
        terminal.paint(state.style(), state.text()),
        follows ? Text.bytes(head - node.offset()) : "-",
        info == null ? "-" : Text.number(info.keys()),
        info == null
            ? "-"
            : Text.bytes(info.number("used_memory"))
                + " of "
                + Text.bytes(info.number("maxmemory")));
  }

  private void sentinels(Status status) {
    heading("Sentinels", "as " + status.self() + " sees them");
    var table = new Table("SENTINEL", "ROLE", "STATE");
    for (Status.Voter voter : status.sentinels()) {
      table.row(
          voter.address().toString(),
          voter.leader() ? "leader" : "voter",
          voter.down() ? terminal.paint(Style.RED, "down") : terminal.paint(Style.GREEN, "up"));
    }
    table.print(terminal);
  }

  private void heading(String title, String detail) {
    terminal.print("");
    terminal.print(
        terminal.paint(Style.BOLD, title) + terminal.paint(Style.DIM, " (" + detail + ")"));
  }
}
