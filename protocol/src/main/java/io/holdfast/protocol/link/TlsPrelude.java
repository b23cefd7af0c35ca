package io.holdfast.protocol.link;

import io.holdfast.protocol.Tls;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;

/**
 * How a link begins in a cluster with certificates: one zero byte in the clear, then TLS, and the
 * {@link Handshake} inside that. The byte lets a server with no room for clients tell a link from a
 * client without paying for a TLS handshake with each.
 */
final class TlsPrelude extends ByteToMessageDecoder {
  /** The answer, in place of the version, to a dialer that has no TLS. */
  static final byte TLS_ONLY = -1;

  /** The first byte of a TLS handshake. */
  private static final byte CLIENT_HELLO = 0x16;

  private final Tls tls;

  /** The acceptor's side. */
  TlsPrelude(Tls tls) {
    this.tls = tls;
  }

  /** The dialer's side. It goes before the TLS handler. */
  static ChannelHandler mark() {
    return new ChannelInboundHandlerAdapter() {
      @Override
      public void channelActive(ChannelHandlerContext context) {
        context
            .write(Unpooled.wrappedBuffer(new byte[] {Handshake.MARK}))
            .addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
        context.fireChannelActive();
        context.pipeline().remove(this);
      }
    };
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (in.readableBytes() < 2) {
      return;
    }
    if (in.skipBytes(1).getByte(in.readerIndex()) == CLIENT_HELLO) {
      context.pipeline().replace(this, null, tls.serverHandler(context.alloc()));
    } else {
      in.skipBytes(in.readableBytes());
      context
          .writeAndFlush(Unpooled.wrappedBuffer(new byte[] {TLS_ONLY}))
          .addListener(ChannelFutureListener.CLOSE);
    }
  }
}
