package io.holdfast.ops.bench;

import io.holdfast.client.ServerConnection;
import io.holdfast.ops.admin.Consent;
import io.holdfast.ops.config.Secrets;
import io.holdfast.ops.config.Size;
import io.holdfast.ops.config.TlsSetting;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Text;
import io.holdfast.ops.terminal.Verb;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import org.HdrHistogram.Histogram;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(name = "bench", description = "Measure the throughput and latency of any RESP server.")
@SuppressWarnings("NullAway.Init") // Picocli sets them.
public final class BenchVerb implements Verb {
  private static final List<String> USUAL = List.of("SET bench:{n} {value}", "GET bench:{n}");
  private static final int LONGEST_VALUE = 64 << 20;

  @Parameters(
      paramLabel = "COMMAND",
      description = "Commands to time in turn, with {n} and {value} filled in. Default: SET, GET.")
  List<String> commands = List.of();

  @Option(
      names = "--server",
      paramLabel = "HOST:PORT",
      defaultValue = "127.0.0.1:6379",
      description = "The server to load.")
  Address server;

  @Option(
      names = "--connections",
      paramLabel = "N",
      defaultValue = "50",
      description = "Connections.")
  int connections;

  @Option(
      names = "--pipeline",
      paramLabel = "N",
      defaultValue = "1",
      description = "Requests that each connection sends at a time.")
  int pipeline;

  @Option(
      names = "--keys",
      paramLabel = "N",
      defaultValue = "100000",
      description = "Each {n} is a random number below this.")
  int keys;

  @Option(
      names = "--value",
      paramLabel = "SIZE",
      defaultValue = "32b",
      description = "Size of each {value}.")
  Size value;

  @Option(
      names = "--time",
      paramLabel = "DURATION",
      defaultValue = "5s",
      description = "How long to run each command.")
  Duration time;

  @Option(
      names = "--rate",
      paramLabel = "N",
      defaultValue = "0",
      description =
          "Requests a second, with latency counted from when each was due. 0 is flat out.")
  int rate;

  @Mixin Secrets secrets;
  @Mixin TlsSetting tls;
  @Mixin Consent consent;

  @Override
  public boolean run(Terminal terminal, Map<String, String> environment) throws IOException {
    if (connections < 1 || pipeline < 1 || keys < 1 || rate < 0 || value.bytes() > LONGEST_VALUE) {
      throw new Failure(
          "--connections, --pipeline and --keys must be positive, --rate not negative, and --value at most 64mb");
    }
    Credentials credentials = tls.addTo(secrets.credentials(environment));
    askIfItHoldsKeys(credentials, terminal);
    try (Load load = new Load(server, credentials, connections)) {
      for (String command : commands.isEmpty() ? USUAL : commands) {
        Requests requests = Requests.of(Requests.below(keys), (int) value.bytes(), command);
        Load.Result result = load.run(requests, pipeline, time, rate);
        Histogram micros = result.latency();
        terminal.print(
            "%s%n  %,.0f a second; latency in ms: median %.2f, p99 %.2f, p99.9 %.2f, worst %.2f"
                .formatted(
                    Text.printable(command),
                    result.perSecond(),
                    micros.getValueAtPercentile(50) / 1e3,
                    micros.getValueAtPercentile(99) / 1e3,
                    micros.getValueAtPercentile(99.9) / 1e3,
                    micros.getMaxValue() / 1e3));
      }
    }
    return true;
  }

  private void askIfItHoldsKeys(Credentials credentials, Terminal terminal) {
    try (ServerConnection connection =
        ServerConnection.open(
            credentials.socket(),
            server.host(),
            server.port(),
            Duration.ofSeconds(5),
            credentials.hasPassword() ? credentials.password() : null)) {
      long present = connection.call("DBSIZE").asLong();
      if (present > 0) {
        consent.require(
            terminal,
            "The server holds "
                + Text.count(present, "key")
                + ", which the load may replace or evict.");
      }
    }
  }
}
