package io.holdfast.protocol.link;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.Tls;
import io.holdfast.protocol.Transport;
import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.embedded.EmbeddedChannel;
import io.netty.handler.ssl.SslHandler;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.SocketAddress;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class LinkTest {
  private static final ClusterSecret SECRET = new ClusterSecret("right");

  record Note(String text) {}

  private final EventLoopGroup loops =
      new MultiThreadIoEventLoopGroup(3, Transport.BEST.ioHandlers());
  private final EventLoop worker = loops.next();
  private final EventLoop control = loops.next();
  private final EventLoop remote = loops.next();
  private LinkAcceptor acceptor = new LinkAcceptor(SECRET);
  private LinkDialer dialer = new LinkDialer(SECRET);
  private final BlockingQueue<String> heard = new LinkedBlockingQueue<>();
  private Channel server;
  private Address address;

  @BeforeEach
  void listen() {
    server = listenOn(0);
    address = new Address("localhost", ((InetSocketAddress) server.localAddress()).getPort());
    acceptor.serve("echo", control, request -> request.reply(request.opening(Note.class)));
  }

  @AfterEach
  void stop() {
    loops.shutdownGracefully(0, 1, SECONDS).syncUninterruptibly();
  }

  @Test
  void clientsShareThePort() throws Exception {
    try (Socket client = new Socket(InetAddress.getLoopbackAddress(), address.port())) {
      client.getOutputStream().write("PING".getBytes(UTF_8));
      assertThat(client.getInputStream().readNBytes(4)).asString(UTF_8).isEqualTo("PING");
    }
    assertThat(call(dialer, "echo")).isEqualTo(new Note("hello"));
  }

  @Test
  void anotherSecretOrPurposeIsRejectedByName() {
    assertThatThrownBy(() -> call(new LinkDialer(new ClusterSecret("wrong")), "echo"))
        .hasMessageEndingWith(address + " has a different cluster secret");
    assertThatThrownBy(() -> call(dialer, "chess")).hasMessageEndingWith("no 'chess' links");
  }

  @Test
  void aNewSecretReachesTheOldInBothDirections() throws Exception {
    Credentials rotating = new Credentials("", "new").replacing("", "right");
    assertThat(call(new LinkDialer(rotating), "echo")).isEqualTo(new Note("hello"));

    acceptor = new LinkAcceptor(rotating);
    acceptor.serve("echo", control, request -> request.reply(request.opening(Note.class)));
    assertThat(call(new LinkDialer(rotating), "echo")).isEqualTo(new Note("hello"));
    assertThat(rotating.infoFields()).containsOnlyKeys("accepts_old");
    assertThat(call(dialer, "echo")).isEqualTo(new Note("hello"));
    assertThat(rotating.infoFields()).containsEntry("old_secret_hosts", "127.0.0.1");
    assertThatThrownBy(
            () -> call(new LinkDialer(new Credentials("", "a").replacing("", "b")), "echo"))
        .hasMessageEndingWith("has a different cluster secret");
  }

  @Test
  void aLinkIsEncryptedIfEitherEndWantsItAndBothAreAble() throws Exception {
    acceptor.serve(
        "ask",
        control,
        request ->
            request.reply(
                new Note("tls " + (request.channel().pipeline().first() instanceof SslHandler))));
    assertThat(askOffering(Offer.WANTED)).isEqualTo("tls true");
    assertThat(askOffering(Offer.ABLE)).isEqualTo("tls false");
    assertThat(askOffering(Offer.UNABLE)).isEqualTo("tls false");
  }

  @Test
  void anOfferThatIsChangedOnItsWayBreaksTheHandshake() {
    assertThat(handshakeBetweenHosts(Offer.WANTED, hello -> {})).isEqualTo("opened");
    assertThat(handshakeBetweenHosts(Offer.WANTED, hello -> hello.setZero(26, 8)))
        .isEqualTo("has a different cluster secret");
  }

  @Test
  void anotherHostThatCannotEncryptIsServedOnlyDuringAnUpgrade() {
    assertThat(handshakeBetweenHosts(Offer.UNABLE, hello -> {})).isEqualTo("opened");
    acceptor.refuseClearWhile(() -> true);
    assertThat(handshakeBetweenHosts(Offer.UNABLE, hello -> {})).contains("encrypts its links");
    assertThat(handshakeBetweenHosts(Offer.ABLE, hello -> {})).isEqualTo("opened");
  }

  private DialHandshake asking(Offer offer, Consumer<RawLink> opened) {
    return new DialHandshake(
        SECRET,
        channel -> offer,
        "ask",
        Json.bytes(Map.of()),
        opened,
        (kind, why) -> heard.add(why),
        null);
  }

  private String askOffering(Offer offer) throws Exception {
    new Bootstrap()
        .group(remote)
        .channel(Transport.BEST.channel())
        .handler(asking(offer, link -> heard.add(link.answer(Note.class).text())))
        .connect(server.localAddress())
        .sync();
    return next();
  }

  /** In memory, with an acceptor that takes the dialer for another host. */
  private String handshakeBetweenHosts(Offer offer, Consumer<ByteBuf> onHello) {
    acceptor.serve("ask", request -> request.accept(Map.of()));
    EmbeddedChannel accepting =
        new EmbeddedChannel() {
          @Override
          protected SocketAddress remoteAddress0() {
            return new InetSocketAddress(
                NetUtil.createInetAddressFromIpAddressString("192.0.2.1"), 1);
          }
        };
    acceptor.demandLink(accepting);
    EmbeddedChannel dialing = new EmbeddedChannel(asking(offer, link -> heard.add("opened")));
    onHello.accept((ByteBuf) dialing.outboundMessages().element());
    Tls.converse(dialing, accepting);
    return heard.remove();
  }

  @Test
  void aWrongProofLearnsNothingAndIsShutOut() throws Exception {
    try (Socket stranger = new Socket(InetAddress.getLoopbackAddress(), address.port())) {
      byte[] attempt = new byte[66];
      attempt[1] = Handshake.VERSION;
      stranger.getOutputStream().write(attempt);
      assertThat(stranger.getInputStream().readAllBytes()).hasSize(34).endsWith(Handshake.NO);
    }
  }

  @Test
  void aRawLinkMovesToItsLoopAndLosesNoByte() throws Exception {
    acceptor.serve(
        "stream",
        control,
        request -> {
          request
              .channel()
              .pipeline()
              .addLast(reader((channel, text) -> heard.add(text + " " + control.inEventLoop())));
          request.accept(new Note("go"));
          Channels.send(request.channel(), Unpooled.copiedBuffer("first", UTF_8));
        });
    dialer.dial(
        remote,
        address,
        "stream",
        new Note("from 0"),
        link -> {
          heard.add(link.answer(Note.class).text());
          link.channel().pipeline().addLast(echo());
        },
        failure -> heard.add(failure.getMessage()));
    assertThat(List.of(next(), next())).containsExactly("go", "first true");
  }

  @Test
  void peersDialOnDemandNoticeACrashAndComeBack() throws Exception {
    Peers<Note> node = peers(control, acceptor);
    Peers<Note> sentinel = peers(remote, new LinkAcceptor(SECRET));
    remote.execute(() -> sentinel.send(address, new Note("probe")));
    assertThat(next()).isEqualTo("probe");

    server.close().sync();
    control.execute(node::close);
    assertThat(next()).isEqualTo("disconnected");
    remote.execute(() -> sentinel.send(address, new Note("lost")));
    assertThat(next()).isEqualTo("REFUSED");

    peers(control, acceptor);
    listenOn(address.port());
    await()
        .until(
            () -> {
              remote.execute(() -> sentinel.send(address, new Note("again")));
              return heard.contains("again");
            });
  }

  @Test
  void aPeerThatStopsReadingIsDroppedBeforeMuchIsQueued() throws Exception {
    CompletableFuture<Channel> accepted = new CompletableFuture<>();
    acceptor.serve(
        "control",
        control,
        request -> {
          request.accept(Map.of());
          request
              .channel()
              .pipeline()
              .addLast(reader((channel, text) -> accepted.complete(channel)));
        });
    Peers<Note> sentinel = peers(remote, new LinkAcceptor(SECRET));
    remote.execute(() -> sentinel.send(address, new Note("hello")));
    accepted.get(10, SECONDS).config().setAutoRead(false);

    Note megabyte = new Note("x".repeat(1 << 20));
    for (int sent = 0; sent < 40 && heard.isEmpty(); sent++) {
      remote.submit(() -> sentinel.send(address, megabyte)).get();
    }
    assertThat(heard).contains("disconnected");
  }

  @Test
  void tlsNeedsTheSameKeyAtBothEnds() throws Exception {
    acceptor = LinkAcceptor.alwaysEncrypting(SECRET);
    peers(control, acceptor);
    dialer = LinkDialer.alwaysEncrypting(SECRET);
    Peers<Note> friend = peers(remote, new LinkAcceptor(SECRET));
    remote.execute(() -> friend.send(address, new Note("private")));
    assertThat(next()).isEqualTo("private");

    new LinkDialer(SECRET)
        .dial(
            remote,
            address,
            "control",
            Map.of(),
            link -> {
              new ClusterSecret("wrong").tls().start(link.channel(), true);
              new ControlLink(link.channel(), frame -> {}).send(Json.bytes(new Note("forged")));
              link.channel().closeFuture().addListener(closed -> heard.add("disconnected"));
            },
            failure -> heard.add(failure.getMessage()));
    assertThat(next()).isEqualTo("disconnected");
  }

  private Peers<Note> peers(EventLoop loop, LinkAcceptor from) {
    return new Peers<>(
        loop,
        dialer,
        from,
        Note.class,
        new Peers.Listener<>() {
          @Override
          public void received(Note note) {
            heard.add(note.text());
          }

          @Override
          public void disconnected(Address address) {
            heard.add("disconnected");
          }

          @Override
          public void unreachable(Address address, LinkException why) {
            heard.add(why.kind().name());
          }
        });
  }

  private Note call(LinkDialer caller, String purpose) throws Exception {
    return caller.call(remote, address, purpose, new Note("hello"), Note.class).get(10, SECONDS);
  }

  private String next() throws InterruptedException {
    return heard.poll(10, SECONDS);
  }

  private Channel listenOn(int port) {
    return new ServerBootstrap()
        .group(worker)
        .channel(Transport.BEST.serverChannel())
        .childHandler(
            new ChannelInitializer<>() {
              @Override
              protected void initChannel(Channel channel) {
                channel.pipeline().addLast(acceptor.sniffer(), echo());
              }
            })
        .bind("127.0.0.1", port)
        .syncUninterruptibly()
        .channel();
  }

  private static SimpleChannelInboundHandler<ByteBuf> echo() {
    return reader((channel, text) -> Channels.send(channel, Unpooled.copiedBuffer(text, UTF_8)));
  }

  private static SimpleChannelInboundHandler<ByteBuf> reader(BiConsumer<Channel, String> then) {
    return new SimpleChannelInboundHandler<>() {
      @Override
      protected void channelRead0(ChannelHandlerContext context, ByteBuf bytes) {
        then.accept(context.channel(), bytes.toString(UTF_8));
      }
    };
  }
}
