package io.holdfast.client;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Tls;
import io.holdfast.protocol.Transport;
import io.holdfast.protocol.resp.Resp;
import io.netty.bootstrap.Bootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoop;
import io.netty.handler.ssl.SslHandler;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.Socket;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** Opens connections: resolves the name afresh, connects, secures and logs in. */
@SuppressWarnings("FutureReturnValueIgnored") // Every step reports to the future that is returned.
final class Dialer {
  private static final Duration TIMEOUT = Duration.ofSeconds(2);

  private final Settings settings;
  private final EventLoop loop;
  private final Threads threads;
  private final Writers sharedWriters = new Writers();
  private volatile boolean cluster;

  Dialer(Settings settings, Threads threads) {
    this.settings = settings;
    this.loop = threads.io();
    this.threads = threads;
  }

  /** Tells it that the nodes are a Redis Cluster's, whose replicas serve reads only if asked to. */
  void expectCluster() {
    cluster = true;
  }

  /** Opens a connection for data commands. The future completes on the I/O thread. */
  CompletableFuture<Connection> dialNode(Address address) {
    return dial(address, nodeLogin(), true);
  }

  /** Opens a connection for reading the topology. The future completes on the I/O thread. */
  CompletableFuture<Connection> dialSeed(Address address, Connection.Owner owner) {
    String password = settings.sentinelPassword();
    List<String> hello =
        password == null ? hello(settings.user(), settings.password()) : hello("default", password);
    return dial(address, List.of(hello), false)
        .thenApplyAsync(opened -> opened.listenFor(owner), loop);
  }

  /** Opens a blocking connection for data commands, on the calling thread. */
  ServerConnection openDirect(Address address) {
    ServerConnection connection =
        ServerConnection.open(socket(), address.host(), address.port(), TIMEOUT, null);
    try {
      nodeLogin().forEach(words -> connection.call(words.toArray()));
      return connection;
    } catch (ServerException e) {
      connection.close();
      throw e;
    }
  }

  private CompletableFuture<Connection> dial(
      Address address, List<List<String>> login, boolean greet) {
    CompletableFuture<Connection> result = new CompletableFuture<>();
    threads.inBackground(
        () -> {
          InetSocketAddress resolved = new InetSocketAddress(address.host(), address.port());
          threads.onIoThread(() -> connect(address, resolved, login, greet, result));
        });
    return result;
  }

  private void connect(
      Address address,
      InetSocketAddress resolved,
      List<List<String>> login,
      boolean greet,
      CompletableFuture<Connection> result) {
    if (resolved.isUnresolved()) {
      result.completeExceptionally(new UnknownHostException("unknown host " + address.host()));
      return;
    }
    ChannelFuture connecting =
        new Bootstrap()
            .group(loop)
            .channel(Transport.BEST.channel())
            .option(ChannelOption.SO_KEEPALIVE, true)
            .handler(new ChannelInboundHandlerAdapter())
            .connect(resolved);
    Channel channel = connecting.channel();
    Runnable giveUp =
        () -> result.completeExceptionally(new IOException("no answer from " + address));
    Future<?> timer = loop.schedule(giveUp, TIMEOUT.toNanos(), TimeUnit.NANOSECONDS);
    result.whenComplete(
        (connection, failure) -> {
          timer.cancel(false);
          if (failure != null) {
            channel.close();
          }
        });
    connecting.addListener(
        done -> {
          if (done.isSuccess()) {
            logIn(install(channel, address), login, greet, result);
          } else {
            result.completeExceptionally(done.cause());
          }
        });
  }

  private Connection install(Channel channel, Address address) {
    SSLContext tls = settings.tls();
    if (tls != null) {
      SSLEngine engine = tls.createSSLEngine(address.host(), address.port());
      engine.setUseClientMode(true);
      engine.setSSLParameters(checkingHostName(engine.getSSLParameters()));
      channel.pipeline().addLast(new SslHandler(engine));
    }
    Connection connection = new Connection(channel);
    channel.pipeline().addLast(connection);
    return connection;
  }

  private void logIn(
      Connection connection,
      List<List<String>> login,
      boolean greet,
      CompletableFuture<Connection> result) {
    CompletableFuture<?> last = CompletableFuture.completedFuture(connection);
    for (List<String> words : login) {
      last =
          connection
              .ask(Command.read(words.get(0)).args(words.subList(1, words.size())))
              .whenComplete((reply, failure) -> check(reply, failure, result));
    }
    if (greet) {
      last =
          connection
              .ask(Command.read("HF.HELLO"))
              .thenAccept(r -> connection.speak(Wire.after(r, sharedWriters)));
    }
    last.whenComplete(
        (reply, failure) -> {
          check(null, failure, result);
          result.complete(connection);
        });
  }

  private static void check(
      @Nullable Resp reply, @Nullable Throwable failure, CompletableFuture<?> result) {
    if (failure != null) {
      result.completeExceptionally(failure);
    } else if (reply instanceof Resp.Err error) {
      result.completeExceptionally(new ServerException(error));
    }
  }

  private List<List<String>> nodeLogin() {
    List<List<String>> login = new ArrayList<>();
    login.add(hello(settings.user(), settings.password()));
    if (settings.database() != 0) {
      login.add(List.of("SELECT", Integer.toString(settings.database())));
    }
    if (cluster) {
      login.add(List.of("READONLY"));
    }
    return login;
  }

  private static List<String> hello(String user, @Nullable String password) {
    return password == null ? List.of("HELLO", "3") : List.of("HELLO", "3", "AUTH", user, password);
  }

  private Socket socket() {
    SSLContext tls = settings.tls();
    if (tls == null) {
      return new Socket();
    }
    try {
      Socket socket = Tls.socket(tls.getSocketFactory());
      socket.setSoTimeout((int) TIMEOUT.toMillis());
      return socket;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static SSLParameters checkingHostName(SSLParameters parameters) {
    parameters.setEndpointIdentificationAlgorithm("HTTPS");
    return parameters;
  }
}
