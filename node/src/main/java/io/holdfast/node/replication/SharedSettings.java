package io.holdfast.node.replication;

import io.holdfast.node.command.Parameters;
import io.holdfast.protocol.Address;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.link.LinkDialer;
import io.netty.channel.EventLoop;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Keeps a node's parameters at the cluster's settings, and asks the sentinels to change those. */
final class SharedSettings {
  private static final Logger LOG = LoggerFactory.getLogger(SharedSettings.class);

  private final Parameters parameters;
  private final LinkDialer dialer;
  private final EventLoop loop;
  private long version;
  private Map<String, String> applied = Map.of();

  SharedSettings(Parameters parameters, LinkDialer dialer, EventLoop loop) {
    this.parameters = parameters;
    this.dialer = dialer;
    this.loop = loop;
  }

  /** Applies a map's settings, unless a later map's are in force. */
  synchronized void follow(long mapVersion, Map<String, String> settings) {
    if (mapVersion > version) {
      settings.forEach(this::apply);
      version = mapVersion;
      applied = settings;
    }
  }

  /** Asks each sentinel in turn. Completes when the change is in force on this node. */
  CompletableFuture<?> change(Map<String, String> settings, List<Address> sentinels) {
    ClusterSetting.Order order = new ClusterSetting.Order(settings);
    CompletableFuture<ClusterSetting.Receipt> receipt = ask(sentinels.getFirst(), order);
    for (Address next : sentinels.subList(1, sentinels.size())) {
      receipt = receipt.exceptionallyCompose(_ -> ask(next, order));
    }
    return receipt.thenAccept(done -> follow(done.mapVersion(), done.settings()));
  }

  private CompletableFuture<ClusterSetting.Receipt> ask(Address whom, ClusterSetting.Order order) {
    return dialer.call(loop, whom, ClusterSetting.LINK, order, ClusterSetting.Receipt.class);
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
