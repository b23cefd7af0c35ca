package io.holdfast.node.replication;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.node.command.Parameters;
import io.holdfast.node.command.acl.Users;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.Accounts;
import io.holdfast.protocol.cluster.Change;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.link.LinkDialer;
import io.netty.channel.EventLoop;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a node's parameters and users at the cluster's, and asks the sentinels to change those. */
public final class SharedSettings {
  private static final Logger LOG = LoggerFactory.getLogger(SharedSettings.class);

  private final Parameters parameters;
  private final Users users;
  private final LinkDialer dialer;
  private final EventLoop loop;
  private long version;
  private long wanted;
  private boolean fetching;
  private Map<String, String> applied = Map.of();

  public SharedSettings(Parameters parameters, Users users, LinkDialer dialer, EventLoop loop) {
    this.parameters = parameters;
    this.users = users;
    this.dialer = dialer;
    this.loop = loop;
  }

  /** Applies a map's settings, unless a later map's are in force. */
  synchronized void follow(long mapVersion, Map<String, String> settings) {
    if (mapVersion > version) {
      settings.forEach(this::apply);
      users.follow(Accounts.in(settings));
      version = mapVersion;
      applied = settings;
    }
  }

  /** Asks each sentinel in turn. Completes when the change is in force on this node. */
  public CompletableFuture<?> change(Map<String, String> settings, List<Address> sentinels) {
    return send(ClusterSetting.LINK, new ClusterSetting.Order(settings), sentinels);
  }

  /** The same for a user. Completes when this node knows how the user is now. */
  public synchronized CompletableFuture<?> change(Change.SetUser change, List<Address> sentinels) {
    return send(Accounts.LINK, new Accounts.Order(change, version), sentinels);
  }

  /**
   * For a proxy, whose maps come without users: asks for the settings of a map at least this new,
   * until a sentinel answers.
   */
  public synchronized void fetch(
      ClusterMap map, boolean isAnotherCluster, List<Address> sentinels) {
    version = isAnotherCluster ? 0 : version;
    wanted = map.version();
    if (!fetching) {
      fetchWanted(sentinels);
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Either outcome leads back here.
  private synchronized void fetchWanted(List<Address> sentinels) {
    fetching = version < wanted;
    if (fetching) {
      Change.SetUser nothing = new Change.SetUser("", null, null);
      send(Accounts.LINK, new Accounts.Order(nothing, wanted), sentinels)
          .whenComplete(
              (_, failure) ->
                  loop.schedule(() -> fetchWanted(sentinels), failure == null ? 0 : 1, SECONDS));
    }
  }

  private CompletableFuture<?> send(String purpose, Object order, List<Address> sentinels) {
    if (sentinels.isEmpty()) {
      return CompletableFuture.failedFuture(new IOException("this node is still starting"));
    }
    CompletableFuture<ClusterSetting.Receipt> receipt = ask(sentinels.getFirst(), purpose, order);
    for (Address next : sentinels.subList(1, sentinels.size())) {
      receipt = receipt.exceptionallyCompose(_ -> ask(next, purpose, order));
    }
    return receipt.thenAccept(done -> follow(done.mapVersion(), done.settings()));
  }

  private CompletableFuture<ClusterSetting.Receipt> ask(
      Address whom, String purpose, Object order) {
    return dialer.call(loop, whom, purpose, order, ClusterSetting.Receipt.class);
  }

  private void apply(String name, String value) {
    if (value.equals(applied.get(name)) || parameters.named(name).isEmpty()) {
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
