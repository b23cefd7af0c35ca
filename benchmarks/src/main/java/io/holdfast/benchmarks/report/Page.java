package io.holdfast.benchmarks.report;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * A Markdown page in which each section's figures stand between {@code <!-- begin NAME -->} and
 * {@code <!-- end NAME -->}. Nothing outside those is ever changed.
 */
public record Page(Path file) {
  private static final String CHARTS = "charts";

  private record Place(String before, String after) {}

  /** Fails if the section has no place, which is better known before it is measured. */
  public void require(String section) throws IOException {
    find(section);
  }

  /** Replaces a section with these tables and their chart, then any other Markdown. */
  public void write(String section, List<Table> tables, List<String> more) throws IOException {
    Place place = find(section);
    List<String> blocks = new ArrayList<>();
    if (!tables.isEmpty()) {
      String chart = CHARTS + "/" + section + ".svg";
      Files.createDirectories(file.resolveSibling(CHARTS));
      Files.writeString(file.resolveSibling(chart), Chart.svg(tables));
      blocks.add("![The ratios in the table below](" + chart + ")");
    }
    tables.forEach(table -> blocks.add(table.markdown()));
    blocks.addAll(more);
    Files.writeString(
        file, place.before() + "\n\n" + String.join("\n\n", blocks) + "\n\n" + place.after());
  }

  private Place find(String section) throws IOException {
    String text = Files.readString(file);
    String begin = "<!-- begin " + section + " -->";
    String end = "<!-- end " + section + " -->";
    int from = text.indexOf(begin);
    int to = text.indexOf(end, from);
    if (from < 0 || to < 0) {
      throw new IOException("%s lacks the lines %s and %s".formatted(file, begin, end));
    }
    return new Place(text.substring(0, from) + begin, text.substring(to));
  }
}
