package io.holdfast.node.server;

import io.holdfast.node.memory.Buffer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.channel.unix.Socket;
import io.netty.channel.unix.UnixChannel;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * The way to one client's socket, for replies that are free to leave.
 *
 * <p>Nearly always the socket takes a reply whole, so it is offered the bytes where they lie.
 * Netty's queue gets only what is left over, and all that follows until it is empty again. Short
 * replies first wait in the {@link SendBatcher} for the rest of their burst.
 */
final class SocketWriter {
  /** With these marks, what Netty has to write before it is writable is all it has. */
  private static final WriteBufferWaterMark WATER_MARK = new WriteBufferWaterMark(1, 16 << 10);

  /** Copying more than this costs more than a burst saves. */
  private static final int LONGEST_WAITING = 32 << 10;

  /** Shorter leftovers are not worth an allocation of their own. */
  private static final int SHORTEST_KEPT = 4 << 10;

  private final Channel channel;
  private final SendBatcher sendBatcher;

  /** Null if bytes must pass through Netty: for TLS, or on a platform with only NIO. */
  private @Nullable Socket socket;

  /** Whether the sendBatcher has bytes for it. */
  boolean waiting;

  SocketWriter(Channel channel, SendBatcher sendBatcher) {
    this.channel = channel;
    this.sendBatcher = sendBatcher;
  }

  /** The peer has shown itself to be a client. {@code bare} says that no handler encodes. */
  void open(boolean bare) {
    channel.config().setWriteBufferWaterMark(WATER_MARK);
    if (bare && channel instanceof UnixChannel unix && unix.fd() instanceof Socket own) {
      socket = own;
    }
  }

  /** Empties the buffer. */
  void send(Buffer replies) {
    flush();
    int length = Math.toIntExact(replies.size());
    if (length <= LONGEST_WAITING) {
      sendBatcher.add(this, replies.address(), length);
    } else {
      int sent = offer(replies.address(), length);
      if (length - sent > NativeBytes.LONGEST_COPY) {
        enqueue(NativeBytes.drain(replies, channel.alloc()).skipBytes(sent));
      } else {
        enqueueCopy(replies.address() + sent, length - sent);
      }
    }
    replies.reset();
  }

  /** Sends at once, and releases the bytes. */
  void send(ByteBuf bytes) {
    flush();
    if (bytes.hasMemoryAddress()) {
      bytes.skipBytes(offer(bytes.memoryAddress() + bytes.readerIndex(), bytes.readableBytes()));
    }
    if (bytes.isReadable()) {
      enqueue(bytes);
    } else {
      bytes.release();
    }
  }

  /** Sends bytes that have waited in the sendBatcher. */
  void sendNow(long address, int length) {
    int sent = offer(address, length);
    enqueueCopy(address + sent, length - sent);
  }

  void closeOnceSent() {
    flush();
    channel.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(ChannelFutureListener.CLOSE);
  }

  /** The bytes that wait for the client to read, or 0 if they are few. */
  long backlog() {
    return channel.isWritable() || !channel.isActive() ? 0 : channel.bytesBeforeWritable();
  }

  private void flush() {
    if (waiting) {
      sendBatcher.flush();
    }
  }

  /** Returns how many bytes the socket took. A closed one's number may be another's by now. */
  private int offer(long address, int length) {
    boolean queueIsEmpty = channel.bytesBeforeUnwritable() > WATER_MARK.high();
    if (socket == null || !queueIsEmpty || !channel.isActive()) {
      return 0;
    }
    try {
      return socket.sendAddress(address, 0, length);
    } catch (IOException e) {
      return 0; // Netty meets the failure too, and closes the channel.
    }
  }

  private void enqueueCopy(long address, int length) {
    if (length >= SHORTEST_KEPT && socket != null) {
      enqueue(NativeBytes.copyToKeep(address, length, channel.alloc()));
    } else if (length > 0) {
      ByteBuf copy = channel.alloc().directBuffer(length);
      NativeBytes.append(address, length, copy);
      enqueue(copy);
    }
  }

  private void enqueue(ByteBuf bytes) {
    NativeBytes.writeInSlices(bytes, channel);
    channel.flush();
  }
}
