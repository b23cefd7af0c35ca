package io.holdfast.ops;

import io.holdfast.ops.config.Secrets;
import io.holdfast.ops.config.Spelling;
import java.util.Locale;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Puts what is wrong with a command line in one line, with the likely fix. */
final class UsageErrors {
  private UsageErrors() {}

  static String explain(ParameterException mistake) {
    CommandSpec command = mistake.getCommandLine().getCommandSpec();
    String help = "see " + command.qualifiedName() + " --help";
    if (mistake instanceof UnmatchedArgumentException unmatched
        && !unmatched.getUnmatched().isEmpty()) {
      return unknown(unmatched.getUnmatched().getFirst(), command, help);
    }
    String message = String.valueOf(mistake.getMessage());
    if (mistake.getArgSpec() instanceof OptionSpec option && message.startsWith("Invalid value")) {
      return option.longestName() + message.substring(message.indexOf(':'));
    }
    return message.substring(0, 1).toLowerCase(Locale.ROOT) + message.substring(1) + "; " + help;
  }

  /** Never repeats the value of an unknown flag: it may be a secret. */
  private static String unknown(String word, CommandSpec command, String help) {
    if (!word.startsWith("-")) {
      return command.subcommands().isEmpty()
          ? "unexpected argument '" + word + "'; " + help
          : "unknown verb '"
              + word
              + "'"
              + Spelling.hint(word, command.subcommands().keySet(), help);
    }
    String flag = word.split("=", 2)[0];
    String key = flag.replaceFirst("^-+", "");
    return Secrets.KEYS.contains(key)
        ? flag + ": " + Secrets.refusal(key)
        : "unknown flag " + flag + Spelling.hint(flag, command.optionsMap().keySet(), help);
  }
}
