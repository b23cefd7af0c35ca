package io.holdfast.ops.admin;

import io.holdfast.node.NodeConfig;
import io.holdfast.ops.config.Clearable;
import io.holdfast.ops.config.Values;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.cluster.ClusterMap;
import io.holdfast.protocol.cluster.ClusterSetting;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.TypeConversionException;

@Command(name = "set", description = "Change a setting of the whole cluster.")
@SuppressWarnings("NullAway.Init") // Picocli sets them.
public final class SetVerb extends ClusterVerb {
  @Parameters(
      index = "0",
      paramLabel = "NAME",
      description = "lossy-failover, or a CONFIG parameter that the nodes share.")
  String name;

  @Parameters(
      index = "1",
      paramLabel = "VALUE",
      description = "Its value; yes or no for lossy-failover.")
  Clearable given;

  @Mixin Consent consent;

  @Override
  protected boolean run(Cluster cluster, Terminal terminal, Map<String, String> environment)
      throws InterruptedException {
    String value = given.text();
    String setting = name.toLowerCase(Locale.ROOT);
    if (setting.equals(ClusterMap.LOSSY_FAILOVER) && !value.equalsIgnoreCase("no")) {
      consent.require(
          terminal, "This lets a shard lose acknowledged writes, unasked, to serve again sooner.");
    }
    boolean isSize = setting.equals(ClusterSetting.MAXMEMORY.toString());
    cluster.orderWithSecret(List.of("HOLDFAST", "SET", setting, isSize ? maxmemory() : value));
    terminal.print(setting + " is now " + (value.isEmpty() ? "empty" : value) + ".");
    return true;
  }

  private long maxmemory() {
    long bytes;
    try {
      bytes = Values.size(given.text()).bytes();
    } catch (TypeConversionException e) {
      throw new Failure("maxmemory: " + e.getMessage(), e);
    }
    if (bytes != 0 && bytes < NodeConfig.LEAST_MEMORY) {
      throw new Failure("maxmemory must be at least " + Text.bytes(NodeConfig.LEAST_MEMORY));
    }
    return bytes;
  }
}
