package io.holdfast.ops.top;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.protocol.resp.Resp;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Spells names, which are any bytes, as text that has no power over a terminal. */
final class Names {
  private static final Pattern UNSAFE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}\\\\]");
  private static final HexFormat ESCAPES = HexFormat.of().withPrefix("\\x");

  private Names() {}

  /** The key of a row that starts with its database, its first bytes and its length. */
  static String key(List<Resp> row) {
    byte[] start = row.get(1).asBytes();
    return spell(start) + (row.get(2).asLong() > start.length ? "..." : "");
  }

  /** UTF-8 stays as it is. Other bytes, control characters and backslashes become {@code \xNN}. */
  static String spell(byte[] name) {
    String text = new String(name, UTF_8);
    if (Arrays.equals(text.getBytes(UTF_8), name)) {
      return UNSAFE
          .matcher(text)
          .replaceAll(
              found -> Matcher.quoteReplacement(ESCAPES.formatHex(found.group().getBytes(UTF_8))));
    }
    StringBuilder spelt = new StringBuilder();
    for (byte each : name) {
      spelt.append(each > 0 ? spell(new byte[] {each}) : ESCAPES.formatHex(new byte[] {each}));
    }
    return spelt.toString();
  }
}
