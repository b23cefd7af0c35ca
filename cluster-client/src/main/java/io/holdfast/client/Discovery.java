package io.holdfast.client;

import io.holdfast.client.TopologySource.Server;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.link.Backoff;
import io.holdfast.protocol.resp.Resp;
import java.io.IOException;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The thread that keeps the router's topology fresh. It works out what kind of deployment the seeds
 * belong to, then follows one server at a time: it subscribes, reads everything, and reads again
 * when the router asks and every few seconds. It moves on from a server that fails, and from one
 * that has no news while the router keeps asking, since that one may be cut off from the rest.
 */
final class Discovery {
  private static final Logger LOG = LoggerFactory.getLogger(Discovery.class);
  private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(5);
  private static final long GAP_MILLIS = 25;
  private static final int MAX_FRUITLESS_REFRESHES = 10;

  /** The settings do not fit the deployment, so trying again is no use. */
  static final class WrongSettings extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    WrongSettings(String message) {
      super(message);
    }
  }

  private final Settings settings;
  private final Router router;
  private final Executor io;
  private final Signals signals;
  private final Events events;
  private final Thread thread;
  private final CompletableFuture<Topology> first = new CompletableFuture<>();
  private volatile @Nullable Throwable lastFailure;
  private @Nullable TopologySource source;
  private @Nullable Topology current;
  private boolean finished;

  Discovery(Settings settings, Router router, Executor io, Signals signals, Events events) {
    this.settings = settings;
    this.router = router;
    this.io = io;
    this.signals = signals;
    this.events = events;
    this.thread = Threads.named("discovery").newThread(this::run);
  }

  /** Starts the thread and waits for the first topology. */
  void start() {
    thread.start();
    try {
      first.get(settings.timeout().toNanos(), TimeUnit.NANOSECONDS);
    } catch (TimeoutException e) {
      throw cannotConnect(lastFailure);
    } catch (ExecutionException e) {
      throw Call.rethrown(e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new UnavailableException("interrupted while connecting", e);
    }
  }

  private UnavailableException cannotConnect(@Nullable Throwable cause) {
    String why = cause == null ? "no answer, or no shard yet" : cause.getMessage();
    return new UnavailableException("cannot connect to " + settings.seeds() + ": " + why, cause);
  }

  void close() {
    thread.interrupt();
  }

  private void run() {
    try {
      Set<Address> tried = new LinkedHashSet<>();
      for (int rounds = 0; !finished; ) {
        List<Address> candidates = candidates();
        candidates.removeAll(tried);
        if (candidates.isEmpty()) {
          tried.clear();
          TimeUnit.NANOSECONDS.sleep(Backoff.nanos(rounds++));
        } else {
          tried.add(candidates.get(0));
          visit(candidates.get(0));
        }
      }
    } catch (InterruptedException e) {
      LOG.debug("Discovery has ended with its client");
    }
  }

  private List<Address> candidates() {
    Set<Address> all = new LinkedHashSet<>(settings.seeds());
    if (source != null) {
      all.addAll(source.peers());
    }
    return new ArrayList<>(all);
  }

  private void visit(Address address) throws InterruptedException {
    try {
      Connection connection = router.dialer().dialSeed(address, signals).get();
      try {
        follow(new Server(address, connection, settings.seeds().contains(address)));
      } finally {
        io.execute(() -> connection.close("discovery has moved on"));
      }
    } catch (ExecutionException e) {
      failed(address, e.getCause() == null ? e : e.getCause());
    } catch (IOException | RuntimeException e) {
      failed(address, e);
    }
  }

  private void failed(Address address, Throwable cause) {
    LOG.debug("Cannot learn the topology from {}", address, cause);
    lastFailure = cause;
    if (cause instanceof WrongSettings || Settings.isMistake(cause)) {
      first.completeExceptionally(cause instanceof RuntimeException ? cause : cannotConnect(cause));
    }
  }

  private void follow(Server server) throws IOException, InterruptedException {
    TopologySource known = source == null ? identify(server) : source;
    if (known == null) {
      install(Topology.single(server.address(), List.of()));
      finished = true;
      return;
    }
    source = known;
    boolean stays = known.attach(server);
    signals.takeRefreshRequest();
    known.refresh(server);
    long due = System.nanoTime() + PERIOD_NANOS;
    for (int fruitless = 0; stays && fruitless < MAX_FRUITLESS_REFRESHES; ) {
      Signals.Message message = signals.poll(due - System.nanoTime());
      if (message != null && !message.channel().isEmpty()) {
        known.pushed(server, message);
      }
      boolean wanted = signals.takeRefreshRequest();
      if (wanted || System.nanoTime() - due >= 0) {
        fruitless = refresh(known, server) || !wanted ? 0 : fruitless + 1;
        due = System.nanoTime() + PERIOD_NANOS;
      }
    }
  }

  /** Refreshes, then lets the rest of a burst of requests go by. Returns whether there was news. */
  private boolean refresh(TopologySource known, Server server)
      throws IOException, InterruptedException {
    Topology before = current;
    known.refresh(server);
    Thread.sleep(GAP_MILLIS);
    boolean news = current != null && !current.equals(before);
    if (news) {
      // Whatever was asked before the router had the news is answered by it.
      CountDownLatch installed = new CountDownLatch(1);
      io.execute(installed::countDown);
      installed.await();
      signals.takeRefreshRequest();
    }
    return news;
  }

  /** Returns the source that suits this server, or null if it is a deployment by itself. */
  private @Nullable TopologySource identify(Server server) throws IOException {
    String mode = TopologySource.field(server.ask("HELLO", 3).asMap(), "mode").asText();
    if (mode.equals("sentinel")) {
      return server.tryAsk("HOLDFAST", "MAP") instanceof Resp.Err error
              && error.code().equals("ERR")
          ? new SentinelSource(
              SentinelSource.chooseMaster(server, settings.masterName()), this::install, events)
          : new HoldfastSource(this::install, events);
    } else if (server.tryAsk("HF.CLUSTER") instanceof Resp.Array) {
      return new HoldfastSource(this::install, events);
    } else if (mode.equals("cluster")) {
      router.dialer().expectCluster();
      return new ClusterSource(this::install);
    }
    return null;
  }

  private void install(Topology topology) {
    if (!topology.equals(current)) {
      LOG.debug("The topology is now {}", topology);
      current = topology;
      io.execute(
          () -> {
            router.install(topology);
            first.complete(topology);
          });
    }
  }
}
