package io.holdfast.chaos.load;

import java.util.List;

/** What one {@link Audited} load did, and each promise that it saw broken. */
public record Finding(String summary, List<String> faults) {
  @Override
  public String toString() {
    return "%s; %d faults".formatted(summary, faults.size());
  }
}
