package io.holdfast.protocol.link;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import java.io.IOException;
import javax.net.ssl.SSLException;

/** Channel operations whose outcome shows as the channel's closing, so nobody waits for it. */
public final class Channels {
  private Channels() {}

  /** Whether a connection failed by what the other end did, TLS included: not worth a log line. */
  public static boolean isPeersDoing(Throwable failure) {
    return failure instanceof IOException || failure.getCause() instanceof SSLException;
  }

  public static void send(Channel channel, Object message) {
    channel.writeAndFlush(message).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Nothing can be done about a close that fails.
  public static void close(Channel channel) {
    channel.close();
  }
}
