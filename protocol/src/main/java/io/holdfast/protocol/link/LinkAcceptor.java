package io.holdfast.protocol.link;

import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Sightings;
import io.holdfast.protocol.Tls;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Takes links out of a server's client connections. The handshake runs on the loop that accepted
 * the connection; only a proven peer moves to its service's loop, so strangers never cost a control
 * thread anything.
 */
public final class LinkAcceptor {
  private record Service(@Nullable EventLoopGroup loops, Consumer<LinkRequest> handler) {}

  private final ClusterSecret secret;
  private final Map<String, Service> services = new ConcurrentHashMap<>();
  private volatile BooleanSupplier refusesClear = () -> false;
  private final boolean tlsAfterAnswer;
  private final @Nullable Sightings sightings;
  private final @Nullable Tls certificates;

  public LinkAcceptor(ClusterSecret secret) {
    this(secret, false, null, null);
  }

  /** If the credentials have certificates, the whole link is inside TLS. */
  public LinkAcceptor(Credentials credentials) {
    this(credentials.clusterSecret(), false, credentials.tls(), credentials.sightings());
  }

  /** For {@link LinkDialer#alwaysEncrypting}. */
  public static LinkAcceptor alwaysEncrypting(ClusterSecret secret) {
    return new LinkAcceptor(secret.withTlsReady(), true, null, null);
  }

  private LinkAcceptor(
      ClusterSecret secret,
      boolean tlsAfterAnswer,
      @Nullable Tls certificates,
      @Nullable Sightings sightings) {
    this.certificates = certificates;
    this.secret = secret;
    this.tlsAfterAnswer = tlsAfterAnswer;
    this.sightings = sightings;
  }

  /**
   * Links for this purpose move to one of the loops (a single loop will do) and are handled there.
   */
  public void serve(String purpose, EventLoopGroup loops, Consumer<LinkRequest> handler) {
    services.put(purpose, new Service(loops, handler));
  }

  /** Links for this purpose are handled on the loop that accepted them. */
  public void serve(String purpose, Consumer<LinkRequest> handler) {
    services.put(purpose, new Service(null, handler));
  }

  /**
   * While the condition holds, a dialer on another host that cannot encrypt gets only a control
   * link, which carries no keys or values, and on which it may be told why it is turned away.
   */
  public void refuseClearWhile(BooleanSupplier condition) {
    refusesClear = condition;
  }

  /**
   * A handler for the head of a new connection's pipeline. For a client it steps aside at the first
   * byte. For a link it removes every handler: they see {@code handlerRemoved} and no more.
   */
  public ChannelHandler sniffer() {
    return new ChannelInboundHandlerAdapter() {
      @Override
      public void channelRead(ChannelHandlerContext context, Object message) {
        ByteBuf first = (ByteBuf) message;
        if (opensLink(first)) {
          adopt(context.channel(), first);
        } else {
          context.pipeline().remove(this);
          context.fireChannelRead(first);
        }
      }
    };
  }

  /** Sets up a new connection to a port that serves links alone. */
  public void demandLink(Channel channel) {
    if (certificates != null) {
      channel.pipeline().addLast(new TlsPrelude(certificates));
    }
    channel
        .pipeline()
        .addLast(new AcceptHandshake(secret, tlsAfterAnswer, this::noteOldSecret, this::route));
  }

  private void noteOldSecret(Channel channel) {
    if (sightings != null) {
      sightings.begin(Sightings.Kind.OLD_SECRET, Sightings.hostOf(channel)).endWith(channel);
    }
  }

  /** Whether a connection's first bytes are a link's. No client protocol starts with a zero. */
  private static boolean opensLink(ByteBuf first) {
    return first.isReadable() && first.getByte(first.readerIndex()) == Handshake.MARK;
  }

  /** Takes over a channel, on its loop, and the bytes read from it so far. */
  private void adopt(Channel channel, ByteBuf first) {
    ChannelPipeline pipeline = channel.pipeline();
    while (pipeline.last() != null) {
      pipeline.removeLast();
    }
    demandLink(channel);
    pipeline.fireChannelRead(first);
  }

  private void route(String purpose, LinkRequest request) {
    Service service = services.get(purpose);
    if (service == null) {
      request.refuse("it is still starting, or serves no '" + purpose + "' links");
      return;
    }
    if (refusesClear.getAsBoolean()
        && !purpose.equals(Peers.PURPOSE)
        && Offer.isExposed(request.channel())) {
      request.refuse(
          "this cluster encrypts its links, which the dialer's release cannot; upgrade it");
      return;
    }
    EventLoopGroup loops =
        service.loops() == null ? request.channel().eventLoop() : service.loops();
    moveTo(loops.next(), request.channel(), () -> handle(service, request));
  }

  private static void handle(Service service, LinkRequest request) {
    try {
      service.handler().accept(request);
    } catch (IllegalArgumentException e) {
      request.refuse(String.valueOf(e.getMessage()));
    }
  }

  private static void moveTo(EventLoop loop, Channel channel, Runnable then) {
    if (loop.inEventLoop()) {
      then.run();
      return;
    }
    ChannelFutureListener whenMoved =
        moved -> {
          if (moved.isSuccess()) {
            loop.execute(then);
          }
        };
    channel.deregister().addListener(left -> loop.register(channel).addListener(whenMoved));
  }
}
