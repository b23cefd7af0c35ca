package io.holdfast.protocol.resp;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import java.util.List;

/**
 * A {@link RespParser} in a Netty pipeline. Bad input raises one {@code DecoderException} caused by
 * a {@link RespException}; all that follows it is dropped.
 */
public final class RespDecoder extends ByteToMessageDecoder {
  private final RespParser parser;
  private boolean broken;

  /** Creates a decoder that owns {@code parser}. */
  public RespDecoder(RespParser parser) {
    this.parser = parser;
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (broken) {
      in.skipBytes(in.readableBytes());
      return;
    }
    try {
      Resp value = parser.parse(in);
      if (value != null) {
        out.add(value);
      }
    } catch (RespException e) {
      broken = true;
      throw e;
    }
  }
}
