package io.holdfast.node.lua;

import io.holdfast.node.command.CommandException;
import java.util.List;

/** A script's text, and the flags of its {@code #!lua flags=...} line if it has one. */
public final class Script {
  /** Those of scripts and of functions, in the order in which Valkey lists them. */
  static final List<String> FLAGS =
      List.of("no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys");

  private static final String FLAGS_OPTION = "flags=";

  private final String digest;
  private final byte[] body;
  private final int codeStart;
  private boolean noWrites;
  private boolean allowsOom;

  /** The compiled function, which is good only in the engine's interpreter of that generation. */
  long function;

  long generation;

  /**
   * Reads the first line, and compiles nothing yet.
   *
   * @throws CommandException if that line is malformed
   */
  public Script(String digest, byte[] body) {
    this.digest = digest;
    this.body = body;
    codeStart = Shebang.begins(body) ? readShebang() : 0;
  }

  public String digest() {
    return digest;
  }

  public byte[] body() {
    return body;
  }

  /** Whether it has a shebang, and so is checked before it runs and not only at each command. */
  public boolean declaresFlags() {
    return codeStart != 0;
  }

  public boolean declaresNoWrites() {
    return noWrites;
  }

  public boolean allowsOom() {
    return allowsOom;
  }

  int codeStart() {
    return codeStart;
  }

  /** Returns where the code begins. */
  private int readShebang() {
    Shebang shebang =
        Shebang.read(body, "Invalid script shebang", "Invalid engine in script shebang");
    if (!shebang.engine().equals("lua")) {
      throw CommandException.error("Unexpected engine in script shebang: #!" + shebang.engine());
    }
    shebang.options().forEach(this::readOption);
    return shebang.end();
  }

  private void readOption(String option) {
    if (!option.startsWith(FLAGS_OPTION)) {
      throw CommandException.error("Unknown lua shebang option: " + option);
    } else if (option.equals(FLAGS_OPTION)) {
      return;
    }
    for (String flag : option.substring(FLAGS_OPTION.length()).split(",", -1)) {
      if (!FLAGS.contains(flag)) {
        throw CommandException.error("Unexpected flag in script shebang: " + flag);
      }
      noWrites |= flag.equals("no-writes");
      allowsOom |= flag.equals("allow-oom");
    }
  }
}
