package io.holdfast.node.server;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Transport;
import io.holdfast.protocol.link.Channels;
import io.holdfast.protocol.link.LinkAcceptor;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.PooledByteBufAllocator;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.util.NetUtil;
import io.netty.util.ReferenceCountUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Accepts connections, on a thread of its own, and deals them out to the workers. */
public final class Listener implements AutoCloseable {
  /**
   * What one port speaks.
   *
   * @param open whether clients need no password
   * @param fullMessage is sent to a client beyond {@code maxclients}
   * @param links takes other servers' connections, if this port admits them
   */
  public record Service(
      Supplier<Protocol> protocol,
      boolean open,
      String fullMessage,
      @Nullable LinkAcceptor links) {}

  private final Workers workers;
  private final EventLoopGroup door =
      new MultiThreadIoEventLoopGroup(
          1, new DefaultThreadFactory("listener"), Transport.BEST.ioHandlers());

  private final Credentials credentials;

  /** How many clients a node serves at once. Other Holdfast servers are admitted beyond it. */
  private volatile int maxClients;

  public Listener(Workers workers, Credentials credentials, int maxClients) {
    this.workers = workers;
    this.credentials = credentials;
    this.maxClients = maxClients;
  }

  public int maxClients() {
    return maxClients;
  }

  /** Clients beyond a lower limit stay. */
  public void setMaxClients(long maxClients) {
    this.maxClients = Math.toIntExact(maxClients);
  }

  /** Returns the port, which the system chooses if the address has 0. */
  public int listen(InetSocketAddress address, Service service) throws IOException {
    ServerBootstrap server =
        new ServerBootstrap()
            .channel(Transport.BEST.serverChannel())
            .option(ChannelOption.SO_REUSEADDR, true);
    Channel bound = bind(server, address, NetUtil.toSocketAddressString(address), service);
    return ((InetSocketAddress) bound.localAddress()).getPort();
  }

  /** The file goes when the listener closes. */
  public void listen(UnixSocket socket, Service service) throws IOException {
    socket.clearPath();
    ServerBootstrap server = new ServerBootstrap().channel(UnixSocket.serverChannel());
    bind(server, socket.address(), socket.path().toString(), service);
    socket.setMode();
  }

  private Channel bind(ServerBootstrap server, SocketAddress address, String shown, Service service)
      throws IOException {
    ChannelFuture bound =
        server
            .group(door)
            .handler(new Dealer(service))
            .childHandler(new ChannelInboundHandlerAdapter())
            .bind(address)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      throw Transport.cannotListen(shown, bound.cause());
    }
    return bound.channel();
  }

  @Override
  public void close() {
    door.shutdownGracefully(0, 1, TimeUnit.SECONDS).awaitUninterruptibly();
  }

  /** Takes accepted channels before the bootstrap would, since workers are no event loop group. */
  private final class Dealer extends ChannelInboundHandlerAdapter {
    private final Service service;

    Dealer(Service service) {
      this.service = service;
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object accepted) {
      Channel channel = (Channel) accepted;
      Worker worker = workers.next();
      channel
          .pipeline()
          .addLast(
              new ChannelInitializer<>() {
                @Override
                protected void initChannel(Channel registered) {
                  admit(registered, worker, service);
                }
              });
      worker.loop().register(channel).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
    }
  }

  /** Sets a channel up for many requests or replies at once. */
  public static void configure(Channel channel) {
    channel.config().setOption(ChannelOption.TCP_NODELAY, true);
    Transport.keepAlive(channel);
    channel.config().setAllocator(PooledByteBufAllocator.DEFAULT);
    channel.config().setRecvByteBufAllocator(new ReadAllocator());
  }

  private void admit(Channel channel, Worker worker, Service service) {
    configure(channel);
    if (service.links() != null) {
      channel.pipeline().addLast(service.links().sniffer());
    }
    if (worker.engine().sessions().all().size() < maxClients) {
      if (channel.localAddress() instanceof InetSocketAddress) {
        credentials.secure(channel); // What a Unix socket carries never leaves the host.
      }
      worker.adopt(channel, service.protocol().get(), service.open());
    } else {
      channel.pipeline().addLast(new Refuser(service.fullMessage()));
    }
  }

  /** Turns a connection away, unless within a moment it shows itself to be a server's link. */
  private final class Refuser extends ChannelInboundHandlerAdapter {
    private static final long GRACE_MILLIS = 250;

    private final String message;
    private boolean refused;

    Refuser(String message) {
      this.message = message;
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // It does nothing once the handler has gone.
    public void handlerAdded(ChannelHandlerContext context) {
      context.executor().schedule(() -> refuse(context), GRACE_MILLIS, TimeUnit.MILLISECONDS);
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object bytes) {
      ReferenceCountUtil.release(bytes);
      refuse(context);
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      Channels.close(context.channel());
    }

    private void refuse(ChannelHandlerContext context) {
      if (!context.isRemoved() && !refused) {
        refused = true;
        workers.rejectedClients.increment();
        context
            .writeAndFlush(Unpooled.copiedBuffer(message, US_ASCII))
            .addListener(ChannelFutureListener.CLOSE);
      }
    }
  }
}
