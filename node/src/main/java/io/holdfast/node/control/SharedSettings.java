package io.holdfast.node.control;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.node.acl.Users;
import io.holdfast.node.config.Parameters;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.state.AgreedLevel;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Accounts;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.link.LinkDialer;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a node's parameters, users and format level at the cluster's, and asks the sentinels to
 * change those.
 */
public final class SharedSettings {
  private static final Logger LOG = LoggerFactory.getLogger(SharedSettings.class);
  private static final long PATIENCE_NANOS = SECONDS.toNanos(5);
  private static final long PAUSE_MILLIS = 100;

  private final Parameters parameters;
  private final Users users;
  private final AgreedLevel level;
  private final LinkDialer dialer;
  private final EventLoop loop;
  private final Supplier<List<Address>> sentinels;
  private final Set<String> ignored = new HashSet<>();
  private long version;
  private long wanted;
  private boolean fetching;
  private Map<String, String> applied = Map.of();

  public SharedSettings(
      Engine engine, LinkDialer dialer, EventLoop loop, Supplier<List<Address>> sentinels) {
    this.parameters = engine.parameters();
    this.users = engine.users();
    this.level = engine.admission().level();
    this.dialer = dialer;
    this.loop = loop;
    this.sentinels = sentinels;
    level.awaitMap();
  }

  /** Keeps this process's own value for a setting. */
  public synchronized void ignore(ClusterSetting setting) {
    ignored.add(setting.toString());
  }

  /** Applies a map's settings, unless a later map's are in force. */
  synchronized void follow(long mapVersion, Map<String, String> settings) {
    if (mapVersion > version) {
      level.follow(FormatLevel.in(settings));
      settings.forEach(this::apply);
      users.follow(Accounts.in(settings));
      version = mapVersion;
      applied = settings;
    }
  }

  /** Completes when the change is in force on this node. */
  public CompletableFuture<?> change(Map<String, String> settings) {
    return insist(ClusterSetting.LINK, new ClusterSetting.Order(settings), System.nanoTime());
  }

  /** The same for a user. Completes when this node knows how the user is now. */
  public synchronized CompletableFuture<?> change(Change.SetUser change) {
    return insist(Accounts.LINK, new Accounts.Order(change, version), System.nanoTime());
  }

  /**
   * For a proxy, whose maps come without users: asks for the settings of a map at least this new,
   * until a sentinel answers.
   */
  public synchronized void fetch(ClusterMap map, boolean isAnotherCluster) {
    version = isAnotherCluster ? 0 : version;
    wanted = map.version();
    if (!fetching) {
      fetchWanted();
    }
  }

  /** Whether any map's settings and users are in force yet. */
  public synchronized boolean areKnown() {
    return version > 0;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Either outcome leads back here.
  private synchronized void fetchWanted() {
    fetching = version < wanted;
    if (fetching) {
      send(Accounts.LINK, Accounts.Order.toRead(wanted))
          .whenComplete(
              (_, failure) -> loop.schedule(this::fetchWanted, failure == null ? 0 : 1, SECONDS));
    }
  }

  /** Repeats an order while the sentinels may be starting or electing. A repeat does no harm. */
  @SuppressWarnings("FutureReturnValueIgnored") // The pause is part of the result.
  private CompletableFuture<Void> insist(String purpose, Object order, long since) {
    return send(purpose, order)
        .exceptionallyComposeAsync(
            failure ->
                System.nanoTime() - since < PATIENCE_NANOS
                    ? insist(purpose, order, since)
                    : CompletableFuture.failedFuture(failure),
            task -> loop.schedule(task, PAUSE_MILLIS, MILLISECONDS));
  }

  /** Asks each sentinel in turn. */
  private CompletableFuture<Void> send(String purpose, Object order) {
    CompletableFuture<ClusterSetting.Receipt> receipt =
        CompletableFuture.failedFuture(new IOException("this node is still starting"));
    for (Address next : sentinels.get()) {
      receipt = receipt.exceptionallyCompose(_ -> ask(next, purpose, order));
    }
    return receipt.thenAccept(done -> follow(done.mapVersion(), done.settings()));
  }

  private CompletableFuture<ClusterSetting.Receipt> ask(
      Address whom, String purpose, Object order) {
    return dialer.call(loop, whom, purpose, order, ClusterSetting.Receipt.class);
  }

  private void apply(String name, String value) {
    if (value.equals(applied.get(name))
        || ignored.contains(name)
        || parameters.named(name).isEmpty()) {
      return;
    }
    try {
      parameters.set(name, value);
      LOG.info("The cluster's {} is '{}'", name, value);
    } catch (IllegalArgumentException e) {
      LOG.warn("This release cannot set {} to '{}': {}", name, value, e.getMessage());
    }
  }
}
