package io.holdfast.ops.config;

import io.holdfast.ops.terminal.Failure;
import org.jspecify.annotations.Nullable;

/** A TCP port, from 1 to 65535. */
public record Port(int number) {
  public static final int MAX = 65_535;

  /** The port the user {@code chose} with {@code flag}, or else the one {@code distance} above. */
  public int above(int distance, @Nullable Port chose, String flag) {
    if (chose != null) {
      return chose.number;
    }
    if (number + distance > MAX) {
      throw new Failure(
          "%s defaults to --port + %d, which is past %d; set it, or choose a lower --port"
              .formatted(flag, distance, MAX));
    }
    return number + distance;
  }
}
