package io.holdfast.client;

import java.util.Arrays;
import java.util.List;

/**
 * Sorted sets to unite or intersect, and how to score the result. Each method returns a changed
 * copy.
 */
public final class Combination {
  private final List<String> keys;
  private final Words options;

  private Combination(List<String> keys, Words options) {
    this.keys = keys;
    this.options = options;
  }

  /** Combines these sets, adding up each member's scores. */
  public static Combination of(String... keys) {
    return new Combination(List.of(keys), Words.of());
  }

  /** Multiplies each set's scores by its weight first. */
  public Combination weights(double... weights) {
    if (weights.length != keys.size()) {
      throw new IllegalArgumentException(weights.length + " weights for " + keys.size() + " keys");
    }
    return new Combination(
        keys, options.and("WEIGHTS").and(Arrays.stream(weights).boxed().toArray()));
  }

  /** Keeps each member's lowest or highest score instead of the sum. */
  public Combination keeping(Extreme score) {
    return new Combination(keys, options.and("AGGREGATE", score));
  }

  void addTo(Command command) {
    command.countedKeys(keys).words(options.list());
  }
}
