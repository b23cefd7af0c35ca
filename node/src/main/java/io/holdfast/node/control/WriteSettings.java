package io.holdfast.node.control;

import io.holdfast.node.cluster.WritePolicy;
import io.holdfast.node.config.Parameter;
import io.holdfast.node.config.Parameters;
import io.holdfast.node.exec.Engine;
import io.holdfast.protocol.cluster.ClusterSetting;
import io.holdfast.protocol.cluster.Durability;
import java.util.Arrays;
import java.util.function.Consumer;

/**
 * The parameters that say what a write needs before it is acknowledged, and Redis's view of them.
 */
public final class WriteSettings {
  private static final String ADVICE =
      "it follows from durability: set that to memory, log or flush";

  private volatile WritePolicy policy;
  private Consumer<WritePolicy> listener = _ -> {};

  /** Adds the parameters to a node's or a proxy's. */
  public static WriteSettings install(Engine engine, Durability initial) {
    return new WriteSettings(engine, initial);
  }

  private WriteSettings(Engine engine, Durability initial) {
    policy = new WritePolicy(initial, 0);
    Parameters parameters = engine.parameters();
    parameters.add(
        Parameter.choice(
            ClusterSetting.DURABILITY.toString(),
            Arrays.stream(Durability.values()).map(Durability::toString).toList(),
            () -> policy.durability().toString(),
            name -> change(new WritePolicy(Durability.named(name), policy.minReplicas()))));
    parameters.add(
        Parameter.integer(
                ClusterSetting.MIN_REPLICAS_TO_WRITE.toString(),
                0,
                Integer.MAX_VALUE,
                () -> policy.minReplicas(),
                count -> change(new WritePolicy(policy.durability(), (int) count)))
            .alias("min-slaves-to-write"));
    parameters.add(Parameter.derived("appendonly", this::appendOnly, ADVICE));
    parameters.add(Parameter.derived("appendfsync", this::appendFsync, ADVICE));
    engine.info().add("Persistence", out -> out.put("durability", policy.durability()));
  }

  /** The listener hears the present policy, and then each change. */
  synchronized void watch(Consumer<WritePolicy> next) {
    listener = next;
    next.accept(policy);
  }

  private synchronized void change(WritePolicy next) {
    policy = next;
    listener.accept(next);
  }

  private String appendOnly() {
    return policy.durability() == Durability.MEMORY ? "no" : "yes";
  }

  private String appendFsync() {
    return switch (policy.durability()) {
      case MEMORY -> "no";
      case LOG -> "everysec";
      case FLUSH -> "always";
    };
  }
}
