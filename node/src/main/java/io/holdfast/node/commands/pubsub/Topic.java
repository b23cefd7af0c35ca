package io.holdfast.node.commands.pubsub;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.session.Push;
import io.holdfast.node.session.Session;
import io.holdfast.protocol.Glob;
import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A channel or a pattern, and the clients that listen to it. Names are Latin-1. */
final class Topic {
  /** A body up to this long joins its head, so that each listener makes one copy and not two. */
  private static final int LONGEST_JOINED = 256;

  /** What every message begins with, after its type. */
  private final String opening;

  private final @Nullable Glob pattern;
  private final Set<Session> listeners = new LinkedHashSet<>(2);

  Topic(Kind kind, String name) {
    this.opening = (kind == Kind.PATTERN ? 4 : 3) + "\r\n" + bulk(kind.message) + bulk(name);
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

  /** The listeners of one protocol share one message. */
  synchronized void send(String channel, byte[] body, long offset) {
    Push resp2 = null;
    Push resp3 = null;
    for (Session session : listeners) {
      if (session.protocol == 3) {
        resp3 = resp3 == null ? message('>', channel, body, offset) : resp3;
        session.link.push(resp3);
      } else {
        resp2 = resp2 == null ? message('*', channel, body, offset) : resp2;
        session.link.push(resp2);
      }
    }
  }

  private Push message(char type, String channel, byte[] body, long offset) {
    String words = pattern == null ? opening : opening + bulk(channel);
    byte[] head = (type + words + '$' + (body.length - 2) + "\r\n").getBytes(ISO_8859_1);
    if (body.length > LONGEST_JOINED) {
      return new Push(head, body, offset);
    }
    byte[] whole = Arrays.copyOf(head, head.length + body.length);
    System.arraycopy(body, 0, whole, head.length, body.length);
    return new Push(whole, offset);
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
