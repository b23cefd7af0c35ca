package io.holdfast.node.lua;

import io.holdfast.node.command.CommandException;
import io.holdfast.protocol.resp.InlineCommand;
import io.holdfast.protocol.resp.RespException;
import java.nio.charset.StandardCharsets;
import java.util.List;
import java.util.Set;

/** A script's text, and the flags of its {@code #!lua flags=...} line if it has one. */
public final class Script {
  private static final String FLAGS = "flags=";
  private static final Set<String> KNOWN_FLAGS =
      Set.of("no-writes", "allow-oom", "allow-stale", "no-cluster", "allow-cross-slot-keys");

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
    codeStart = body.length >= 2 && body[0] == '#' && body[1] == '!' ? readShebang() : 0;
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

  /** Returns where the line ends. Its line break stays in the code, to keep the line numbers. */
  private int readShebang() {
    int end = 0;
    while (body[end] != '\n') {
      if (++end == body.length || end > InlineCommand.MAX_BYTES) {
        throw CommandException.error("Invalid script shebang");
      }
    }
    List<String> words = wordsBefore(end);
    if (!words.getFirst().equals("#!lua")) {
      throw CommandException.error("Unexpected engine in script shebang: " + words.getFirst());
    }
    words.stream().skip(1).forEach(this::readOption);
    return end;
  }

  private List<String> wordsBefore(int end) {
    try {
      return InlineCommand.split(body, 0, end).stream()
          .map(word -> new String(word, StandardCharsets.ISO_8859_1))
          .toList();
    } catch (RespException e) {
      throw CommandException.error("Invalid engine in script shebang");
    }
  }

  private void readOption(String option) {
    if (!option.startsWith(FLAGS)) {
      throw CommandException.error("Unknown lua shebang option: " + option);
    } else if (option.equals(FLAGS)) {
      return;
    }
    for (String flag : option.substring(FLAGS.length()).split(",", -1)) {
      if (!KNOWN_FLAGS.contains(flag)) {
        throw CommandException.error("Unexpected flag in script shebang: " + flag);
      }
      noWrites |= flag.equals("no-writes");
      allowsOom |= flag.equals("allow-oom");
    }
  }
}
