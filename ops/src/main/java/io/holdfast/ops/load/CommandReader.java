package io.holdfast.ops.load;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.util.Arrays;
import java.util.Locale;

/**
 * Finds the commands in a replication link, an append-only file or a backup, and leaves each as the
 * bytes it came in. A file's annotations, which are lines that begin with {@code #}, are passed
 * over.
 */
public final class CommandReader {
  private static final int LONGEST_COMMAND = 1 << 30;
  private static final int LONGEST_NAME = 32;

  private final InputStream in;
  private byte[] buffer = new byte[256 << 10];
  private int filled;
  private int start;

  /** These count from {@link #start}, so they hold when the buffer is compacted. */
  private int length;

  private final int[] wordStarts = new int[2];
  private final int[] wordLengths = new int[2];
  private long before;

  public CommandReader(InputStream in) {
    this.in = in;
  }

  /**
   * Moves to the next command, or returns false at the end.
   *
   * @throws EOFException if the input ends inside a command
   * @throws ProtocolException if it holds something else
   */
  public boolean next() throws IOException {
    while (true) {
      before += length;
      start += length;
      length = 0;
      if (!has(1)) {
        return false;
      }
      if (buffer[start] != '#' && buffer[start] != '\n') {
        break;
      }
      for (int b = 0; b != '\n'; ) {
        b = take();
      }
    }
    int words = number('*');
    if (words == 0) {
      throw malformed();
    }
    wordLengths[1] = 0;
    for (int i = 0; i < words; i++) {
      int bytes = number('$');
      if (i < wordStarts.length) {
        wordStarts[i] = length;
        wordLengths[i] = bytes;
      }
      need((long) length + bytes);
      length += bytes;
      if (take() != '\r' || take() != '\n') {
        throw malformed();
      }
    }
    return true;
  }

  /** The command's name or first argument, in lower case, as far as a keyword can reach. */
  public String word(int i) {
    int shown = Math.min(wordLengths[i], LONGEST_NAME);
    return new String(buffer, start + wordStarts[i], shown, ISO_8859_1).toLowerCase(Locale.ROOT);
  }

  /** Whether the command's name is written exactly so. This makes no garbage. */
  public boolean is(String name) {
    boolean same = wordLengths[0] == name.length();
    for (int i = 0; same && i < name.length(); i++) {
      same = buffer[start + wordStarts[0] + i] == name.charAt(i);
    }
    return same;
  }

  /** Where in {@link #bytes} its first argument lies. */
  public int argumentStart() {
    return start + wordStarts[1];
  }

  public int argumentLength() {
    return wordLengths[1];
  }

  public byte[] bytes() {
    return buffer;
  }

  public int start() {
    return start;
  }

  public int length() {
    return length;
  }

  /** How many bytes of the input lie before the command. */
  public long offset() {
    return before;
  }

  private int number(char type) throws IOException {
    if (take() != type) {
      throw malformed();
    }
    long value = 0;
    for (int b = take(); b != '\r'; b = take()) {
      value = 10 * value + (b - '0');
      if (b < '0' || b > '9' || value > LONGEST_COMMAND) {
        throw malformed();
      }
    }
    if (take() != '\n') {
      throw malformed();
    }
    return (int) value;
  }

  private int take() throws IOException {
    need(length + 1L);
    return buffer[start + length++];
  }

  private void need(long bytes) throws IOException {
    if (bytes > LONGEST_COMMAND) {
      throw malformed();
    }
    if (!has((int) bytes)) {
      throw new EOFException("it ends inside the command at byte " + before);
    }
  }

  /** The buffer grows only as bytes arrive, so a damaged length costs nothing. */
  private boolean has(int bytes) throws IOException {
    while (filled - start < bytes) {
      if (filled == buffer.length) {
        int kept = filled - start;
        byte[] from = buffer;
        buffer =
            kept > from.length / 2 ? Arrays.copyOf(from, kept + kept / 2 + from.length / 2) : from;
        System.arraycopy(from, start, buffer, 0, kept);
        start = 0;
        filled = kept;
      }
      int read = in.read(buffer, filled, buffer.length - filled);
      if (read < 0) {
        return false;
      }
      filled += read;
    }
    return true;
  }

  private ProtocolException malformed() {
    return new ProtocolException("there is no command at byte " + before);
  }
}
