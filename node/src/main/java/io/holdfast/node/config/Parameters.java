package io.holdfast.node.config;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** What CONFIG can read and set. Each part of the node adds its own. */
public final class Parameters {
  /** Changes settings on every node of a cluster. Completes when they are in force on this one. */
  public interface Cluster {
    CompletableFuture<?> change(Map<String, String> settings);
  }

  private final Map<String, Parameter> byName = new TreeMap<>();
  private volatile @Nullable Cluster cluster;

  public void shareWith(Cluster cluster) {
    this.cluster = cluster;
  }

  /** Null on a node that stands alone. */
  public @Nullable Cluster cluster() {
    return cluster;
  }

  /** Sets one on this node alone, or throws {@link IllegalArgumentException} with the reason. */
  public synchronized void set(String name, String value) {
    named(name)
        .map(Parameter::setter)
        .orElseThrow(() -> new IllegalArgumentException("it is no setting"))
        .prepare(value)
        .run();
  }

  public synchronized void add(Parameter parameter) {
    for (String name : parameter.names()) {
      if (byName.put(name, parameter) != null) {
        throw new IllegalArgumentException(name + " is declared twice");
      }
    }
  }

  /** Finds a parameter by its name or an alias, in any letter case. */
  public synchronized Optional<Parameter> named(String name) {
    return Optional.ofNullable(byName.get(name.toLowerCase(Locale.ROOT)));
  }

  /** By name and by alias, in alphabetical order. */
  public synchronized Map<String, Parameter> all() {
    return new TreeMap<>(byName);
  }
}
