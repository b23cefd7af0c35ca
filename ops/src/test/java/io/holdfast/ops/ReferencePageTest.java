package io.holdfast.ops;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.ops.config.Settings;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;

/**
 * Writes the tables of docs/configuration.md from the verbs' options, and checks they are current.
 */
class ReferencePageTest {
  private static final String REGENERATE =
      "mvn test -pl ops -am -Dtest=ReferencePageTest -Dregenerate";
  private static final String MARK = "<!-- The rest is generated: " + REGENERATE + " -->\n";

  @Test
  void thePageListsEverySetting() throws IOException {
    Path path = Path.of(System.getProperty("holdfast.root"), "docs/configuration.md");
    String page = Files.readString(path);
    var expected = new StringBuilder(page.substring(0, page.indexOf(MARK))).append(MARK);
    Main.commandLine()
        .getSubcommands()
        .values()
        .forEach(verb -> section(verb.getCommandSpec(), expected));
    if (Boolean.getBoolean("regenerate")) {
      Files.writeString(path, expected);
    }
    assertThat(path).as("run %s", REGENERATE).hasContent(expected.toString());
  }

  private static void section(CommandSpec verb, StringBuilder page) {
    page.append("\n## ").append(verb.name()).append("\n\n");
    page.append(String.join(" ", verb.usageMessage().description())).append("\n\n");
    page.append("| Flag | Variable | Default | Meaning |\n|---|---|---|---|\n");
    Settings.of(verb).map(ReferencePageTest::row).forEach(page::append);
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
