package io.holdfast.benchmarks;

import io.holdfast.benchmarks.measure.Bench;
import io.holdfast.benchmarks.measure.Settings;
import io.holdfast.benchmarks.report.Page;
import io.holdfast.benchmarks.report.Row;
import io.holdfast.benchmarks.sections.Section;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Runs sections one after another, from the project's root. One that fails stops no other. */
@Command(
    name = "benchmarks/run",
    description = "Measure Holdfast beside its peers, and rewrite docs/performance.md.",
    sortOptions = false)
public final class Main implements Callable<Integer> {
  private record Shortfall(String section, Row row) {}

  private static final class Names extends ArrayList<String> {
    private static final long serialVersionUID = 1;

    Names() {
      super(Section.ALL.stream().map(Section::name).toList());
    }
  }

  @Parameters(
      paramLabel = "SECTION",
      completionCandidates = Names.class,
      description = "Any of ${COMPLETION-CANDIDATES}. Default: all.")
  List<String> names = new Names();

  @Option(names = "--print", description = "Only print. So do --rows, --alone and --scale.")
  boolean print;

  @Option(names = "--rows", paramLabel = "REGEX", description = "Only rows whose names have this.")
  String rows = "";

  @Option(names = "--alone", description = "Leave the peers out, as for a profile.")
  boolean alone;

  @Option(names = "--scale", paramLabel = "X", description = "Less data: 0.01 is a quick check.")
  double scale = 1;

  @Option(
      names = "--round",
      paramLabel = "MILLIS",
      description = "Length of a turn. Default: ${DEFAULT-VALUE}.")
  int roundMillis = 100;

  @Option(
      names = "--page",
      paramLabel = "FILE",
      description = "Write this page, whatever else is given.")
  @Nullable Path otherPage;

  @Option(names = "--help", usageHelp = true, description = "Show this.")
  boolean help;

  private final List<Shortfall> shortfalls = new ArrayList<>();

  public static void main(String[] args) {
    Locale.setDefault(Locale.ROOT);
    CommandLine command =
        new CommandLine(new Main())
            .setExecutionExceptionHandler(
                (failure, _, _) -> {
                  System.err.println("benchmarks: " + failure.getMessage());
                  return 2;
                });
    System.exit(command.execute(args));
  }

  @Override
  public Integer call() throws IOException, InterruptedException {
    if (!(scale > 0 && scale <= 1) || roundMillis < 1) {
      throw new IllegalArgumentException(
          "--scale must be above 0 and at most 1, and --round positive");
    }
    Settings settings =
        new Settings(Pattern.compile(rows), scale, Duration.ofMillis(roundMillis), alone);
    List<Section> sections = names.stream().map(Main::section).toList();
    Optional<Page> page = page();
    if (page.isPresent()) {
      for (Section section : sections) {
        page.get().require(section.name());
      }
    }
    List<String> failed = new ArrayList<>();
    for (Section section : sections) {
      if (!run(section, new Bench(settings), page)) {
        failed.add(section.name());
      }
    }
    printShortfalls();
    if (!failed.isEmpty()) {
      System.err.println("benchmarks: these sections failed, and were not written: " + failed);
    }
    return failed.isEmpty() ? 0 : 1;
  }

  /** Part of a section, or a small one, must not pass for the real thing. */
  private Optional<Page> page() {
    boolean whole = !print && rows.isEmpty() && !alone && scale == 1;
    return Optional.ofNullable(otherPage)
        .or(() -> whole ? Optional.of(Path.of("docs/performance.md")) : Optional.empty())
        .map(Page::new);
  }

  private boolean run(Section section, Bench bench, Optional<Page> page)
      throws IOException, InterruptedException {
    IO.println("\n## " + section.name());
    long start = System.nanoTime();
    try {
      section.cores().take(ProcessHandle.current());
      section.body().measure(bench);
    } catch (Exception e) {
      System.err.println("benchmarks: " + section.name() + " failed: " + e);
      return false;
    } finally {
      bench.rig().stopAll();
    }
    if (page.isPresent()) {
      page.get().write(section.name(), bench.tables(), bench.markdown());
    }
    bench.tables().stream()
        .flatMap(table -> table.rows().stream())
        .filter(Row::missesTarget)
        .forEach(row -> shortfalls.add(new Shortfall(section.name(), row)));
    IO.println("\n%s took %.0f s".formatted(section.name(), (System.nanoTime() - start) / 1e9));
    return true;
  }

  private void printShortfalls() {
    if (!shortfalls.isEmpty()) {
      IO.println("\n## Short of the target, worst first\n");
      shortfalls.stream()
          .sorted(Comparator.comparingDouble(each -> each.row().ratio()))
          .forEach(
              each ->
                  IO.println(
                      "| "
                          + each.section()
                          + " "
                          + each.row().markdown()
                          + " "
                          + each.row().target()
                          + "× |"));
    }
  }

  private static Section section(String name) {
    return Section.ALL.stream()
        .filter(section -> section.name().equals(name))
        .findFirst()
        .orElseThrow(
            () ->
                new IllegalArgumentException(
                    "there is no section " + name + ", only " + new Names()));
  }
}
