package io.holdfast.ops.config;

import static java.util.stream.Collectors.toSet;

import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import java.nio.file.Path;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import picocli.CommandLine;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;

/**
 * The one precedence: a flag, then a {@code HOLDFAST_*} variable, then the verb's section of the
 * YAML file, then the file's top level, then the default.
 */
public final class Settings {
  private static final String PREFIX = "HOLDFAST_";
  private static final String CONFIG = "--config";

  private final ParseResult flags;
  private final CommandSpec verb;
  private final Map<String, CommandLine> verbs;

  private Settings(ParseResult flags) {
    this.flags = flags;
    this.verb = flags.commandSpec();
    this.verbs = verb.root().subcommands();
  }

  /** Fills in the settings of a parsed verb that its {@code flags} left open. */
  public static void fill(ParseResult flags, Map<String, String> environment, Terminal terminal) {
    var settings = new Settings(flags);
    String file = environment.getOrDefault(PREFIX + "CONFIG", "");
    // The option is inherited, so this holds it whether it came before the verb or after.
    Path flag = settings.verb.findOption(CONFIG).getValue();
    Path path = flag != null ? flag : Path.of(file);
    if (!path.toString().isEmpty()) {
      settings.fromFile(ConfigFile.read(path));
    }
    settings.fromEnvironment(environment);
    settings.warnOfMisspelt(environment.keySet(), terminal);
  }

  /** The options of a verb that are settings. */
  public static Stream<OptionSpec> of(CommandSpec verb) {
    return verb.options().stream().filter(option -> !option.inherited() && !option.hidden());
  }

  public static String key(OptionSpec setting) {
    return setting.longestName().substring("--".length());
  }

  public static String variable(String key) {
    return PREFIX + key.toUpperCase(Locale.ROOT).replace('-', '_');
  }

  private void fromFile(List<ConfigFile.Entry> entries) {
    entries.forEach(this::checkKnown);
    for (String section : List.of("", verb.name())) {
      for (ConfigFile.Entry entry : entries) {
        OptionSpec setting = verb.findOption("--" + entry.key());
        if (setting != null && entry.section().equals(section)) {
          set(setting, entry.value(), entry.place() + ": " + entry.key());
        }
      }
    }
  }

  private void checkKnown(ConfigFile.Entry entry) {
    Set<String> keys = keys(verbs.values());
    if (!entry.section().isEmpty()) {
      CommandLine section = verbs.get(entry.section());
      if (section == null) {
        throw new Failure(
            "%s: %s stands under '%s', which is not a verb%s"
                .formatted(
                    entry.place(),
                    entry.key(),
                    entry.section(),
                    Spelling.hint(entry.section(), verbs.keySet(), "move it to the top level")));
      }
      keys = keys(List.of(section));
    } else if (verbs.containsKey(entry.key()) && entry.value().isEmpty()) {
      return; // A section whose lines are all commented out.
    }
    if (Secrets.KEYS.contains(entry.key())) {
      throw new Failure(entry.place() + ": " + Secrets.refusal(entry.key()));
    }
    if (!keys.contains(entry.key())) {
      String owner = entry.section().isEmpty() ? verb.name() : entry.section();
      throw new Failure(
          "%s: unknown setting '%s'%s"
              .formatted(
                  entry.place(),
                  entry.key(),
                  Spelling.hint(entry.key(), keys, "see holdfast " + owner + " --help")));
    }
  }

  private void fromEnvironment(Map<String, String> environment) {
    for (OptionSpec setting : of(verb).toList()) {
      String variable = variable(key(setting));
      String text = environment.getOrDefault(variable, "");
      if (!text.isEmpty()) {
        set(setting, text, variable);
      }
    }
  }

  /** Other programs may use the prefix, so only a near miss is worth a word, and none is fatal. */
  private void warnOfMisspelt(Set<String> variables, Terminal terminal) {
    Set<String> known = new HashSet<>();
    Stream.of(keys(verbs.values()), Secrets.KEYS, Set.of("config"))
        .flatMap(Set::stream)
        .forEach(key -> known.add(variable(key)));
    for (String name : variables) {
      if (name.startsWith(PREFIX) && !known.contains(name)) {
        Spelling.closest(name, known)
            .ifPresent(
                meant -> terminal.remark("ignoring " + name + "; did you mean " + meant + "?"));
      }
    }
  }

  /** A bad value is refused even if a flag overrides it: one day the flag will be gone. */
  private void set(OptionSpec setting, String text, String place) {
    try {
      Object value = Values.parse(setting.type(), text);
      if (!flags.hasMatchedOption(setting)) {
        setting.setValue(value);
      }
    } catch (TypeConversionException e) {
      throw new Failure(place + ": " + e.getMessage(), e);
    }
  }

  private static Set<String> keys(Collection<CommandLine> verbs) {
    return verbs.stream()
        .flatMap(verb -> of(verb.getCommandSpec()))
        .map(Settings::key)
        .collect(toSet());
  }
}
