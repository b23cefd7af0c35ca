package io.holdfast.ops.server;

import io.holdfast.ops.config.TlsSetting;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Tls;
import java.io.IOException;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A server's TLS files, which it reads again every second for as long as the process lives. */
@SuppressWarnings("NullAway.Init") // Picocli fills the mixin.
final class Certificates {
  @Mixin TlsSetting tls;

  @Option(
      names = "--tls-cert-file",
      paramLabel = "FILE",
      description = "PEM file of this host's certificate, then any intermediate ones.")
  private @Nullable Path certificate;

  @Option(
      names = "--tls-key-file",
      paramLabel = "FILE",
      description = "PEM file of the certificate's unencrypted private key.")
  private @Nullable Path key;

  Credentials addTo(Credentials credentials) throws IOException {
    Path authorities = tls.authorities();
    if (authorities == null && certificate == null && key == null) {
      return credentials;
    }
    if (authorities == null || certificate == null || key == null) {
      throw new Failure("TLS needs all of --tls-ca-file, --tls-cert-file and --tls-key-file");
    }
    Tls tls = Tls.forServer(authorities, certificate, key);
    Thread.ofPlatform().name("certificates").daemon().start(() -> watch(tls));
    return credentials.with(tls);
  }

  private static void watch(Tls tls) {
    Logger log = LoggerFactory.getLogger(Certificates.class);
    String complaint = null;
    while (true) {
      LockSupport.parkNanos(TimeUnit.SECONDS.toNanos(1));
      try {
        if (tls.reload()) {
          log.info("Reloaded the TLS files");
        }
        complaint = null;
      } catch (IOException e) {
        if (!String.valueOf(e.getMessage()).equals(complaint)) {
          complaint = e.getMessage();
          log.warn("Keeping the earlier TLS files: {}", complaint);
        }
      }
    }
  }
}
