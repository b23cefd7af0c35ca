package io.holdfast.protocol.link;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.TooLongFrameException;
import java.util.List;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What both ends of a link's opening share. On the wire, with lengths in bytes:
 *
 * <pre>
 * dialer:    0x00 | version 1 | nonce 32
 * acceptor:  version 1 | nonce 32
 * dialer:    proof 32
 * acceptor:  NO, or: YES | proof 32
 * dialer:    frame: purpose | frame: opening JSON
 * acceptor:  YES | frame: answer JSON, or: NO | frame: reason
 * </pre>
 *
 * A frame is a four-byte length and that many bytes. A proof covers both nonces and its sender's
 * role, so it can be neither replayed nor reflected. The dialer proves itself first: a stranger who
 * connects gets nothing to guess the secret against, and is shut out on its 66th byte.
 *
 * <p>If the {@link Offer}s in the nonces agree on it, all that follows the acceptor's proof is
 * inside {@link LinkTls}. A dialer of the first release sends its frames without waiting for that
 * proof.
 */
abstract class Handshake extends ByteToMessageDecoder {
  static final byte MARK = 0;
  static final byte VERSION = 1;
  static final byte NO = 0;
  static final byte YES = 1;
  static final String DIALER = "link dialer";
  static final String ACCEPTOR = "link acceptor";
  static final int MAX_FRAME_BYTES = 4 << 20;
  private static final int TIME_LIMIT_SECONDS = 5;

  final ClusterSecret secret;

  /** The dialer's nonce, then the acceptor's. */
  final byte[] nonces = new byte[2 * ClusterSecret.BYTES];

  private @Nullable Future<?> deadline;

  Handshake(ClusterSecret secret) {
    this.secret = secret;
  }

  /** Consumes the next part of the handshake if all of it has arrived. */
  abstract void advance(ChannelHandlerContext context, ByteBuf in);

  abstract void timedOut(ChannelHandlerContext context);

  @Override
  protected final void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (context.channel().isActive()) {
      advance(context, in);
    } else {
      in.skipBytes(in.readableBytes());
    }
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    deadline =
        context.executor().schedule(() -> timedOut(context), TIME_LIMIT_SECONDS, TimeUnit.SECONDS);
  }

  @Override
  protected void handlerRemoved0(ChannelHandlerContext context) {
    if (deadline != null) {
      deadline.cancel(false);
    }
  }

  /** Draws this end's nonce into its place in {@link #nonces}, and returns it. */
  byte[] drawNonce(int offset, Offer offer) {
    byte[] nonce = ClusterSecret.nonce();
    offer.writeInto(nonce);
    System.arraycopy(nonce, 0, nonces, offset, nonce.length);
    return nonce;
  }

  /** Returns the secret that the other end has proved, if any. */
  @Nullable ClusterSecret readProof(String role, ByteBuf in) {
    byte[] proof = new byte[ClusterSecret.BYTES];
    in.readBytes(proof);
    return secret.provenBy(role, nonces, proof);
  }

  static ByteBuf frame(byte[] content) {
    return Unpooled.buffer(Integer.BYTES + content.length)
        .writeInt(content.length)
        .writeBytes(content);
  }

  /** Null, with nothing consumed, until the whole frame has arrived. */
  static byte @Nullable [] readFrame(ByteBuf in) {
    if (in.readableBytes() < Integer.BYTES) {
      return null;
    }
    long length = in.getUnsignedInt(in.readerIndex());
    if (length > MAX_FRAME_BYTES) {
      throw new TooLongFrameException("a frame of " + length + " bytes is over the limit");
    }
    if (in.readableBytes() < Integer.BYTES + length) {
      return null;
    }
    byte[] content = new byte[in.readInt()];
    in.readBytes(content);
    return content;
  }
}
