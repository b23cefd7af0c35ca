package io.holdfast.node.memcached;

import io.holdfast.node.memcached.Wire.Frame;
import java.io.IOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A server that follows a {@link Script}. In its replies tokens are numbered as they first appear,
 * so two servers agree only if their tokens change at the same moments.
 */
final class Subject implements AutoCloseable {
  private static final Pattern TOKEN =
      Pattern.compile("(?m)(^VALUE \\S+ \\d+ \\d+ |^(?:VA|HD).* c)(\\d+)");
  private static final Pattern TTL = Pattern.compile("(?m)(^(?:VA|HD).* t)(\\d+)");

  private final Wire text;
  private final Wire binary;
  private final Map<Long, Long> numbers = new HashMap<>(Map.of(0L, 0L));
  private final Map<String, Long> latest = new HashMap<>();

  Subject(int port) throws IOException {
    text = new Wire(port);
    binary = new Wire(port);
  }

  String say(String key, String request) throws IOException {
    String reply = text.say(request.replace(Script.TOKEN, Long.toString(known(key))));
    reply = TOKEN.matcher(reply).replaceAll(m -> "$1" + see(key, Long.parseLong(m.group(2))));
    return TTL.matcher(reply).replaceAll(m -> "$1" + (Long.parseLong(m.group(2)) + 500) / 1000);
  }

  List<Frame> ask(String key, Frame request) throws IOException {
    Frame sent = request.token() == Script.KNOWN_TOKEN ? request.withToken(known(key)) : request;
    return binary.ask(sent).stream().map(r -> r.withToken(see(key, r.token()))).toList();
  }

  private long known(String key) {
    return latest.getOrDefault(key, 0L);
  }

  private long see(String key, long token) {
    if (token != 0) {
      latest.put(key, token);
    }
    return numbers.computeIfAbsent(token, _ -> (long) numbers.size());
  }

  @Override
  public void close() throws IOException {
    text.close();
    binary.close();
  }
}
