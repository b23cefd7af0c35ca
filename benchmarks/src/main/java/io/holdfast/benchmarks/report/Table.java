package io.holdfast.benchmarks.report;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/** Rows in one unit. The first column is Holdfast's, and is compared with the best of the rest. */
public final class Table {
  /** Which way a figure improves. */
  public enum Better {
    MORE,
    LESS
  }

  private final String heading;
  private final Better better;
  private final List<String> columns;
  private final Consumer<String> progress;
  private final List<Row> rows = new ArrayList<>();

  /** {@code progress} gets each piece of Markdown as soon as it is known. */
  public Table(String heading, Better better, List<String> columns, Consumer<String> progress) {
    this.heading = heading;
    this.better = better;
    this.columns = columns;
    this.progress = progress;
  }

  public void add(String name, double target, List<Figure> figures) {
    if (rows.isEmpty()) {
      progress.accept("\n" + head());
    }
    double ours = figures.getFirst().value();
    double ratio =
        figures.stream()
            .skip(1)
            .mapToDouble(
                other -> better == Better.MORE ? ours / other.value() : other.value() / ours)
            .min()
            .orElse(Double.NaN);
    // Judged as it is shown, so that no row reads "1.00× lost".
    rows.add(new Row(name, figures, Math.rint(ratio * 100) / 100, target));
    progress.accept(rows.getLast().markdown());
  }

  public List<Row> rows() {
    return List.copyOf(rows);
  }

  String heading() {
    return heading;
  }

  String markdown() {
    return rows.stream().map(Row::markdown).collect(Collectors.joining("\n", head() + "\n", ""));
  }

  private String head() {
    return "| %s | %s | Ratio |\n|---|%s"
        .formatted(heading, String.join(" | ", columns), "--:|".repeat(columns.size() + 1));
  }
}
