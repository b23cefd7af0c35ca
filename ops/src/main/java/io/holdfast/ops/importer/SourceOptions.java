package io.holdfast.ops.importer;

import io.holdfast.ops.config.Secrets;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Tls;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import javax.net.SocketFactory;
import javax.net.ssl.SSLSocketFactory;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** What it takes to reach a source, besides its URL. */
final class SourceOptions {
  @Option(
      names = "--source-password-file",
      paramLabel = "FILE",
      description = "File with the source's password. Or set HOLDFAST_SOURCE_PASSWORD.")
  private @Nullable Path passwordFile;

  @Option(
      names = "--source-master",
      paramLabel = "NAME",
      description = "Which master to copy, if the URL is of a Sentinel that watches several.")
  private @Nullable String masterName;

  @Option(
      names = "--source-tls-ca-file",
      paramLabel = "FILE",
      description =
          "PEM file of the authorities behind a rediss:// source. By default, --tls-ca-file or"
              + " else the JVM's.")
  private @Nullable Path authorities;

  @Option(
      names = "--source-tls-cert-file",
      paramLabel = "FILE",
      description = "PEM file of a client certificate, for a source that asks for one.")
  private @Nullable Path certificate;

  @Option(
      names = "--source-tls-key-file",
      paramLabel = "FILE",
      description = "PEM file of that certificate's key.")
  private @Nullable Path key;

  Source source(SourceUrl url, @Nullable Path ownAuthorities, Map<String, String> environment)
      throws IOException {
    if (!url.tls() && (authorities != null || certificate != null)) {
      throw new Failure("TLS to the source needs a URL that begins with rediss://");
    }
    String password = Secrets.read("source-password", passwordFile, environment);
    SocketFactory tls = url.tls() ? tls(authorities != null ? authorities : ownAuthorities) : null;
    return new Source(url, password, tls, masterName);
  }

  private SocketFactory tls(@Nullable Path trusted) throws IOException {
    if (certificate == null && key == null) {
      return trusted == null
          ? SSLSocketFactory.getDefault()
          : Tls.forClient(trusted).clientContext().getSocketFactory();
    }
    if (certificate == null || key == null || trusted == null) {
      throw new Failure(
          "a client certificate needs --source-tls-cert-file, --source-tls-key-file and"
              + " --source-tls-ca-file");
    }
    return Tls.socketsWithCertificate(trusted, certificate, key);
  }
}
