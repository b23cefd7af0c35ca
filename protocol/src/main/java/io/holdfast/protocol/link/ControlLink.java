package io.holdfast.protocol.link;

import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.WriteBufferWaterMark;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.timeout.IdleState;
import io.netty.handler.timeout.IdleStateEvent;
import io.netty.handler.timeout.IdleStateHandler;
import java.io.IOException;
import java.util.List;
import java.util.function.Consumer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A link that carries messages, one to a frame.
 *
 * <p>It closes when 8 MiB wait to be sent, or after four silent seconds (an empty frame each second
 * keeps a quiet link open): after a partition a new connection recovers sooner than TCP's backoff.
 */
final class ControlLink {
  private static final Logger LOG = LoggerFactory.getLogger(ControlLink.class);
  private static final int MAX_QUEUED_BYTES = 2 * Handshake.MAX_FRAME_BYTES;
  private static final int KEEP_ALIVE_SECONDS = 1;
  private static final int SILENCE_SECONDS = 4;

  private final Channel channel;
  private final Consumer<byte[]> receiver;

  ControlLink(Channel channel, Consumer<byte[]> receiver) {
    this.channel = channel;
    this.receiver = receiver;
    channel.config().setWriteBufferWaterMark(new WriteBufferWaterMark(1, MAX_QUEUED_BYTES));
    channel
        .pipeline()
        .addLast(new IdleStateHandler(SILENCE_SECONDS, KEEP_ALIVE_SECONDS, 0), new Reader());
  }

  void send(byte[] message) {
    if (channel.isWritable()) {
      Channels.send(channel, Handshake.frame(message));
    } else {
      close();
    }
  }

  void close() {
    Channels.close(channel);
  }

  private final class Reader extends ByteToMessageDecoder {
    @Override
    protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
      byte[] frame = Handshake.readFrame(in);
      if (frame != null && frame.length > 0 && channel.isActive()) {
        receiver.accept(frame);
      }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (event instanceof IdleStateEvent idle) {
        if (idle.state() == IdleState.WRITER_IDLE) {
          send(new byte[0]);
        } else {
          close();
        }
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      if (!(cause instanceof IOException) && channel.isActive()) {
        LOG.warn("Closing the link with {}", channel.remoteAddress(), cause);
      }
      close();
    }
  }
}
