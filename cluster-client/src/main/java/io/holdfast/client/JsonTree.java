package io.holdfast.client;

import java.util.ArrayList;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A JSON value from a server, read without a library. Whatever is not valid, or not of the kind
 * asked for, throws {@link IllegalArgumentException}.
 *
 * @param value a map, a list, the text of a string, number or boolean, or null
 */
record JsonTree(@Nullable Object value) {
  static JsonTree parse(String json) {
    Parser parser = new Parser(json);
    JsonTree node = parser.value(0);
    parser.skipSpace();
    parser.require(parser.at == json.length());
    return node;
  }

  JsonTree get(String name) {
    return fields().getOrDefault(name, new JsonTree(null));
  }

  @SuppressWarnings("unchecked") // The parser makes no other map.
  Map<String, JsonTree> fields() {
    return as(Map.class);
  }

  @SuppressWarnings("unchecked") // The parser makes no other list.
  List<JsonTree> items() {
    return as(List.class);
  }

  String text() {
    return as(String.class);
  }

  long number() {
    return Long.parseLong(text());
  }

  private <T> T as(Class<T> kind) {
    if (!kind.isInstance(value)) {
      throw new IllegalArgumentException("expected a " + kind.getSimpleName() + " in JSON");
    }
    return kind.cast(value);
  }

  private static final class Parser {
    private static final int MAX_DEPTH = 64;
    private static final Pattern LITERAL = Pattern.compile("null|true|false|-?\\d[\\d.eE+-]*");
    private static final String ESCAPES = "\"\\/bfnrt";
    private static final String ESCAPED = "\"\\/\b\f\n\r\t";

    private final String json;
    private int at;

    Parser(String json) {
      this.json = json;
    }

    JsonTree value(int depth) {
      require(depth < MAX_DEPTH);
      if (takes('{')) {
        Map<String, JsonTree> fields = new LinkedHashMap<>();
        while (!takes('}')) {
          require((fields.isEmpty() || takes(',')) && takes('"'));
          String name = restOfString();
          require(takes(':'));
          fields.put(name, value(depth + 1));
        }
        return new JsonTree(fields);
      } else if (takes('[')) {
        List<JsonTree> items = new ArrayList<>();
        while (!takes(']')) {
          require(items.isEmpty() || takes(','));
          items.add(value(depth + 1));
        }
        return new JsonTree(items);
      } else if (takes('"')) {
        return new JsonTree(restOfString());
      }
      Matcher literal = LITERAL.matcher(json).region(at, json.length());
      require(literal.lookingAt());
      at = literal.end();
      return new JsonTree(literal.group().equals("null") ? null : literal.group());
    }

    private String restOfString() {
      StringBuilder text = new StringBuilder();
      for (char c = next(); c != '"'; c = next()) {
        text.append(c == '\\' ? escaped(next()) : c);
      }
      return text.toString();
    }

    private char escaped(char code) {
      if (code == 'u') {
        return (char)
            HexFormat.fromHexDigits(new String(new char[] {next(), next(), next(), next()}));
      }
      require(ESCAPES.indexOf(code) >= 0);
      return ESCAPED.charAt(ESCAPES.indexOf(code));
    }

    private char next() {
      require(at < json.length());
      return json.charAt(at++);
    }

    private boolean takes(char wanted) {
      skipSpace();
      boolean found = at < json.length() && json.charAt(at) == wanted;
      at += found ? 1 : 0;
      return found;
    }

    void skipSpace() {
      while (at < json.length() && json.charAt(at) <= ' ') {
        at++;
      }
    }

    void require(boolean valid) {
      if (!valid) {
        throw new IllegalArgumentException("not valid JSON at character " + at);
      }
    }
  }
}
