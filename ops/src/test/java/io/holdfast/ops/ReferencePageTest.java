package io.holdfast.ops;

import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.partitioningBy;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.ops.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Writes the tables of docs/configuration.md from the verbs' options, and checks they are current.
 */
class ReferencePageTest {
  private static final String REGENERATE =
      "mvn test -pl ops -am -Dtest=ReferencePageTest -Dregenerate";
  private static final String MARK = "<!-- The rest is generated: " + REGENERATE + " -->\n";
  private static final String HEADING =
      "| Flag | Variable | Default | Meaning |\n|---|---|---|---|\n";

  /** A setting that this many verbs have is described once, at the end. */
  private static final int SHARED_BY = 3;

  @Test
  void thePageListsEverySetting() throws IOException {
    Path path = Path.of(System.getProperty("holdfast.root"), "docs/configuration.md");
    String page = Files.readString(path);
    var expected = new StringBuilder(page.substring(0, page.indexOf(MARK))).append(MARK);
    List<CommandSpec> verbs =
        Main.commandLine().getSubcommands().values().stream()
            .map(CommandLine::getCommandSpec)
            .toList();
    Map<String, List<String>> verbsByRow = verbsByRow(verbs);
    verbs.forEach(verb -> section(verb, verbsByRow, expected));
    sharedSection(verbsByRow, expected);
    if (Boolean.getBoolean("regenerate")) {
      Files.writeString(path, expected);
    }
    assertThat(path).as("run %s", REGENERATE).hasContent(expected.toString());
  }

  private static Map<String, List<String>> verbsByRow(List<CommandSpec> verbs) {
    Map<String, List<String>> names = new LinkedHashMap<>();
    for (CommandSpec verb : verbs) {
      Settings.of(verb)
          .forEach(
              setting ->
                  names.computeIfAbsent(row(setting), _ -> new ArrayList<>()).add(verb.name()));
    }
    return names;
  }

  private static void section(
      CommandSpec verb, Map<String, List<String>> verbsByRow, StringBuilder page) {
    page.append("\n## ").append(verb.name()).append("\n\n");
    page.append(String.join(" ", verb.usageMessage().description())).append("\n");
    Map<Boolean, List<OptionSpec>> isShared =
        Settings.of(verb)
            .collect(partitioningBy(setting -> verbsByRow.get(row(setting)).size() >= SHARED_BY));
    if (!isShared.get(false).isEmpty()) {
      page.append("\n").append(HEADING);
      isShared.get(false).forEach(setting -> page.append(row(setting)));
    }
    page.append(
        isShared.get(true).stream()
            .map(setting -> "`" + setting.longestName() + "`")
            .collect(joining(", ", "\n[Common flags](#common-flags): ", ".\n")));
  }

  private static void sharedSection(Map<String, List<String>> verbsByRow, StringBuilder page) {
    page.append("\n## Common flags\n\n").append(HEADING);
    verbsByRow.forEach(
        (row, verbs) -> {
          if (verbs.size() >= SHARED_BY) {
            page.append(row);
          }
        });
  }

  private static String row(OptionSpec setting) {
    boolean isSwitch = setting.typeInfo().isBoolean();
    return "| `%s` | `%s` | %s | %s |\n"
        .formatted(
            setting.longestName() + (isSwitch ? "" : " " + setting.paramLabel()),
            Settings.variable(Settings.key(setting)),
            isSwitch
                ? "off"
                : setting.defaultValue() == null ? "" : setting.defaultValue().replace(",", ", "),
            String.join(" ", setting.description()).replace("*", "\\*"));
  }
}
