package io.holdfast.protocol.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.protocol.Tls;
import io.netty.channel.embedded.EmbeddedChannel;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;
import org.jspecify.annotations.Nullable;

/** The key that a cluster's processes share. Only values derived from it ever leave this class. */
public final class ClusterSecret {
  /** The length of a nonce, and of a derived value. */
  public static final int BYTES = 32;

  private static final String ALGORITHM = "HmacSHA256";
  private static final SecureRandom RANDOM = new SecureRandom();

  private final SecretKeySpec key;
  private final @Nullable ClusterSecret old;
  private @Nullable LinkTls tls;

  public ClusterSecret(String secret) {
    this(secret, null);
  }

  /** During a rotation, a proof of {@code old} is as good as one of {@code secret}. */
  public ClusterSecret(String secret, @Nullable ClusterSecret old) {
    this.old = old;
    key = new SecretKeySpec(("holdfast:" + secret).getBytes(UTF_8), ALGORITHM);
  }

  /** What to try on a peer that does not know this secret. */
  public @Nullable ClusterSecret old() {
    return old;
  }

  /** Derives the TLS keys at once, which is slow, so that no event loop has to. */
  ClusterSecret withTlsReady() {
    for (ClusterSecret each = this; each != null; each = each.old) {
      each.tls();
    }
    return this;
  }

  /** A process's first TLS handshake is slow enough to miss probes, so it is made in memory. */
  public void rehearseTls() {
    EmbeddedChannel dialing = new EmbeddedChannel();
    EmbeddedChannel accepting = new EmbeddedChannel();
    tls().start(accepting, false);
    tls().start(dialing, true);
    Tls.converse(dialing, accepting);
  }

  synchronized LinkTls tls() {
    if (tls == null) {
      tls = new LinkTls(this);
    }
    return tls;
  }

  public static byte[] nonce() {
    byte[] nonce = new byte[BYTES];
    RANDOM.nextBytes(nonce);
    return nonce;
  }

  /** The HMAC of a challenge. Each use has its own label, so no proof is good for another use. */
  public byte[] derive(String label, byte[] challenge) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(key);
      mac.update((label + '\0').getBytes(UTF_8));
      return mac.doFinal(challenge);
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every Java runtime has " + ALGORITHM, e);
    }
  }

  public boolean verifies(String label, byte[] challenge, byte[] proof) {
    return provenBy(label, challenge, proof) != null;
  }

  /** This secret, the old one, or null if the proof is of neither. */
  @Nullable ClusterSecret provenBy(String label, byte[] challenge, byte[] proof) {
    if (MessageDigest.isEqual(derive(label, challenge), proof)) {
      return this;
    }
    return old == null ? null : old.provenBy(label, challenge, proof);
  }
}
