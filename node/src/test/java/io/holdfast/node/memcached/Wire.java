package io.holdfast.node.memcached;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.net.InetAddress;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A memcached client that sends exactly what it is told. Text is Latin-1. */
final class Wire implements AutoCloseable {
  /** A binary request or response. */
  record Frame(
      int opcode, int status, int opaque, long token, String extras, String key, String value) {
    static Frame request(int opcode, String extras, String key, String value) {
      return new Frame(opcode, 0, 0, 0, extras, key, value);
    }

    Frame withToken(long other) {
      return new Frame(opcode, status, opaque, other, extras, key, value);
    }

    String encode() {
      String body = extras + key + value;
      ByteBuffer header = ByteBuffer.allocate(24).put((byte) 0x80).put((byte) opcode);
      header.putShort((short) key.length()).putInt(extras.length() << 24).putInt(body.length());
      return new String(header.putInt(opaque).putLong(token).array(), ISO_8859_1) + body;
    }
  }

  private static final Frame FENCE = new Frame(0x0a, 0, -1, 0, "", "", "");

  private final Socket socket;
  private final DataInputStream in;

  Wire(int port) throws IOException {
    socket = new Socket(InetAddress.getLoopbackAddress(), port);
    socket.setSoTimeout(30_000);
    socket.setTcpNoDelay(true);
    in = new DataInputStream(new BufferedInputStream(socket.getInputStream()));
  }

  /** Numbers as binary extras: big-endian, four bytes each. */
  static String ints(int... numbers) {
    ByteBuffer bytes = ByteBuffer.allocate(4 * numbers.length);
    bytes.asIntBuffer().put(numbers);
    return new String(bytes.array(), ISO_8859_1);
  }

  void send(String bytes) throws IOException {
    socket.getOutputStream().write(bytes.getBytes(ISO_8859_1));
  }

  /** Sends lines, and returns all that is answered before a following {@code mn} is. */
  String say(String... lines) throws IOException {
    send(String.join("\r\n", lines) + "\r\nmn\r\n");
    StringBuilder reply = new StringBuilder();
    for (String line = line(); !line.equals("MN\r\n"); line = line()) {
      reply.append(line);
    }
    return reply.toString();
  }

  String line() throws IOException {
    StringBuilder line = new StringBuilder();
    do {
      line.append((char) in.readUnsignedByte());
    } while (line.charAt(line.length() - 1) != '\n');
    return line.toString();
  }

  /** Sends a request, and returns all that is answered before a following no-op is. */
  List<Frame> ask(Frame request) throws IOException {
    send(request.encode() + FENCE.encode());
    List<Frame> replies = new ArrayList<>();
    for (Frame reply = frame(); !reply.equals(FENCE); reply = frame()) {
      replies.add(reply);
    }
    return replies;
  }

  Frame frame() throws IOException {
    int opcode = in.readUnsignedShort() & 0xff;
    int key = in.readUnsignedShort();
    int extras = in.readUnsignedShort() >>> 8;
    int status = in.readUnsignedShort();
    int value = in.readInt() - extras - key;
    return new Frame(
        opcode, status, in.readInt(), in.readLong(), text(extras), text(key), text(value));
  }

  /** Reads until the server closes the connection. */
  String rest() throws IOException {
    return text(Integer.MAX_VALUE);
  }

  private String text(int length) throws IOException {
    return new String(in.readNBytes(length), ISO_8859_1);
  }

  @Override
  public void close() throws IOException {
    socket.close();
  }
}
