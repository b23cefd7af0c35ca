package io.holdfast.protocol.resp;

import java.io.ByteArrayOutputStream;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/**
 * Splits a typed line into words, by Redis's rules. Double quotes take C escapes and {@code \xHH};
 * single quotes take only {@code \'}; a closing quote must end its word.
 */
public final class InlineCommand {
  /** The longest inline request a server accepts. */
  public static final int MAX_BYTES = 64 * 1024;

  private final byte[] line;
  private final int end;
  private final ByteArrayOutputStream word = new ByteArrayOutputStream();
  private int at;

  private InlineCommand(byte[] line, int offset, int length) {
    this.line = line;
    this.at = offset;
    this.end = offset + length;
  }

  /**
   * Returns the words of a line; none if it is blank.
   *
   * @throws RespException if the quotes are unbalanced
   */
  public static List<byte[]> split(byte[] line, int offset, int length) {
    return new InlineCommand(line, offset, length).words();
  }

  private List<byte[]> words() {
    List<byte[]> words = new ArrayList<>();
    while (at < end) {
      if (isSpace(line[at])) {
        at++;
      } else {
        readWord();
        words.add(word.toByteArray());
        word.reset();
      }
    }
    return words;
  }

  private void readWord() {
    while (at < end && !isSpace(line[at])) {
      byte next = line[at++];
      if (next == '"' || next == '\'') {
        readQuoted(next);
      } else {
        word.write(next);
      }
    }
  }

  private void readQuoted(byte quote) {
    while (at < end) {
      byte next = line[at++];
      if (next == quote) {
        if (at == end || isSpace(line[at])) {
          return;
        }
        break;
      }
      boolean escapes = next == '\\' && at < end && (quote == '"' || line[at] == quote);
      word.write(escapes ? readEscape() : next);
    }
    throw new RespException("unbalanced quotes in request");
  }

  private int readEscape() {
    byte next = line[at++];
    if (next == 'x' && isHex(at) && isHex(at + 1)) {
      at += 2;
      return HexFormat.fromHexDigit(line[at - 2]) << 4 | HexFormat.fromHexDigit(line[at - 1]);
    }
    return switch (next) {
      case 'n' -> '\n';
      case 'r' -> '\r';
      case 't' -> '\t';
      case 'b' -> '\b';
      case 'a' -> 7;
      default -> next;
    };
  }

  private boolean isHex(int index) {
    return index < end && HexFormat.isHexDigit(line[index]);
  }

  private static boolean isSpace(byte b) {
    return b == ' ' || (b >= '\t' && b <= '\r');
  }
}
