package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import io.holdfast.protocol.resp.RespEncoder;
import io.holdfast.protocol.resp.RespException;
import io.holdfast.protocol.resp.RespParser;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.EOFException;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import org.jspecify.annotations.Nullable;

/**
 * A plain blocking connection to one server, for tools and tests: no routing and no retries. It
 * speaks RESP2 until told {@code HELLO 3}. One thread may use it at a time; any may close it.
 *
 * <p>A network failure or a late reply closes the connection and throws {@link
 * UncheckedIOException}.
 */
public final class ServerConnection implements AutoCloseable {
  private static final int READ_BYTES = 16 * 1024;
  private static final int WINDOW_BYTES = 64 * 1024;
  private static final long MAX_REPLY_BYTES = 1L << 31;

  private final Socket socket;
  private final String name;
  private final Duration timeout;
  private final RespParser parser = RespParser.forReplies(MAX_REPLY_BYTES);
  private final ByteBuf in = Unpooled.buffer(READ_BYTES);
  private final ByteBuf out = Unpooled.buffer();
  private final Queue<Resp> pushes = new ArrayDeque<>();

  private ServerConnection(Socket socket, String name, Duration timeout) {
    this.socket = socket;
    this.name = name;
    this.timeout = timeout;
  }

  /** Connects without a password, allowing ten seconds for the connection and for each reply. */
  public static ServerConnection open(String host, int port) {
    return open(host, port, Duration.ofSeconds(10), null);
  }

  /**
   * Connects, and logs in if there is a password.
   *
   * @param timeout the limit for connecting and for each reply
   * @throws ServerException if the password is refused
   */
  public static ServerConnection open(
      String host, int port, Duration timeout, @Nullable String password) {
    return open(new Socket(), host, port, timeout, password);
  }

  /** Like the other forms, over an unconnected socket such as a TLS one. */
  public static ServerConnection open(
      Socket socket, String host, int port, Duration timeout, @Nullable String password) {
    ServerConnection connection = new ServerConnection(socket, host + ":" + port, timeout);
    try {
      socket.setTcpNoDelay(true);
      socket.connect(new InetSocketAddress(host, port), millis(timeout.toNanos()));
      if (password != null) {
        connection.call("AUTH", password);
      }
      return connection;
    } catch (IOException e) {
      throw connection.fail(e);
    } catch (ServerException e) {
      connection.close();
      throw e;
    }
  }

  /**
   * Runs a command. Each word is a byte array or is sent as its text.
   *
   * @throws ServerException if the reply is an error
   */
  public Resp call(Object... words) {
    Resp reply = tryCall(words);
    if (reply instanceof Resp.Err error) {
      throw new ServerException(error);
    }
    return reply;
  }

  /** Runs a command and returns its reply, which may be a {@link Resp.Err}. */
  public Resp tryCall(Object... words) {
    send(words);
    return read();
  }

  /** Runs commands without waiting for each, and returns their replies, errors included. */
  public List<Resp> pipeline(List<? extends List<?>> commands) {
    List<Resp> replies = new ArrayList<>(commands.size());
    for (int sent = 1; sent <= commands.size(); sent++) {
      RespEncoder.write(Resp.command(commands.get(sent - 1).toArray()), 2, out);
      // In windows, or a server that stops reading while its replies are unread would deadlock us.
      if (out.readableBytes() >= WINDOW_BYTES || sent == commands.size()) {
        flush();
        while (replies.size() < sent) {
          replies.add(read());
        }
      }
    }
    return replies;
  }

  /** Sends a command without reading its reply. */
  public void send(Object... words) {
    RespEncoder.write(Resp.command(words), 2, out);
    flush();
  }

  /** Returns the next reply, keeping RESP3 pushes that precede it for {@link #poll}. */
  public Resp read() {
    long deadline = System.nanoTime() + timeout.toNanos();
    while (true) {
      Resp value = next(deadline);
      if (value == null) {
        throw fail(new SocketTimeoutException("no reply in " + timeout.toMillis() + " ms"));
      } else if (!(value instanceof Resp.Push)) {
        return value;
      }
      pushes.add(value);
    }
  }

  /**
   * Returns the next push or other unread value, such as a RESP2 pub/sub message. Returns empty,
   * and stays open, if none comes in time.
   */
  public Optional<Resp> poll(Duration wait) {
    return Optional.ofNullable(
        pushes.isEmpty() ? next(System.nanoTime() + wait.toNanos()) : pushes.remove());
  }

  /** Returns the next value, or null at the deadline. */
  @Nullable Resp next(long deadline) {
    try {
      Resp value;
      while ((value = parser.parse(in)) == null) {
        socket.setSoTimeout(millis(deadline - System.nanoTime()));
        if (in.discardReadBytes().writeBytes(socket.getInputStream(), READ_BYTES) < 0) {
          throw new EOFException("the server closed the connection");
        }
      }
      return value;
    } catch (SocketTimeoutException e) {
      return null;
    } catch (IOException e) {
      throw fail(e);
    } catch (RespException e) {
      throw fail(new IOException("the reply is not RESP: " + e.getMessage(), e));
    }
  }

  /** Returns the buffer that {@link #flush} sends. */
  ByteBuf output() {
    return out;
  }

  void flush() {
    try {
      out.readBytes(socket.getOutputStream(), out.readableBytes());
    } catch (IOException e) {
      throw fail(e);
    } finally {
      out.clear();
    }
  }

  private UncheckedIOException fail(IOException cause) {
    close();
    return new UncheckedIOException(name + ": " + cause.getMessage(), cause);
  }

  private static int millis(long nanos) {
    return (int) Math.max(1, Math.min(Integer.MAX_VALUE, nanos / 1_000_000));
  }

  @Override
  public void close() {
    try {
      socket.close();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
