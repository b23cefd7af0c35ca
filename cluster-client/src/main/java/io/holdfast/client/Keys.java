package io.holdfast.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;

/**
 * Lets any bytes be a key or a field's name.
 *
 * <p>Names are strings, sent as UTF-8. A byte that is not part of valid UTF-8 is held in a string
 * as one of the lone surrogates U+DC80 to U+DCFF, which no text contains; the scheme is that of
 * Python's PEP 383. So every method takes binary keys, {@code "user:" + Keys.of(id)} works, and a
 * key that a scan returns names that same key.
 */
public final class Keys {
  private static final int ESCAPE = 0xDC00;
  private static final char REPLACEMENT = 0xFFFD;

  private Keys() {}

  /** Returns the string that stands for these bytes. */
  public static String of(byte[] bytes) {
    String text = new String(bytes, UTF_8);
    if (text.indexOf(REPLACEMENT) < 0) {
      return text;
    }
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer out = CharBuffer.allocate(bytes.length);
    while (decoder.decode(in, out, true).isError()) {
      out.put((char) (ESCAPE | Byte.toUnsignedInt(in.get())));
    }
    return out.flip().toString();
  }

  /** Returns the bytes that a key stands for. */
  public static byte[] bytes(String key) {
    int escape = nextEscape(key, 0);
    if (escape < 0) {
      return key.getBytes(UTF_8);
    }
    ByteArrayOutputStream out = new ByteArrayOutputStream(key.length());
    int from = 0;
    for (; escape >= 0; escape = nextEscape(key, from)) {
      out.writeBytes(key.substring(from, escape).getBytes(UTF_8));
      out.write(key.charAt(escape));
      from = escape + 1;
    }
    out.writeBytes(key.substring(from).getBytes(UTF_8));
    return out.toByteArray();
  }

  private static int nextEscape(String key, int from) {
    for (int i = from; i < key.length(); i++) {
      if ((key.charAt(i) & 0xFF80) == (ESCAPE | 0x80)
          && (i == 0 || !Character.isHighSurrogate(key.charAt(i - 1)))) {
        return i;
      }
    }
    return -1;
  }
}
