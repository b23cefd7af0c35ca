package io.holdfast.protocol.link;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.SecureRandom;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/** The key that a cluster's processes share. Only values derived from it ever leave this class. */
public final class ClusterSecret {
  /** The length of a nonce, and of a derived value. */
  public static final int BYTES = 32;

  private static final String ALGORITHM = "HmacSHA256";
  private static final SecureRandom RANDOM = new SecureRandom();

  private final SecretKeySpec key;

  public ClusterSecret(String secret) {
    key = new SecretKeySpec(("holdfast:" + secret).getBytes(UTF_8), ALGORITHM);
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
    return MessageDigest.isEqual(derive(label, challenge), proof);
  }
}
