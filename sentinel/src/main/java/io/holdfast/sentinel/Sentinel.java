package io.holdfast.sentinel;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.protocol.Binding;
import io.holdfast.protocol.DataDirectory;
import io.holdfast.protocol.Transport;
import io.holdfast.protocol.cluster.Accounts;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.link.ClusterSecret;
import io.holdfast.protocol.link.LinkAcceptor;
import io.holdfast.protocol.link.LinkDialer;
import io.holdfast.sentinel.commands.ConnectionCommands;
import io.holdfast.sentinel.commands.HoldfastCommands;
import io.holdfast.sentinel.commands.InfoCommand;
import io.holdfast.sentinel.commands.SentinelCommands;
import io.holdfast.sentinel.control.ControlLoop;
import io.holdfast.sentinel.control.Monitoring;
import io.holdfast.sentinel.control.Recovery;
import io.holdfast.sentinel.control.SettingsHandler;
import io.holdfast.sentinel.core.WarmUp;
import io.holdfast.sentinel.group.LocalPeer;
import io.holdfast.sentinel.group.Membership;
import io.holdfast.sentinel.raft.RaftTransport;
import io.holdfast.sentinel.server.Clients;
import io.holdfast.sentinel.server.CommandTable;
import io.holdfast.sentinel.server.EventPublisher;
import io.holdfast.sentinel.server.Listener;
import io.holdfast.sentinel.server.Subscriptions;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * A running sentinel. It has four event loops, so that none can hold up another: clients, control
 * (probes and decisions), Raft's traffic, and membership (which waits for the disk).
 */
public final class Sentinel implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Sentinel.class);

  /** Closed last to first. */
  private final Deque<AutoCloseable> parts = new ArrayDeque<>();

  private final CompletableFuture<@Nullable Void> stopped = new CompletableFuture<>();
  private volatile @Nullable ControlLoop control;
  private volatile @Nullable Monitoring monitoring;

  private Sentinel() {}

  /**
   * Returns once the ports are open; the group may still be forming. An operator's mistake is an
   * {@link IOException} or {@link IllegalArgumentException} with a one-line message.
   */
  public static Sentinel start(SentinelConfig config) throws IOException {
    Sentinel sentinel = new Sentinel();
    try {
      sentinel.assemble(config);
      return sentinel;
    } catch (IOException | RuntimeException e) {
      sentinel.close();
      throw e;
    }
  }

  /** Completes on closing, or with an {@link IOException} if the sentinel had to stop by itself. */
  public CompletableFuture<@Nullable Void> stopped() {
    return stopped;
  }

  public Monitoring monitoring() {
    return Objects.requireNonNull(monitoring);
  }

  private synchronized void assemble(SentinelConfig config) throws IOException {
    Binding binding = Binding.of(config.bind(), config.announce(), config.credentials(), true);
    DataDirectory directory = own(DataDirectory.lock(config.dir()));
    Thread.ofPlatform().daemon().name("warm-up").start(WarmUp::run);
    EventLoop clientLoop = newLoop("sentinel-clients");
    EventLoop raftLoop = newLoop("sentinel-raft");
    EventLoop controlLoop = newLoop("sentinel-control");
    EventLoop groupLoop = newLoop("sentinel-group");
    Listener clientPort = new Listener(clientLoop, binding.bind(), config.port(), "--port");
    Listener raftPort = new Listener(raftLoop, binding.bind(), config.raftPort(), "--raft-port");

    ClusterSecret secret = config.credentials().clusterSecret();
    LinkAcceptor acceptor = new LinkAcceptor(config.credentials());
    LinkDialer dialer = new LinkDialer(config.credentials());
    RaftTransport transport =
        own(
            new RaftTransport(
                raftLoop, binding.announced(config.port(), config.raftPort()), secret));
    LocalPeer local =
        new LocalPeer(directory, binding.announced(config.port()), transport, this::wake);
    Membership membership = own(new Membership(groupLoop, dialer, local, config.sentinels()));
    ControlLoop decisions =
        own(new ControlLoop(controlLoop, dialer, acceptor, config.downAfter(), membership::roster));
    control = decisions;
    monitoring = new Monitoring(decisions, dialer, clientLoop);
    acceptor.serve(ClusterSetting.LINK, clientLoop, new SettingsHandler(decisions)::take);
    acceptor.serve(Accounts.LINK, clientLoop, new SettingsHandler(decisions)::takeUser);

    Clients clients = new Clients(config.credentials());
    Recovery recovery = new Recovery(groupLoop, dialer, decisions, membership);
    CommandTable commands =
        new CommandTable(
            List.of(
                new ConnectionCommands(config.credentials(), clients, decisions::view).all(),
                Subscriptions.COMMANDS,
                new InfoCommand(decisions::view, clients).all(),
                new SentinelCommands(decisions, config.downAfter()).all(),
                new HoldfastCommands(decisions, membership, recovery, secret).all()),
            () -> decisions.view().whyOutdated());
    EventPublisher publisher = new EventPublisher(clients);

    stopOn(membership.expelled());
    stopOn(decisions.crashed().thenApply(IOException::new));
    membership.start(acceptor);
    decisions.start(
        (before, after) -> clientLoop.execute(() -> publisher.publish(before, after)),
        () -> clientLoop.execute(clients::disconnectSubscribers));
    own(raftPort).open(transport.acceptor()::demandLink);
    own(clientPort)
        .open(
            channel -> {
              channel.pipeline().addLast(acceptor.sniffer());
              clients.admit(channel, commands);
            });
    LOG.info("Sentinel {} is listening on {}", local.id(), binding.announced(config.port()));
  }

  private void wake() {
    ControlLoop loop = control;
    if (loop != null) {
      loop.wake();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Closing reports through stopped.
  private void stopOn(CompletableFuture<IOException> fault) {
    fault.thenAcceptAsync(this::stop, Thread.ofPlatform()::start);
  }

  private <T extends AutoCloseable> T own(T part) {
    parts.push(part);
    return part;
  }

  /** Shutting a loop down closes its ports and connections. */
  private EventLoop newLoop(String name) {
    EventLoopGroup group =
        new MultiThreadIoEventLoopGroup(
            1, new DefaultThreadFactory(name), Transport.BEST.ioHandlers());
    parts.push(() -> group.shutdownGracefully(0, 1, SECONDS).syncUninterruptibly());
    return group.next();
  }

  @Override
  public void close() {
    stop(null);
  }

  private synchronized void stop(@Nullable IOException fault) {
    control = null;
    while (!parts.isEmpty()) {
      try {
        parts.pop().close();
      } catch (Exception e) {
        LOG.warn("Could not shut down cleanly", e);
      }
    }
    if (fault == null) {
      stopped.complete(null);
    } else {
      stopped.completeExceptionally(fault);
    }
  }
}
