package io.holdfast.node.lua;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.command.CommandException;
import io.holdfast.protocol.resp.InlineCommand;
import io.holdfast.protocol.resp.RespException;
import java.util.List;

/**
 * The {@code #!lua ...} line of a script or library.
 *
 * @param end where the code begins. The line break stays in it, to keep the line numbers.
 */
record Shebang(String engine, List<String> options, int end) {
  static boolean begins(byte[] body) {
    return body.length >= 2 && body[0] == '#' && body[1] == '!';
  }

  /** Fails with one of these errors if the line has no end, or if its quotes do not match. */
  static Shebang read(byte[] body, String unended, String misquoted) {
    int end = 0;
    while (body[end] != '\n') {
      if (++end == body.length || end > InlineCommand.MAX_BYTES) {
        throw CommandException.error(unended);
      }
    }
    try {
      List<String> words =
          InlineCommand.split(body, 0, end).stream()
              .map(word -> new String(word, ISO_8859_1))
              .toList();
      return new Shebang(words.getFirst().substring(2), words.subList(1, words.size()), end);
    } catch (RespException e) {
      throw CommandException.error(misquoted);
    }
  }
}
