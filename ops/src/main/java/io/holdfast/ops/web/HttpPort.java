package io.holdfast.ops.web;

import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Transport;
import io.holdfast.protocol.link.Channels;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.util.LinkedHashSet;
import java.util.SequencedSet;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A small HTTP server on one thread of its own, which sleeps until a request comes. A connection
 * carries one request. Past the limit the oldest connection goes, so that idle ones cannot keep a
 * health probe out.
 */
public final class HttpPort implements Closeable {
  static final int MOST_CONNECTIONS = 64;
  private static final long LONGEST_EXCHANGE_SECONDS = 10;

  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("http", true), Transport.BEST.ioHandlers());
  private final SequencedSet<Channel> connections = new LinkedHashSet<>();
  private final Credentials credentials;
  private final int port;
  private volatile @Nullable Site site;

  /** Until it is told what to {@link #show}, it says that its server is alive and starting. */
  public HttpPort(InetSocketAddress address, Credentials credentials) throws IOException {
    this.credentials = credentials;
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loop)
            .channel(Transport.BEST.serverChannel())
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    admit(channel);
                  }
                })
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      close();
      throw Transport.cannotListen(
          NetUtil.toSocketAddressString(address) + " (--http-port)", bound.cause());
    }
    port = ((InetSocketAddress) bound.channel().localAddress()).getPort();
  }

  public int port() {
    return port;
  }

  public void show(Site site) {
    this.site = site;
  }

  private void admit(Channel channel) {
    if (connections.size() == MOST_CONNECTIONS) {
      Channels.close(connections.removeFirst());
    }
    connections.add(channel);
    Future<?> deadline =
        loop.schedule(() -> Channels.close(channel), LONGEST_EXCHANGE_SECONDS, TimeUnit.SECONDS);
    channel
        .closeFuture()
        .addListener(
            _ -> {
              deadline.cancel(false);
              connections.remove(channel);
            });
    credentials.secure(channel);
    Exchange.begin(channel, new Routes(credentials, site));
  }

  @Override
  public void close() {
    loop.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
  }
}
