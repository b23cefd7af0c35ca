package io.holdfast.node.commands.admin;

import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.node.TestNode;
import io.holdfast.node.command.CommandInfo;
import io.holdfast.node.command.Keys;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Writes the tables of docs/commands.md from the command table, and checks they are current. */
class CommandsPageTest {
  private static final String REGENERATE =
      "mvn test -pl node -am -Dtest=CommandsPageTest -Dregenerate";
  private static final String MARK = "<!-- The rest is generated: " + REGENERATE + " -->\n";

  @RegisterExtension final TestNode node = new TestNode();

  @Test
  void thePageListsEveryCommand() throws IOException {
    Path path = Path.of(System.getProperty("holdfast.root"), "docs/commands.md");
    String page = Files.readString(path);
    StringBuilder expected = new StringBuilder(page.substring(0, page.indexOf(MARK)) + MARK);
    CommandInfo.of(node.node().engine().table()).stream()
        .flatMap(CommandInfo::andChildren)
        .filter(info -> info.command() != null)
        .collect(Collectors.groupingBy(CommandInfo::group, TreeMap::new, Collectors.toList()))
        .forEach(
            (group, infos) -> {
              expected.append("\n## ").append(group).append("\n\n");
              expected.append("| Command | Arguments | Keys | Flags |\n|---|---|---|---|\n");
              infos.forEach(info -> expected.append(row(info)));
            });
    if (Boolean.getBoolean("regenerate")) {
      Files.writeString(path, expected);
    }
    assertThat(path).as("run %s", REGENERATE).hasContent(expected.toString());
  }

  private static String row(CommandInfo info) {
    int nameWords = info.command().nameWords();
    return "| `%s` | %d%s | %s | %s |\n"
        .formatted(
            info.name().replace('|', ' ').toUpperCase(Locale.ROOT),
            Math.abs(info.arity()) - nameWords,
            info.arity() < 0 ? "+" : "",
            keys(info.keys(), nameWords - 1),
            String.join(", ", info.flags()));
  }

  private static String keys(Keys keys, int skipped) {
    if (keys.first() == 0) {
      return keys.any() ? "by arguments" : "";
    }
    String range = Integer.toString(keys.first() - skipped);
    if (keys.last() < 0) {
      range += keys.last() == -1 ? " to last" : " to last but " + (-keys.last() - 1);
    } else if (keys.last() > keys.first()) {
      range += " to " + (keys.last() - skipped);
    }
    return range
        + (keys.step() > 1 ? ", step " + keys.step() : "")
        + (keys.movable() != null ? ", and by arguments" : "");
  }
}
