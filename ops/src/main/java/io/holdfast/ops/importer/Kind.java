package io.holdfast.ops.importer;

import io.holdfast.client.ServerConnection;
import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The types we copy, and the commands that read and write each. */
enum Kind {
  STRING("SET"),
  LIST("RPUSH"),
  SET("SADD"),
  HASH("HSET"),
  ZSET("ZADD");

  /** Part of a value, and where the next part starts: at {@link #START} again if there is none. */
  record Page(List<Resp> items, String next) {}

  static final String START = "0";
  private static final int PAGE_ITEMS = 500;

  private final String writer;

  Kind(String writer) {
    this.writer = writer;
  }

  static Optional<Kind> of(String type) {
    return Stream.of(values()).filter(kind -> kind.name().equalsIgnoreCase(type)).findAny();
  }

  /** The command that reads a whole value, for {@link #items}. */
  List<Object> read(byte[] key) {
    return switch (this) {
      case STRING -> List.of("GET", key);
      case LIST -> List.of("LRANGE", key, 0, -1);
      case SET -> List.of("SMEMBERS", key);
      case HASH -> List.of("HGETALL", key);
      case ZSET -> List.of("ZRANGE", key, 0, -1, "WITHSCORES");
    };
  }

  /** Empty if the key is gone. */
  List<Resp> items(Resp reply) {
    return reply.isNil() ? List.of() : this == STRING ? List.of(reply) : reply.asList();
  }

  /** Reads part of a large value. A string comes whole, or a change could tear it. */
  Page page(ServerConnection source, byte[] key, String cursor) {
    return switch (this) {
      case STRING -> new Page(items(source.call("GET", key)), START);
      case LIST -> {
        long from = Long.parseLong(cursor);
        List<Resp> items = source.call("LRANGE", key, from, from + PAGE_ITEMS - 1).asList();
        yield new Page(items, items.size() < PAGE_ITEMS ? START : "" + (from + PAGE_ITEMS));
      }
      case SET, HASH, ZSET -> {
        String scan = name().charAt(0) + "SCAN";
        List<Resp> reply = source.call(scan, key, cursor, "COUNT", PAGE_ITEMS).asList();
        yield new Page(reply.get(1).asList(), reply.get(0).asText());
      }
    };
  }

  /** The command that adds what was read to {@code key}. */
  List<Object> write(byte[] key, List<Resp> items) {
    List<Object> command = new ArrayList<>(List.of(writer, key));
    items.forEach(item -> command.add(item.asBytes()));
    for (int at = 2; this == ZSET && at < command.size(); at += 2) {
      Collections.swap(command, at, at + 1); // Read as member and score, written the other way.
    }
    return command;
  }
}
