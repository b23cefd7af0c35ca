package io.holdfast.ops.admin;

import io.holdfast.ops.config.Addresses;
import io.holdfast.ops.config.Secrets;
import io.holdfast.ops.config.TlsSetting;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Verb;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A verb that works on a running cluster. */
@SuppressWarnings("NullAway.Init") // Picocli sets the defaults.
public abstract class ClusterVerb implements Verb {
  @Option(
      names = "--sentinels",
      paramLabel = "HOST:PORT,...",
      defaultValue = "127.0.0.1:26379,127.0.0.1:26380,127.0.0.1:26381",
      description = "The cluster's sentinels. One that answers is enough.")
  Addresses sentinels;

  @Mixin Secrets secrets;
  @Mixin TlsSetting tls;

  protected abstract boolean run(
      Cluster cluster, Terminal terminal, Map<String, String> environment)
      throws IOException, InterruptedException;

  /** The file of --tls-ca-file. */
  protected @Nullable Path authorities() {
    return tls.authorities();
  }

  @Override
  public final boolean run(Terminal terminal, Map<String, String> environment)
      throws IOException, InterruptedException {
    return run(
        new Cluster(sentinels.list(), tls.addTo(secrets.credentials(environment))),
        terminal,
        environment);
  }
}
