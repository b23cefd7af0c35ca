package io.holdfast.ops.server;

import io.holdfast.ops.config.Port;
import io.holdfast.ops.config.Secrets;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Misuse;
import io.holdfast.ops.terminal.Signals;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Verb;
import io.holdfast.ops.web.HttpPort;
import io.holdfast.ops.web.Site;
import io.holdfast.protocol.Binding;
import io.holdfast.protocol.Credentials;
import io.holdfast.sentinel.group.Dismissed;
import java.io.Closeable;
import java.io.IOException;
import java.io.OutputStream;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import org.slf4j.LoggerFactory;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** A verb that serves until it is signalled, and then closes its server in good order. */
@SuppressWarnings("NullAway.Init") // Picocli sets the defaults.
abstract class ServerVerb implements Verb {
  /**
   * A started server: how to stop it, when it has stopped of its own accord, and what it shows.
   *
   * @param prepareToStop returns false if the server must go on, because it cannot save its data
   */
  record Running(
      Closeable server, CompletableFuture<?> stopped, Site site, BooleanSupplier prepareToStop) {
    Running(Closeable server, CompletableFuture<?> stopped, Site site) {
      this(server, stopped, site, () -> true);
    }
  }

  private static final int HTTP_PORT_DISTANCE = 2000;

  @Option(
      names = "--bind",
      paramLabel = "HOST",
      defaultValue = Binding.DEFAULT_BIND,
      description =
          "Address to listen on. Any but loopback needs a password and, in a cluster, the secret.")
  String bind;

  @Option(
      names = "--announce",
      paramLabel = "HOST[:PORT]",
      description =
          "Where others reach this process, if not at --bind and --port. With a port, its other"
              + " ports are announced at the same distance from that one.")
  @Nullable String announce;

  @Option(
      names = "--http-port",
      paramLabel = "PORT",
      description = "Port for health, metrics and a sentinel's dashboard, if not --port + 2000.")
  @Nullable Port httpPort;

  @Option(
      names = "--log-level",
      paramLabel = "LEVEL",
      defaultValue = "info",
      description =
          "How much goes to standard error: error, warn, info or debug. Valkey's names work too.")
  Logging.Detail logLevel;

  /** For {@code dev}: stop when standard input closes, and leave Ctrl-C to the parent. */
  @Option(names = "--supervised", hidden = true)
  boolean supervised;

  @Mixin Secrets secrets;
  @Mixin Certificates certificates;

  abstract Port port();

  abstract Running start(Credentials credentials, Terminal terminal) throws IOException;

  @Override
  public final boolean run(Terminal terminal, Map<String, String> environment) throws IOException {
    Credentials credentials;
    try {
      credentials = certificates.addTo(secrets.credentials(environment));
    } catch (IOException | Failure e) {
      throw new Misuse(String.valueOf(e.getMessage()), e);
    }
    try {
      return run(credentials, terminal);
    } catch (Failure | IllegalArgumentException | Dismissed e) {
      if (e.getCause() instanceof UnknownHostException) {
        throw e; // The name may resolve at the next start.
      }
      throw new Misuse(String.valueOf(e.getMessage()), e);
    }
  }

  private boolean run(Credentials credentials, Terminal terminal) throws IOException {
    CompletableFuture<Boolean> finish = Signals.stopRequest();
    if (supervised) {
      Signals.ignoreTerminal();
      Thread.ofPlatform().name("parent-watch").daemon().start(() -> awaitParentsEnd(finish));
    }
    Logging.show(logLevel);
    Scheduling.shortenTurns();
    // A port that was asked for is claimed first, so that a clash changes nothing. The default is
    // taken last, so that it never costs the server a port that it needs.
    if (httpPort != null) {
      try (HttpPort http = listen(httpPort.number(), credentials)) {
        Running running = start(credentials, terminal);
        http.show(running.site());
        return serve(running, finish);
      }
    }
    Running running = start(credentials, terminal);
    try (HttpPort _ = showOnDefaultPort(running.site(), credentials)) {
      return serve(running, finish);
    }
  }

  private @Nullable HttpPort showOnDefaultPort(Site site, Credentials credentials) {
    try {
      HttpPort http = listen(port().above(HTTP_PORT_DISTANCE, null, "--http-port"), credentials);
      http.show(site);
      return http;
    } catch (IOException | Failure e) {
      LoggerFactory.getLogger(ServerVerb.class).warn("Going on without HTTP: {}", e.getMessage());
      return null;
    }
  }

  private HttpPort listen(int number, Credentials credentials) throws IOException {
    Binding binding = Binding.of(bind, announce, credentials, false);
    return new HttpPort(new InetSocketAddress(binding.bind(), number), credentials);
  }

  private boolean serve(Running running, CompletableFuture<Boolean> finish) throws IOException {
    try {
      CompletableFuture.anyOf(finish, running.stopped()).join();
      // A child whose parent has gone would be left running with nobody to stop it.
      while (!supervised && !running.prepareToStop().getAsBoolean()) {
        CompletableFuture.anyOf(Signals.stopRequest(), running.stopped()).join();
      }
    } catch (CompletionException e) {
      // Not closed: a server that has failed must not save or hand over what it holds.
      if (e.getCause() instanceof IOException explained) {
        throw explained;
      }
      LoggerFactory.getLogger(ServerVerb.class).error("Stopping after a fatal error", e.getCause());
      return false;
    }
    running.server().close();
    return true;
  }

  private static void awaitParentsEnd(CompletableFuture<Boolean> finish) {
    try {
      System.in.transferTo(OutputStream.nullOutputStream());
      finish.complete(true);
    } catch (IOException e) {
      finish.completeExceptionally(e);
    }
  }
}
