package io.holdfast.ops.admin;

import io.holdfast.client.ServerConnection;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** A reply to INFO, by field. */
public record Info(Map<String, String> fields) {
  /** The sections named, or else the usual ones. */
  public static Info of(ServerConnection server, String... sections) {
    Object[] words = Stream.concat(Stream.of("INFO"), Stream.of(sections)).toArray();
    return parse(server.call(words).asText(), "\r?\n", ":");
  }

  /** The field's text, which is empty if the server has no such field. */
  public String text(String name) {
    return fields.getOrDefault(name, "");
  }

  public long number(String name) {
    return Long.parseLong(fields.getOrDefault(name, "0"));
  }

  /** The parts of a field such as {@code db0:keys=3,expires=1}. */
  public Info parts(String name) {
    return parse(text(name), ",", "=");
  }

  /** How many keys each database holds. */
  public Map<Integer, Long> keysByDatabase() {
    Map<Integer, Long> keys = new LinkedHashMap<>();
    fields.keySet().stream()
        .filter(name -> name.matches("db\\d+"))
        .forEach(name -> keys.put(Integer.valueOf(name.substring(2)), parts(name).number("keys")));
    return keys;
  }

  public long keys() {
    return keysByDatabase().values().stream().mapToLong(Long::longValue).sum();
  }

  private static Info parse(String text, String between, String within) {
    Map<String, String> fields = new LinkedHashMap<>();
    for (String entry : text.split(between, -1)) {
      String[] sides = entry.split(within, 2);
      if (sides.length == 2) {
        fields.put(sides[0], sides[1]);
      }
    }
    return new Info(fields);
  }
}
