package io.holdfast.client;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.protocol.resp.RespEncoder;
import io.holdfast.protocol.resp.RespParser;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** A RESP3 server on loopback whose commands a test scripts. Each connection has a thread. */
class FakeServer implements AutoCloseable {
  /** Answers a request. Null sends nothing. */
  interface Handler {
    Resp handle(Session session, List<Resp> words) throws Exception;
  }

  final Set<Session> sessions = ConcurrentHashMap.newKeySet();
  private final ServerSocket listener;
  private final Map<String, Handler> handlers = new ConcurrentHashMap<>();
  private final Map<String, AtomicInteger> counts = new ConcurrentHashMap<>();

  FakeServer(String mode) {
    try {
      listener = new ServerSocket(0, 500, InetAddress.getLoopbackAddress());
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    on("HELLO", (session, words) -> Resp.of(Map.of("mode", mode)));
    on("PING", (session, words) -> new Resp.Simple("PONG"));
    on("READONLY", (session, words) -> Resp.Simple.OK);
    on(
        "SUBSCRIBE",
        (session, words) -> {
          session.channels.add(words.get(1).asText());
          return Resp.push("subscribe", words.get(1), 1);
        });
    daemon(this::accept);
  }

  Address address() {
    return new Address("127.0.0.1", listener.getLocalPort());
  }

  final void on(String command, Handler handler) {
    handlers.put(command, handler);
  }

  Handler handler(String command) {
    return handlers.get(command);
  }

  int count(String command) {
    return counts.computeIfAbsent(command, name -> new AtomicInteger()).get();
  }

  void publish(String channel, String message) {
    sessions.stream()
        .filter(session -> session.channels.contains(channel))
        .forEach(session -> session.send(Resp.push("message", channel, message)));
  }

  void dropConnections() {
    sessions.forEach(Session::close);
  }

  Resp dispatch(Session session, List<Resp> words) throws Exception {
    String name = words.get(0).asText();
    counts.computeIfAbsent(name, key -> new AtomicInteger()).incrementAndGet();
    Handler handler = handlers.get(name);
    return handler == null ? new Resp.Err("ERR unknown command") : handler.handle(session, words);
  }

  private void accept() {
    try {
      while (true) {
        Session session = new Session(listener.accept());
        sessions.add(session);
        if (listener.isClosed()) {
          session.close();
        }
        daemon(session::serve);
      }
    } catch (IOException closed) {
      dropConnections();
    }
  }

  private static void daemon(Runnable task) {
    Thread thread = new Thread(task);
    thread.setDaemon(true);
    thread.start();
  }

  @Override
  public void close() throws IOException {
    listener.close();
    dropConnections();
  }

  /** One connection. */
  final class Session {
    final Set<String> channels = ConcurrentHashMap.newKeySet();

    /** While set, requests vanish, as on a network that has forgotten the connection. */
    volatile boolean blackHole;

    /** While set, requests run but their replies vanish. */
    volatile boolean mute;

    List<List<Resp>> queued;
    private final Socket socket;

    Session(Socket socket) throws IOException {
      this.socket = socket;
      socket.setTcpNoDelay(true);
    }

    private void serve() {
      RespParser parser = RespParser.forRequests(1 << 28);
      ByteBuf in = Unpooled.buffer();
      try {
        while (in.discardReadBytes().writeBytes(socket.getInputStream(), 16_384) >= 0) {
          for (Resp request; !socket.isClosed() && (request = parser.parse(in)) != null; ) {
            send(blackHole ? null : dispatch(this, request.asList()));
          }
        }
        close();
      } catch (Exception broken) {
        close();
      }
    }

    synchronized void send(Resp value) {
      if (value != null && !mute) {
        ByteBuf out = Unpooled.buffer();
        RespEncoder.write(value, 3, out);
        try {
          out.readBytes(socket.getOutputStream(), out.readableBytes());
        } catch (IOException broken) {
          close();
        }
      }
    }

    void close() {
      sessions.remove(this);
      try {
        socket.close();
      } catch (IOException e) {
        throw new UncheckedIOException(e);
      }
    }
  }
}
