package io.holdfast.client;

import org.jspecify.annotations.Nullable;

/**
 * The call changed nothing and may be made again: its time ran out, its thread was interrupted, its
 * shard's queue was full, or the client was closed.
 */
public final class UnavailableException extends HoldfastException {
  private static final long serialVersionUID = 1;

  UnavailableException(String message, @Nullable Throwable cause) {
    super(message, cause);
  }
}
