package io.holdfast.sentinel.server;

import io.holdfast.protocol.Transport;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.net.InetAddress;
import java.util.function.Consumer;

/** A port that is claimed early, so that a clash changes nothing on disk, and opened when ready. */
public final class Listener implements AutoCloseable {
  private final Channel listener;
  private volatile Consumer<Channel> setUp = _ -> {};

  public Listener(EventLoop loop, InetAddress bind, int port, String flag) throws IOException {
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loop)
            .channel(Transport.BEST.serverChannel())
            .option(ChannelOption.AUTO_READ, false)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    Transport.keepAlive(channel);
                    setUp.accept(channel);
                  }
                })
            .bind(bind, port)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw Transport.cannotListen(
          "%s:%d (%s)".formatted(bind.getHostAddress(), port, flag), bound.cause());
    }
    listener = bound.channel();
  }

  /** Starts taking connections, each of which is given to {@code setUp} on the loop. */
  public void open(Consumer<Channel> setUp) {
    this.setUp = setUp;
    listener.config().setAutoRead(true);
  }

  /** Takes no more connections. Those it has go on until their loop ends. */
  @Override
  public void close() {
    listener.close().awaitUninterruptibly();
  }
}
