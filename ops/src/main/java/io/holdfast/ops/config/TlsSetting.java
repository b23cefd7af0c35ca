package io.holdfast.ops.config;

import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Tls;
import java.io.IOException;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The setting that turns TLS on, for servers and for the verbs that talk to them. */
public final class TlsSetting {
  @Option(
      names = "--tls-ca-file",
      paramLabel = "FILE",
      description = "PEM file of the authorities behind the servers' certificates. Turns on TLS.")
  private @Nullable Path authorities;

  public @Nullable Path authorities() {
    return authorities;
  }

  /** For a verb that only connects. */
  public Credentials addTo(Credentials credentials) throws IOException {
    return authorities == null ? credentials : credentials.with(Tls.forClient(authorities));
  }
}
