package io.holdfast.client;

import org.jspecify.annotations.Nullable;

/**
 * A write was sent and its reply cannot be had. It has taken effect once or not at all, and may
 * still take effect. Making the call again could apply it a second time.
 */
public final class OutcomeUnknownException extends HoldfastException {
  private static final long serialVersionUID = 1;

  OutcomeUnknownException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
