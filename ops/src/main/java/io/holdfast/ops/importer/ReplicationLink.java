package io.holdfast.ops.importer;

import io.holdfast.client.ServerConnection;
import io.holdfast.node.rdb.RdbReader;
import io.holdfast.node.rdb.RdbVisitor;
import io.holdfast.ops.load.CommandReader;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.resp.Resp;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.net.ProtocolException;
import java.net.Socket;
import java.util.List;

/** A replica's connection to a Redis or Valkey master. One thread reads; any may write or close. */
final class ReplicationLink implements AutoCloseable {
  /** Valkey writes the oldest format that its replica's version allows, or else refuses. */
  private static final String VALKEY_VERSION = "9.1.0";

  private static final int LONGEST_LINE = 1024;
  private static final String END_MARK = "$EOF:";

  /** The source lets nobody replicate it, or not this user. */
  static final class Forbidden extends RuntimeException {
    private static final long serialVersionUID = 1;

    Forbidden(String answer) {
      super(answer);
    }
  }

  /**
   * What the master will send.
   *
   * @param offset where the changes begin, after the snapshot if there is one
   */
  record Start(boolean snapshot, String history, long offset) {}

  private final Socket socket;
  private final ServerConnection master;
  private volatile boolean started;
  private InputStream in = InputStream.nullInputStream();

  ReplicationLink(Source source, Address address) {
    socket = source.socket();
    master = source.open(socket, address, Source.TIMEOUT);
  }

  /** Asks for the changes after an offset, or with an empty history for everything. */
  Start start(String history, long offset) throws IOException {
    // Older servers refuse what they do not know, and manage without it.
    List<Resp> _ =
        master.pipeline(
            List.of(
                List.of("REPLCONF", "capa", "eof", "capa", "psync2"),
                List.of("REPLCONF", "version", VALKEY_VERSION)));
    master.send("PSYNC", history.isEmpty() ? "?" : history, history.isEmpty() ? -1 : offset + 1);
    socket.setSoTimeout((int) Source.TIMEOUT.toMillis());
    in = socket.getInputStream();
    String answer = line();
    started = true;
    String[] words = answer.split(" ", -1);
    return switch (words[0]) {
      case "+FULLRESYNC" -> new Start(true, words[1], Long.parseLong(words[2]));
      case "+CONTINUE" -> new Start(false, words.length > 1 ? words[1] : history, offset);
      case "-NOMASTERLINK", "-LOADING", "-BUSY" -> throw new IOException(answer.substring(1));
      default -> throw new Forbidden(answer.substring(1));
    };
  }

  /** Until then, nothing else may be sent. */
  boolean isStarted() {
    return started;
  }

  /** Reads the snapshot, and then the changes, until the link fails or is closed. */
  void read(Start start, RdbVisitor values, Changes changes) throws IOException {
    if (!start.snapshot()) {
      changes.readFrom(new CommandReader(in));
      return;
    }
    String header = line();
    if (!header.startsWith("$")) {
      throw new ProtocolException("the source could not send a snapshot: " + header);
    }
    try (var snapshot = new RdbReader(in)) {
      snapshot.read(values);
      InputStream rest = snapshot.remainder();
      if (header.startsWith(END_MARK)) {
        rest.skipNBytes(header.length() - END_MARK.length());
      }
      changes.readFrom(new CommandReader(rest));
    }
  }

  interface Changes {
    void readFrom(CommandReader commands) throws IOException;
  }

  /** A master that has sent a snapshot waits for this before it sends changes. */
  synchronized void acknowledge(long offset) {
    master.send("REPLCONF", "ACK", offset);
  }

  /** Tells the master that the snapshot is still being loaded. */
  synchronized void keepAlive() throws IOException {
    socket.getOutputStream().write('\n');
  }

  /** The next line that is not empty: empty ones are the master's signs of life. */
  private String line() throws IOException {
    var line = new StringBuilder();
    while (line.length() < LONGEST_LINE) {
      int b = in.read();
      if (b < 0) {
        throw new EOFException("the source closed the connection");
      } else if (b == '\n' && !line.isEmpty()) {
        break;
      } else if (b != '\n' && b != '\r') {
        line.append((char) b);
      }
    }
    return line.toString();
  }

  @Override
  public void close() {
    master.close();
  }
}
