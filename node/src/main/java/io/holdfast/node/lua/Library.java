package io.holdfast.node.lua;

import io.holdfast.node.command.CommandException;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The text of a library of functions, and what its {@code #!lua name=...} line says. */
public final class Library {
  public static final int LONGEST_NAME = 256;
  public static final int MOST_FUNCTIONS = 10_000;

  private static final String NAME_OPTION = "name=";
  private static final Pattern NAME = Pattern.compile("\\w+");

  /**
   * What the library's code said of a function when it registered it.
   *
   * @param flags in the order of {@link Script#FLAGS}
   */
  public record Function(String name, @Nullable String description, List<String> flags) {}

  private final byte[] code;
  private final int codeStart;
  private final String name;

  /**
   * By function, its closure, which is good only in the engine's interpreter of that generation.
   */
  long[] callbacks = {};

  long generation;

  /**
   * Reads the first line, and compiles nothing yet.
   *
   * @throws CommandException if that line is malformed
   */
  public Library(byte[] code) {
    if (!Shebang.begins(code)) {
      throw CommandException.error("Missing library metadata");
    }
    Shebang shebang = Shebang.read(code, "Invalid library metadata", "Invalid library metadata");
    this.code = code;
    this.codeStart = shebang.end();
    this.name = nameAmong(shebang.options());
    checkName("Library", name);
    if (!shebang.engine().equalsIgnoreCase("lua")) {
      throw CommandException.error("Engine '" + shebang.engine() + "' not found");
    }
  }

  public String name() {
    return name;
  }

  public byte[] code() {
    return code;
  }

  int codeStart() {
    return codeStart;
  }

  static void checkName(String kind, String name) {
    if (name.length() > LONGEST_NAME) {
      throw CommandException.error(kind + " names can be at most " + LONGEST_NAME + " bytes long");
    } else if (!NAME.matcher(name).matches()) {
      throw CommandException.error(
          kind
              + " names can only contain letters, numbers, or underscores(_) and must be at least one character long");
    }
  }

  private static String nameAmong(List<String> options) {
    String name = null;
    for (String option : options) {
      if (!option.regionMatches(true, 0, NAME_OPTION, 0, NAME_OPTION.length())) {
        throw CommandException.error("Invalid metadata value given: " + option);
      } else if (name != null) {
        throw CommandException.error(
            "Invalid metadata value, name argument was given multiple times");
      }
      name = option.substring(NAME_OPTION.length());
    }
    if (name == null) {
      throw CommandException.error("Library name was not given");
    }
    return name;
  }
}
