package io.holdfast.ops.top;

import io.holdfast.ops.terminal.Table;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Terminal.Style;
import io.holdfast.ops.terminal.Text;
import io.holdfast.ops.top.Report.HotKey;
import java.util.List;
import java.util.Locale;
import java.util.function.DoubleFunction;
import java.util.function.Function;

/** A {@link Report} for a person. Names come last in each row, since they can be long. */
final class TopPage {
  private final Terminal terminal;

  TopPage(Terminal terminal) {
    this.terminal = terminal;
  }

  void print(Report report) {
    report
        .problems()
        .forEach(line -> terminal.print(terminal.paint(Style.YELLOW, Text.printable(line))));
    hotKeys("Hottest keys by requests", "REQUESTS/S", report.hottestByRequests(), TopPage::rate);
    hotKeys("Hottest keys by bytes", "BYTES/S", report.hottestByBytes(), TopPage::bytes);
    String sample =
        report.keysMeasured() < report.keys()
            ? ", from %s of %s"
                .formatted(Text.number(report.keysMeasured()), Text.count(report.keys(), "key"))
            : "";
    section(
        "Biggest keys" + sample,
        new Table("MEMORY", "TYPE", "WHERE", "KEY"),
        report.biggestKeys(),
        big ->
            List.of(Text.bytes(big.bytes()), big.type(), place(big.shard(), big.db()), big.key()));
    section(
        "Memory by prefix" + (sample.isEmpty() ? "" : ", estimated" + sample.substring(1)),
        new Table("MEMORY", "KEYS", "PREFIX"),
        report.prefixes(),
        each ->
            List.of(
                Text.bytes(each.bytes()),
                Text.number(each.keys()),
                each.prefix().isEmpty() ? "(no prefix)" : each.prefix()));
    section(
        "Busiest clients",
        new Table("REQUESTS/S", "IN/S", "OUT/S", "NODE", "ADDRESS", "USER", "NAME"),
        report.busiestClients(),
        client ->
            List.of(
                rate(client.requestsPerSecond()),
                bytes(client.bytesInPerSecond()),
                bytes(client.bytesOutPerSecond()),
                client.node(),
                client.address(),
                client.user(),
                client.name()));
  }

  private void hotKeys(
      String title, String unit, List<HotKey> keys, DoubleFunction<String> amount) {
    section(
        title,
        new Table(unit, "WHERE", "KEY"),
        keys,
        hot -> List.of(amount.apply(hot.perSecond()), place(hot.shard(), hot.db()), hot.key()));
  }

  private <T> void section(
      String title, Table table, List<T> rows, Function<T, List<String>> cells) {
    terminal.print(terminal.paint(Style.BOLD, title));
    if (rows.isEmpty()) {
      terminal.print(terminal.paint(Style.DIM, "  None stands out."));
    } else {
      rows.forEach(row -> table.row(cells.apply(row).toArray(String[]::new)));
      table.print(terminal);
    }
    terminal.print("");
  }

  private static String place(String shard, int db) {
    return (shard + " db" + db).strip();
  }

  private static String rate(double perSecond) {
    return String.format(Locale.ROOT, perSecond < 10 ? "%.1f" : "%,.0f", perSecond);
  }

  private static String bytes(double perSecond) {
    return Text.bytes(Math.round(perSecond));
  }
}
