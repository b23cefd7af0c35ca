package io.holdfast.benchmarks.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.benchmarks.sections.Section;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import javax.xml.parsers.DocumentBuilderFactory;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.w3c.dom.Document;

class PageTest {
  private static final String PAGE =
      """
      Prose.
      <!-- begin a -->
      old
      <!-- end a -->
      More prose.
      <!-- begin b -->
      kept
      <!-- end b -->
      """;

  @TempDir Path dir;

  @Test
  void rewritesOneSectionAndShowsWhatWasLost() throws IOException {
    Table table = table(Table.Better.MORE);
    table.add("won", 1.5, List.of(new Figure(4000, 0.25, true), Figure.of(2000), Figure.of(9)));
    table.add("short", 1.5, figures(12, 5, 10));
    table.add("behind", 1, figures(8, 10, 5));
    table.add("level", 1, figures(999, 1000, 5));
    Page page = new Page(Files.writeString(dir.resolve("page.md"), PAGE));

    page.write("a", List.of(table), List.of());
    page.write("a", List.of(table), List.of());

    String section =
        """

        ![The ratios in the table below](charts/a.svg)

        | Rate | Ours | One | Other | Ratio |
        |---|--:|--:|--:|--:|
        | won | 4,000 (0.25) † | 2,000 | 9.00 | 2.00× |
        | short | 12.0 | 5.00 | 10.0 | 1.20× |
        | behind | 8.00 | 10.0 | 5.00 | **0.80× lost** |
        | level | 999 | 1,000 | 5.00 | 1.00× |
        """;
    assertThat(page.file()).content(UTF_8).isEqualTo(PAGE.replace("old", section));
  }

  @Test
  void comparesATimeWithTheShortestOfTheRest() {
    Table table = table(Table.Better.LESS);
    table.add("time", 1, figures(2, 10, 6));
    assertThat(table.rows().getFirst().ratio()).isEqualTo(3);
  }

  @Test
  void drawsNamesAsTextAndALossToTheLeft() throws Exception {
    Table table = table(Table.Better.MORE);
    table.add("<a & b>", 1, figures(1, 2, 2));
    new Page(Files.writeString(dir.resolve("page.md"), PAGE)).write("a", List.of(table), List.of());

    Path file = dir.resolve("charts/a.svg");
    Document chart = DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(file.toFile());
    assertThat(chart.getDocumentElement().getTextContent()).contains("<a & b>", "0.50×");
    assertThat(file).content(UTF_8).containsPattern("x=\"440\" .* width=\"90\" .*#c8372d");
  }

  @Test
  void leavesAPageWithoutTheMarkersAlone() throws IOException {
    String unclosed = PAGE.replace("<!-- end a -->", "");
    Page page = new Page(Files.writeString(dir.resolve("page.md"), unclosed));
    assertThatThrownBy(() -> page.write("a", List.of(), List.of("new")))
        .hasMessageContaining("<!-- end a -->");
    assertThat(page.file()).hasContent(unclosed);
  }

  @Test
  void thePerformancePageHasAPlaceForEachSectionAndNoOther() throws IOException {
    Path file = Path.of(System.getProperty("holdfast.root"), "docs/performance.md");
    for (String marker : List.of("<!-- begin ", "<!-- end ")) {
      assertThat(Files.readAllLines(file))
          .filteredOn(line -> line.startsWith(marker))
          .containsExactlyInAnyOrderElementsOf(
              Section.ALL.stream().map(section -> marker + section.name() + " -->").toList());
    }
  }

  private static Table table(Table.Better better) {
    return new Table("Rate", better, List.of("Ours", "One", "Other"), _ -> {});
  }

  private static List<Figure> figures(double... values) {
    return Arrays.stream(values).mapToObj(Figure::of).toList();
  }
}
