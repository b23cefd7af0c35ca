package io.holdfast.protocol.link;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.Tls;
import io.holdfast.protocol.Transport;
import io.holdfast.protocol.link.LinkException.Kind;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.ConnectTimeoutException;
import io.netty.channel.EventLoop;
import io.netty.channel.RecvByteBufAllocator;
import io.netty.util.NetUtil;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.net.ConnectException;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Opens links. Each dial looks its host up afresh, and never on an event loop. */
public final class LinkDialer {
  private static final int CONNECT_TIMEOUT_MILLIS = 1000;

  /** A dial lasts as long as its look-up, so there is at most a thread for each peer. */
  private static final Executor RESOLVER =
      Executors.newCachedThreadPool(new DefaultThreadFactory("resolver", true));

  private final ClusterSecret secret;
  private final boolean tlsAfterAnswer;
  private final @Nullable Tls certificates;
  private final @Nullable RecvByteBufAllocator reads;

  public LinkDialer(ClusterSecret secret) {
    this(secret, false, null, null);
  }

  /** If the credentials have certificates, the whole link is inside TLS. */
  public LinkDialer(Credentials credentials) {
    this(credentials.clusterSecret(), false, credentials.tls(), null);
  }

  /** All after the answer is inside {@link LinkTls}. The acceptor must be of the same kind. */
  public static LinkDialer alwaysEncrypting(ClusterSecret secret) {
    return new LinkDialer(secret.withTlsReady(), true, null, null);
  }

  private LinkDialer(
      ClusterSecret secret,
      boolean tlsAfterAnswer,
      @Nullable Tls certificates,
      @Nullable RecvByteBufAllocator reads) {
    this.reads = reads;
    this.certificates = certificates;
    this.secret = secret;
    this.tlsAfterAnswer = tlsAfterAnswer;
  }

  /**
   * A dialer whose links size their reads in this way. A channel keeps the allocator of its first
   * read, so to set one after the handshake does nothing.
   */
  public LinkDialer readingWith(RecvByteBufAllocator allocator) {
    return new LinkDialer(secret, tlsAfterAnswer, certificates, allocator);
  }

  /**
   * Makes one attempt, and during a rotation a second if the peer has only the old secret. One of
   * the callbacks runs later, on the loop; {@code opened} must add its handlers to the channel
   * before it returns.
   */
  public void dial(
      EventLoop loop,
      Address address,
      String purpose,
      Object opening,
      Consumer<RawLink> opened,
      Consumer<LinkException> failed) {
    BiConsumer<Kind, String> fail =
        (kind, why) -> failed.accept(new LinkException(kind, address + " " + why));
    Consumer<RawLink> open =
        link -> {
          if (tlsAfterAnswer) {
            secret.tls().start(link.channel(), true);
          }
          opened.accept(link);
        };
    ClusterSecret old = secret.old();
    Runnable tryOld =
        old == null
            ? null
            : () ->
                new LinkDialer(old, tlsAfterAnswer, certificates, reads)
                    .dial(loop, address, purpose, opening, opened, failed);
    ChannelHandler handshake =
        secured(
            address,
            new DialHandshake(secret, Offer::on, purpose, Json.bytes(opening), open, fail, tryOld));
    InetAddress literal = NetUtil.createInetAddressFromIpAddressString(address.host());
    if (literal != null) {
      loop.execute(() -> connect(loop, literal, address.port(), handshake, fail));
      return;
    }
    RESOLVER.execute(
        () -> {
          Runnable next;
          try {
            InetAddress host = InetAddress.getByName(address.host());
            next = () -> connect(loop, host, address.port(), handshake, fail);
          } catch (UnknownHostException e) {
            next = () -> fail.accept(Kind.SILENT, "has a host name that does not resolve");
          }
          if (!loop.isShuttingDown()) {
            loop.execute(next);
          }
        });
  }

  /** Asks one question on a link of its own. It completes on the loop, or fails with the reason. */
  public <T> CompletableFuture<T> call(
      EventLoop loop, Address address, String purpose, Object question, Class<T> answerType) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    Consumer<RawLink> opened =
        link -> {
          answer.complete(link.answer(answerType));
          Channels.close(link.channel());
        };
    dial(loop, address, purpose, question, opened, answer::completeExceptionally);
    return answer;
  }

  private ChannelHandler secured(Address address, DialHandshake handshake) {
    Tls outer = certificates;
    if (outer == null) {
      return handshake;
    }
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(Channel channel) {
        channel
            .pipeline()
            .addLast(TlsPrelude.mark(), outer.clientHandler(channel.alloc(), address), handshake);
      }
    };
  }

  private void connect(
      EventLoop loop,
      InetAddress host,
      int port,
      ChannelHandler handshake,
      BiConsumer<Kind, String> fail) {
    ChannelFutureListener whenDone =
        attempt -> {
          Throwable cause = attempt.cause();
          if (cause instanceof ConnectException && !(cause instanceof ConnectTimeoutException)) {
            fail.accept(Kind.REFUSED, "refused the connection");
          } else if (cause != null) {
            fail.accept(Kind.SILENT, "cannot be reached");
          }
        };
    new Bootstrap()
        .group(loop)
        .channel(Transport.BEST.channel())
        .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, CONNECT_TIMEOUT_MILLIS)
        .option(ChannelOption.TCP_NODELAY, true)
        .option(ChannelOption.RECVBUF_ALLOCATOR, reads)
        .handler(handshake)
        .connect(host, port)
        .addListener(whenDone);
  }
}
