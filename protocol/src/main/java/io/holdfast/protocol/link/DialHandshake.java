package io.holdfast.protocol.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.protocol.Tls;
import io.holdfast.protocol.link.LinkException.Kind;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.ssl.NotSslRecordException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.net.ssl.SSLException;
import org.jspecify.annotations.Nullable;

/**
 * The dialer's half of the {@link Handshake}. It reports exactly one outcome, or has the dial
 * repeated with the old secret.
 */
final class DialHandshake extends Handshake {
  private enum Awaiting {
    NONCE,
    PROOF,
    ANSWER,
    NOTHING
  }

  private final Function<Channel, Offer> offer;
  private final String purpose;
  private final byte[] opening;
  private final Consumer<RawLink> opened;
  private final BiConsumer<Kind, String> failed;
  private final @Nullable Runnable tryOldSecret;
  private Awaiting awaiting = Awaiting.NONCE;

  DialHandshake(
      ClusterSecret secret,
      Function<Channel, Offer> offer,
      String purpose,
      byte[] opening,
      Consumer<RawLink> opened,
      BiConsumer<Kind, String> failed,
      @Nullable Runnable tryOldSecret) {
    super(secret);
    this.offer = offer;
    this.purpose = purpose;
    this.opening = opening;
    this.opened = opened;
    this.failed = failed;
    this.tryOldSecret = tryOldSecret;
  }

  @Override
  public void channelActive(ChannelHandlerContext context) {
    Channels.send(
        context.channel(),
        Unpooled.wrappedBuffer(
            new byte[] {MARK, VERSION}, drawNonce(0, offer.apply(context.channel()))));
  }

  @Override
  void advance(ChannelHandlerContext context, ByteBuf in) {
    switch (awaiting) {
      case NONCE -> readNonce(context, in);
      case PROOF -> readVerdict(context, in);
      case ANSWER -> readAnswer(context, in);
      case NOTHING -> in.skipBytes(in.readableBytes());
    }
  }

  private void readNonce(ChannelHandlerContext context, ByteBuf in) {
    if (in.getByte(in.readerIndex()) == TlsPrelude.TLS_ONLY) {
      fail(context, Kind.REJECTED, "speaks only TLS, which this process has not been given");
    } else if (in.getByte(in.readerIndex()) != VERSION) {
      fail(context, Kind.REJECTED, "is not a Holdfast cluster process of a version this one knows");
    } else if (in.readableBytes() > ClusterSecret.BYTES) {
      in.skipBytes(1).readBytes(nonces, ClusterSecret.BYTES, ClusterSecret.BYTES);
      awaiting = Awaiting.PROOF;
      Channels.send(context.channel(), Unpooled.wrappedBuffer(secret.derive(DIALER, nonces)));
    }
  }

  private void sendRequest(ChannelHandlerContext context, ByteBuf in) {
    if (in.isReadable()) {
      fail(context, Kind.REJECTED, "answered before it was asked");
      return;
    }
    if (Offer.agreed(nonces)) {
      secret.tls().start(context.channel(), true);
    }
    Channels.send(
        context.channel(), Unpooled.wrappedBuffer(frame(purpose.getBytes(UTF_8)), frame(opening)));
  }

  private void readVerdict(ChannelHandlerContext context, ByteBuf in) {
    boolean admitted = in.getByte(in.readerIndex()) == YES;
    if (admitted && in.readableBytes() <= ClusterSecret.BYTES) {
      return;
    }
    if (admitted && secret.equals(readProof(ACCEPTOR, in.skipBytes(1)))) {
      awaiting = Awaiting.ANSWER;
      sendRequest(context, in);
    } else if (tryOldSecret != null) {
      awaiting = Awaiting.NOTHING;
      Channels.close(context.channel());
      tryOldSecret.run();
    } else {
      fail(context, Kind.REJECTED, "has a different cluster secret");
    }
  }

  private void readAnswer(ChannelHandlerContext context, ByteBuf in) {
    boolean accepted = in.markReaderIndex().readByte() == YES;
    byte[] answer = readFrame(in);
    if (answer == null) {
      in.resetReaderIndex();
    } else if (accepted) {
      // The new owner adds its handlers first, so that they get whatever followed the answer.
      opened.accept(new RawLink(context.channel(), answer));
      awaiting = Awaiting.NOTHING;
      context.pipeline().remove(this);
    } else {
      fail(context, Kind.REJECTED, LinkException.TURNED_DOWN + new String(answer, UTF_8));
    }
  }

  @Override
  void timedOut(ChannelHandlerContext context) {
    fail(context, Kind.SILENT, "does not answer");
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    fail(context, Kind.SILENT, "closed the connection");
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause.getCause() instanceof NotSslRecordException) {
      fail(context, Kind.REJECTED, "does not speak TLS");
    } else if (cause.getCause() instanceof SSLException refusal) {
      fail(context, Kind.REJECTED, "failed the TLS handshake: " + Tls.reason(refusal));
    } else {
      fail(context, Kind.SILENT, "broke off: " + cause.getMessage());
    }
  }

  private void fail(ChannelHandlerContext context, Kind kind, String why) {
    if (awaiting != Awaiting.NOTHING) {
      awaiting = Awaiting.NOTHING;
      Channels.close(context.channel());
      failed.accept(kind, why);
    }
  }
}
