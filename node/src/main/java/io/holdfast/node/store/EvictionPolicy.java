package io.holdfast.node.store;

import java.util.Arrays;
import java.util.Locale;
import java.util.Optional;

/** Which keys go when memory is full, under Redis's names. */
public enum EvictionPolicy {
  ALLKEYS_LRU,
  ALLKEYS_LFU,
  ALLKEYS_RANDOM,
  VOLATILE_LRU,
  VOLATILE_LFU,
  VOLATILE_RANDOM,
  VOLATILE_TTL,
  NOEVICTION;

  public static Optional<EvictionPolicy> named(String label) {
    return Arrays.stream(values()).filter(p -> p.toString().equalsIgnoreCase(label)).findAny();
  }

  public boolean evictsAnyKey() {
    return this == ALLKEYS_LRU || this == ALLKEYS_LFU || this == ALLKEYS_RANDOM;
  }

  public boolean isLfu() {
    return this == ALLKEYS_LFU || this == VOLATILE_LFU;
  }

  /** Whether it goes by how keys have been used. */
  boolean weighsUse() {
    return this == ALLKEYS_LRU
        || this == ALLKEYS_LFU
        || this == VOLATILE_LRU
        || this == VOLATILE_LFU;
  }

  @Override
  public String toString() {
    return name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
