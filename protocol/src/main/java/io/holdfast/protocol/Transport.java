package io.holdfast.protocol;

import io.netty.channel.Channel;
import io.netty.channel.ChannelOption;
import io.netty.channel.DefaultSelectStrategyFactory;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.epoll.Epoll;
import io.netty.channel.epoll.EpollIoHandler;
import io.netty.channel.epoll.EpollServerSocketChannel;
import io.netty.channel.epoll.EpollSocketChannel;
import io.netty.channel.kqueue.KQueue;
import io.netty.channel.kqueue.KQueueIoHandler;
import io.netty.channel.kqueue.KQueueServerSocketChannel;
import io.netty.channel.kqueue.KQueueSocketChannel;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.ServerSocketChannel;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import java.io.IOException;

/** The Netty transport for this machine: epoll or kqueue where they load, NIO elsewhere. */
public record Transport(
    IoHandlerFactory ioHandlers,
    Class<? extends ServerSocketChannel> serverChannel,
    Class<? extends SocketChannel> channel) {

  /**
   * A thread serves this many sockets before it polls again, while their bytes are in its cache.
   */
  private static final int EVENTS_PER_POLL = 128;

  public static final Transport BEST = best();

  /** Has the system probe a connection after five silent minutes, as Redis does, not two hours. */
  public static void keepAlive(Channel channel) {
    channel.config().setOption(ChannelOption.SO_KEEPALIVE, true);
    if (channel instanceof EpollSocketChannel epoll) {
      epoll.config().setTcpKeepIdle(300).setTcpKeepIntvl(100).setTcpKeepCnt(3);
    }
  }

  /** Words a failure to bind for the operator, without the name of the system call. */
  public static IOException cannotListen(String where, Throwable cause) {
    String reason = String.valueOf(cause.getMessage()).replaceFirst(".*: ", "");
    return new IOException("cannot listen on " + where + ": " + reason, cause);
  }

  private static Transport best() {
    if (Epoll.isAvailable()) {
      return new Transport(
          RevivableEpoll.around(
              EpollIoHandler.newFactory(EVENTS_PER_POLL, DefaultSelectStrategyFactory.INSTANCE)),
          EpollServerSocketChannel.class,
          EpollSocketChannel.class);
    }
    if (KQueue.isAvailable()) {
      return new Transport(
          KQueueIoHandler.newFactory(EVENTS_PER_POLL, DefaultSelectStrategyFactory.INSTANCE),
          KQueueServerSocketChannel.class,
          KQueueSocketChannel.class);
    }
    return new Transport(
        NioIoHandler.newFactory(), NioServerSocketChannel.class, NioSocketChannel.class);
  }
}
