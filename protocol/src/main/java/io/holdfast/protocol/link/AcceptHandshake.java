package io.holdfast.protocol.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The acceptor's half of the {@link Handshake}, up to the opening message. */
final class AcceptHandshake extends Handshake {
  private enum Awaiting {
    NONCE,
    PROOF,
    PURPOSE,
    OPENING
  }

  private final boolean tlsAfterAnswer;
  private final Consumer<Channel> provedOld;
  private final BiConsumer<String, LinkRequest> requested;
  private Awaiting awaiting = Awaiting.NONCE;
  private String purpose = "";
  private @Nullable LinkTls tls;

  AcceptHandshake(
      ClusterSecret secret,
      boolean tlsAfterAnswer,
      Consumer<Channel> provedOld,
      BiConsumer<String, LinkRequest> requested) {
    super(secret);
    this.tlsAfterAnswer = tlsAfterAnswer;
    this.provedOld = provedOld;
    this.requested = requested;
  }

  @Override
  void advance(ChannelHandlerContext context, ByteBuf in) {
    switch (awaiting) {
      case NONCE -> readNonce(context, in);
      case PROOF -> checkProof(context, in);
      case PURPOSE, OPENING -> readRequest(context, in);
    }
  }

  private void readNonce(ChannelHandlerContext context, ByteBuf in) {
    if (in.readableBytes() < 2 + ClusterSecret.BYTES) {
      return;
    }
    byte version = in.skipBytes(1).readByte();
    in.readBytes(nonces, 0, ClusterSecret.BYTES);
    awaiting = Awaiting.PROOF;
    Channels.send(
        context.channel(),
        Unpooled.wrappedBuffer(
            new byte[] {VERSION},
            drawNonce(
                ClusterSecret.BYTES, tlsAfterAnswer ? Offer.UNABLE : Offer.on(context.channel()))));
    if (version != VERSION) {
      Channels.close(context.channel());
    }
  }

  private void checkProof(ChannelHandlerContext context, ByteBuf in) {
    if (in.readableBytes() < ClusterSecret.BYTES) {
      return;
    }
    ClusterSecret proven = readProof(DIALER, in);
    boolean encrypts = Offer.agreed(nonces);
    // Bytes that came in the clear must not pass for the first ones inside TLS.
    if (proven != null && !(encrypts && in.isReadable())) {
      if (!proven.equals(secret)) {
        provedOld.accept(context.channel());
      }
      tls = tlsAfterAnswer ? proven.tls() : null;
      awaiting = Awaiting.PURPOSE;
      Channels.send(
          context.channel(),
          Unpooled.wrappedBuffer(new byte[] {YES}, proven.derive(ACCEPTOR, nonces)));
      if (encrypts) {
        proven.tls().start(context.channel(), false);
      }
    } else {
      Channels.send(context.channel(), Unpooled.wrappedBuffer(new byte[] {NO}));
      Channels.close(context.channel());
    }
  }

  private void readRequest(ChannelHandlerContext context, ByteBuf in) {
    byte[] frame = readFrame(in);
    if (frame == null) {
      return;
    }
    if (awaiting == Awaiting.PURPOSE) {
      purpose = new String(frame, UTF_8);
      awaiting = Awaiting.OPENING;
    } else {
      context.pipeline().remove(this);
      requested.accept(purpose, new LinkRequest(context.channel(), frame, tls));
    }
  }

  @Override
  void timedOut(ChannelHandlerContext context) {
    Channels.close(context.channel());
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    Channels.close(context.channel());
  }
}
