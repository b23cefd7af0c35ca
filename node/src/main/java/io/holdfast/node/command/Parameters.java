package io.holdfast.node.command;

import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** What CONFIG can read and set. Each part of the node adds its own. */
public final class Parameters {
  private final Map<String, Parameter> byName = new TreeMap<>();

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
