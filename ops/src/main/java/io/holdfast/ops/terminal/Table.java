package io.holdfast.ops.terminal;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** Rows of text in aligned columns, under a dim heading. Cells may be painted. */
public final class Table {
  private static final Pattern PAINT = Pattern.compile("\033\\[\\d+m");

  private final List<List<String>> rows = new ArrayList<>();
  private final int[] widths;

  public Table(String... heading) {
    widths = new int[heading.length];
    row(heading);
  }

  public void row(String... cells) {
    rows.add(List.of(cells));
    for (int column = 0; column < cells.length; column++) {
      widths[column] = Math.max(widths[column], width(cells[column]));
    }
  }

  public void print(Terminal terminal) {
    terminal.print(terminal.paint(Terminal.Style.DIM, line(rows.getFirst())));
    rows.stream().skip(1).map(this::line).forEach(terminal::print);
  }

  private String line(List<String> cells) {
    var line = new StringBuilder();
    for (int column = 0; column < cells.size(); column++) {
      String cell = cells.get(column);
      line.append("  ").append(cell).repeat(' ', widths[column] - width(cell));
    }
    return line.toString().stripTrailing();
  }

  private static int width(String cell) {
    return PAINT.matcher(cell).replaceAll("").length();
  }
}
