package io.holdfast.protocol.link;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.netty.channel.Channel;
import io.netty.handler.ssl.SslHandler;
import java.net.InetSocketAddress;
import java.util.Arrays;

/**
 * What one end of a link says of {@link LinkTls}, in the last eight bytes of its nonce. The first
 * release takes them for random ones. Both proofs cover both nonces, so whoever changes an offer on
 * its way breaks the handshake. TLS 1.3 guards against downgrades in the same way (RFC 8446,
 * 4.1.3).
 */
enum Offer {
  /** The nonce is all random, as the first release's is. */
  UNABLE(""),
  /** This end sees no need, but the other may: a port on loopback can be forwarded. */
  ABLE("link+tls"),
  WANTED("link!tls");

  private final String mark;

  Offer(String mark) {
    this.mark = mark;
  }

  static Offer on(Channel channel) {
    return isExposed(channel) ? WANTED : ABLE;
  }

  /** Whether what is sent now may cross a network in the clear. */
  static boolean isExposed(Channel channel) {
    return channel.pipeline().get(SslHandler.class) == null
        && channel.remoteAddress() instanceof InetSocketAddress peer
        && !peer.getAddress().isLoopbackAddress();
  }

  /** Whether the link is to be encrypted, by the two nonces, which lie end to end. */
  static boolean agreed(byte[] nonces) {
    Offer dialer = endingAt(nonces, ClusterSecret.BYTES);
    Offer acceptor = endingAt(nonces, nonces.length);
    return dialer != UNABLE && acceptor != UNABLE && (dialer == WANTED || acceptor == WANTED);
  }

  void writeInto(byte[] nonce) {
    System.arraycopy(
        mark.getBytes(US_ASCII), 0, nonce, nonce.length - mark.length(), mark.length());
  }

  private static Offer endingAt(byte[] nonces, int end) {
    String tail = new String(Arrays.copyOfRange(nonces, end - ABLE.mark.length(), end), US_ASCII);
    return Arrays.stream(values()).filter(o -> o.mark.equals(tail)).findAny().orElse(UNABLE);
  }
}
