package io.holdfast.protocol.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.protocol.Json;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import org.jspecify.annotations.Nullable;

/**
 * An authenticated dialer's request for a link. The channel's pipeline is empty, and the dialer
 * sends nothing more until it has an answer, which may be given from any thread within five
 * seconds.
 */
public final class LinkRequest {
  private final Channel channel;
  private final byte[] opening;
  private final @Nullable LinkTls tls;

  LinkRequest(Channel channel, byte[] opening, @Nullable LinkTls tls) {
    this.tls = tls;
    this.channel = channel;
    this.opening = opening;
  }

  public Channel channel() {
    return channel;
  }

  public <T> T opening(Class<T> type) {
    return Json.read(opening, type);
  }

  /** Add the channel's handlers first. The answer passes through them as a {@link ByteBuf}. */
  public void accept(Object answer) {
    if (!channel.eventLoop().inEventLoop()) {
      channel.eventLoop().execute(() -> accept(answer));
      return;
    }
    Channels.send(channel, verdict(Handshake.YES, Json.bytes(answer)));
    if (tls != null) {
      tls.start(channel, false);
    }
  }

  /** Answers a {@link LinkDialer#call} and closes the connection. */
  public void reply(Object answer) {
    finish(verdict(Handshake.YES, Json.bytes(answer)));
  }

  public void refuse(String reason) {
    finish(verdict(Handshake.NO, reason.getBytes(UTF_8)));
  }

  private void finish(ByteBuf verdict) {
    channel.writeAndFlush(verdict).addListener(ChannelFutureListener.CLOSE);
  }

  private static ByteBuf verdict(byte verdict, byte[] content) {
    return Unpooled.wrappedBuffer(
        Unpooled.wrappedBuffer(new byte[] {verdict}), Handshake.frame(content));
  }
}
