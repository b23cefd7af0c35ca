package io.holdfast.ops.bench;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.SocketChannel;

/** One connection's bytes, in the clear. */
class Wire {
  /** What a buffer for {@link #read} must have room for. */
  static final int READ_BYTES = 256 << 10;

  final SocketChannel channel;

  Wire(SocketChannel channel) {
    this.channel = channel;
  }

  /** Returns whether everything has gone. If not, call again with the same buffer. */
  boolean write(ByteBuffer bytes) throws IOException {
    channel.write(bytes);
    return !bytes.hasRemaining();
  }

  /** Adds what has arrived, which may be nothing. */
  void read(ByteBuffer into) throws IOException {
    if (channel.read(into) < 0) {
      throw new IOException("the server closed a connection");
    }
  }
}
