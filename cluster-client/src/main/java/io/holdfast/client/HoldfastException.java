package io.holdfast.client;

import org.jspecify.annotations.Nullable;

/** Why a call failed. The subclass says whether the command ran. */
public abstract class HoldfastException extends RuntimeException {
  private static final long serialVersionUID = 1;

  HoldfastException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
