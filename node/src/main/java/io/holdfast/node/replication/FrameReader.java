package io.holdfast.node.replication;

import io.holdfast.protocol.link.Channels;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import java.io.IOException;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One end of a replication link: turns its bytes into {@link Frame}s, buffering none. */
public abstract class FrameReader extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(FrameReader.class);

  private Frame frame = Frame.ACK;
  private int headerRead;
  private long value;
  private long bytesLeft;

  /** Takes a frame that carries no bytes. */
  protected abstract void received(Frame frame, long value);

  /** Takes, and releases, some of a frame's bytes. */
  protected abstract void received(Frame frame, ByteBuf bytes);

  @Override
  public final void channelRead(ChannelHandlerContext context, Object message) {
    ByteBuf in = (ByteBuf) message;
    try {
      while (in.isReadable()) {
        if (bytesLeft > 0) {
          int length = (int) Math.min(bytesLeft, in.readableBytes());
          bytesLeft -= length;
          received(frame, in.readRetainedSlice(length));
        } else {
          readHeader(in.readUnsignedByte());
        }
      }
    } finally {
      in.release();
    }
  }

  private void readHeader(int next) {
    if (headerRead++ == 0) {
      frame = Frame.of(next);
      return;
    }
    value = value << Byte.SIZE | next;
    if (headerRead == Frame.HEADER_BYTES) {
      headerRead = 0;
      if (frame.hasBytes()) {
        bytesLeft = value;
      } else {
        received(frame, value);
      }
    }
  }

  @Override
  public final void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (!(cause instanceof IOException)) {
      LOG.warn("Closing the link with {}: {}", context.channel().remoteAddress(), cause.toString());
    }
    Channels.close(context.channel());
  }
}
