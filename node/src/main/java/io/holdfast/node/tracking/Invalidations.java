package io.holdfast.node.tracking;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.session.Push;
import java.util.List;

/**
 * The messages that tell a client of changes. None waits for a commit: a client that reads again at
 * once has that reply held instead.
 */
final class Invalidations {
  private static final String PUSH = ">2\r\n$10\r\ninvalidate\r\n";
  private static final String MESSAGE = "*3\r\n$7\r\nmessage\r\n$20\r\n__redis__:invalidate\r\n";

  private Invalidations() {}

  /** For RESP3. */
  static Push push(List<byte[]> keys) {
    return of(PUSH + (keys.isEmpty() ? "_\r\n" : array(keys)));
  }

  /** For a subscriber in RESP2. */
  static Push message(List<byte[]> keys) {
    return of(MESSAGE + (keys.isEmpty() ? "$-1\r\n" : array(keys)));
  }

  static Push brokenRedirect(long target) {
    return of(">2\r\n$21\r\ntracking-redir-broken\r\n:" + target + "\r\n");
  }

  private static String array(List<byte[]> keys) {
    StringBuilder text = new StringBuilder().append('*').append(keys.size()).append("\r\n");
    for (byte[] key : keys) {
      text.append('$').append(key.length).append("\r\n");
      text.append(new String(key, ISO_8859_1)).append("\r\n");
    }
    return text.toString();
  }

  private static Push of(String message) {
    return new Push(message.getBytes(ISO_8859_1), 0);
  }
}
