package io.holdfast.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.security.GeneralSecurityException;
import java.util.HexFormat;
import javax.crypto.Mac;
import javax.crypto.spec.SecretKeySpec;

/**
 * The argument of {@code HF.CRASH}. It shows that the sender holds the cluster secret without
 * revealing it, and is good for one run of one node.
 */
public final class CrashProof {
  private static final String ALGORITHM = "HmacSHA256";
  private static final String NO_SECRET = "holdfast";

  private CrashProof() {}

  /** {@code secret} is empty if the cluster has none; {@code runId} is the node's, from INFO. */
  public static String of(String secret, String runId) {
    try {
      Mac mac = Mac.getInstance(ALGORITHM);
      mac.init(
          new SecretKeySpec((secret.isEmpty() ? NO_SECRET : secret).getBytes(UTF_8), ALGORITHM));
      return HexFormat.of().formatHex(mac.doFinal(("crash:" + runId).getBytes(UTF_8)));
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("every Java runtime has " + ALGORITHM, e);
    }
  }
}
