package io.holdfast.client;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Keys, and what the cache had for each. */
record Lookup<V>(List<String> keys, List<@Nullable V> cached) {
  List<String> missing() {
    List<String> missing = new ArrayList<>();
    for (int i = 0; i < keys.size(); i++) {
      if (cached.get(i) == null) {
        missing.add(keys.get(i));
      }
    }
    return missing;
  }

  /** Returns the values, cached or else loaded, in the order of the keys. */
  Map<String, V> with(Map<String, V> loaded) {
    Map<String, V> values = new LinkedHashMap<>();
    for (int i = 0; i < keys.size(); i++) {
      V value = cached.get(i) != null ? cached.get(i) : loaded.get(keys.get(i));
      if (value != null) {
        values.put(keys.get(i), value);
      }
    }
    return values;
  }
}
