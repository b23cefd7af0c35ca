package io.holdfast.node.command.pubsub;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.command.Session;
import io.holdfast.node.memory.Mem;
import io.holdfast.protocol.Glob;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A channel or a pattern, and the clients that listen to it. Names are Latin-1. */
final class Topic {
  private final Kind kind;
  private final String name;
  private final @Nullable Glob pattern;
  private final Set<Session> listeners = new LinkedHashSet<>(2);

  Topic(Kind kind, String name) {
    this.kind = kind;
    this.name = name;
    this.pattern = kind == Kind.PATTERN ? new Glob(name.getBytes(ISO_8859_1)) : null;
  }

  boolean matches(byte[] channel) {
    return pattern != null && pattern.matches(channel);
  }

  synchronized int size() {
    return listeners.size();
  }

  synchronized void add(Session session) {
    listeners.add(session);
  }

  /** Once this returns, nothing more of this topic is pushed to the session. */
  synchronized void remove(Session session) {
    listeners.remove(session);
  }

  synchronized void dismiss() {
    listeners.forEach(session -> session.link.close());
  }

  /** All listeners share the one body, and those of one protocol the head that goes before it. */
  synchronized void send(String channel, byte[] body, long offset) {
    String words =
        pattern == null
            ? "3\r\n" + bulk(kind.message) + bulk(channel)
            : "4\r\n" + bulk(kind.message) + bulk(name) + bulk(channel);
    byte[] array = ("*" + words + "$" + (body.length - 2) + "\r\n").getBytes(ISO_8859_1);
    byte[] push = array.clone();
    push[0] = '>';
    for (Session session : listeners) {
      session.link.push(session.protocol == 3 ? push : array, body, offset);
    }
  }

  /** A message's bytes with the line end that closes them. */
  static byte[] body(long address, int length) {
    byte[] body = new byte[length + 2];
    Mem.copyOut(address, body, 0, length);
    body[length] = '\r';
    body[length + 1] = '\n';
    return body;
  }

  static byte[] body(String message) {
    return (message + "\r\n").getBytes(ISO_8859_1);
  }

  private static String bulk(String text) {
    return "$" + text.length() + "\r\n" + text + "\r\n";
  }
}
