package io.holdfast.protocol.link;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelOption;
import java.io.IOException;
import javax.net.ssl.SSLException;

/** Channel operations whose outcome shows as the channel's closing, so nobody waits for it. */
public final class Channels {
  private Channels() {}

  /** Whether a connection failed by what the other end did, TLS included: not worth a log line. */
  public static boolean isPeersDoing(Throwable failure) {
    return failure instanceof IOException || failure.getCause() instanceof SSLException;
  }

  /**
   * For a link whose unsent bytes are worthless once it ends. Otherwise the kernel would go on
   * sending them to a silent host for minutes, even after this process has died.
   */
  public static void resetOnClose(Channel channel) {
    if (channel.isOpen()) {
      channel.config().setOption(ChannelOption.SO_LINGER, 0);
    }
  }

  public static void send(Channel channel, Object message) {
    channel.writeAndFlush(message).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Nothing can be done about a close that fails.
  public static void close(Channel channel) {
    channel.close();
  }
}
