package io.holdfast.benchmarks.report;

import java.util.List;

/**
 * Draws each row's ratio as a bar from 1×, in SVG. The scale is logarithmic and the same in every
 * chart, so half as fast is as long a bar as twice as fast.
 */
final class Chart {
  private static final int WIDTH = 860;
  private static final int LINE = 20;
  private static final int NAMES_END = 320;
  private static final int PARITY = 530;
  private static final int DOUBLING = 90;
  private static final List<String> TICKS = List.of("0.25", "0.5", "1", "2", "4", "8");
  private static final String MET = "#2b7bba";
  private static final String MISSED = "#e0a030";
  private static final String LOST = "#c8372d";

  private final StringBuilder shapes = new StringBuilder();
  private int y = LINE;

  private Chart() {}

  static String svg(List<Table> tables) {
    Chart chart = new Chart();
    chart.legend();
    tables.forEach(chart::draw);
    return """
        <svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %1$d %2$d" width="%1$d" height="%2$d" \
        font-family="sans-serif" font-size="12" fill="#222">
        <rect width="%1$d" height="%2$d" fill="#fff"/>
        %3$s</svg>
        """
        .formatted(WIDTH, chart.y + LINE, chart.shapes);
  }

  private void legend() {
    key(NAMES_END + 20, LOST, "lost");
    key(NAMES_END + 90, MISSED, "won, short of the target");
    key(NAMES_END + 270, MET, "target met");
    box(NAMES_END + 380, y - 13, 2, 18, "#222");
    text(NAMES_END + 388, "start", "target");
  }

  private void key(int x, String colour, String meaning) {
    box(x, y - 10, 12, 12, colour);
    text(x + 18, "start", meaning);
  }

  private void draw(Table table) {
    y += LINE * 3 / 2;
    shapes.append("<g font-weight=\"bold\">\n");
    text(NAMES_END, "end", table.heading().replaceFirst(" \\(.*", ""));
    shapes.append("</g>\n");
    for (String tick : TICKS) {
      int x = x(Double.parseDouble(tick));
      text(x, "middle", tick + "×");
      box(x, y + 5, 1, LINE * table.rows().size(), x == PARITY ? "#222" : "#ddd");
    }
    table.rows().forEach(this::draw);
  }

  private void draw(Row row) {
    y += LINE;
    text(NAMES_END, "end", row.name());
    if (!Double.isNaN(row.ratio())) {
      int x = x(row.ratio());
      String colour = row.isLost() ? LOST : row.missesTarget() ? MISSED : MET;
      box(Math.min(x, PARITY), y - 11, Math.max(1, Math.abs(x - PARITY)), 14, colour);
      box(x(row.target()), y - 13, 2, 18, "#222");
      text(Math.max(x, x(row.target())) + 7, "start", row.ratioText());
    }
  }

  /** A bar beyond the scale stops at its end. Its label still tells the ratio. */
  private static int x(double ratio) {
    return PARITY + (int) Math.round(DOUBLING * Math.clamp(Math.log(ratio) / Math.log(2), -2, 3));
  }

  private void box(int x, int top, int width, int height, String colour) {
    shapes.append(
        "<rect x=\"%d\" y=\"%d\" width=\"%d\" height=\"%d\" fill=\"%s\"/>\n"
            .formatted(x, top, width, height, colour));
  }

  private void text(int x, String anchor, String words) {
    String escaped = words.replace("&", "&amp;").replace("<", "&lt;");
    shapes.append(
        "<text x=\"%d\" y=\"%d\" text-anchor=\"%s\">%s</text>\n".formatted(x, y, anchor, escaped));
  }
}
