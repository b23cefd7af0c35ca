package io.holdfast.client;

import io.holdfast.protocol.Address;
import java.security.cert.CertificateException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;

/** What a {@link ClientBuilder} was told. */
record Settings(
    List<Address> seeds,
    String user,
    @Nullable String password,
    @Nullable String sentinelPassword,
    @Nullable String masterName,
    int database,
    @Nullable SSLContext tls,
    Duration timeout) {

  private static final Set<String> MISTAKES = Set.of("WRONGPASS", "NOAUTH", "NOPERM", "NOPROTO");

  /**
   * Returns whether a failure to log in shows that the settings are wrong, so waiting is no use.
   */
  static boolean isMistake(Throwable failure) {
    return failure instanceof ServerException refusal
        ? MISTAKES.contains(refusal.code())
        : failure instanceof SSLHandshakeException
            && failure.getCause() instanceof CertificateException;
  }

  /** Leaves the passwords out. */
  @Override
  public String toString() {
    return seeds.toString();
  }
}
