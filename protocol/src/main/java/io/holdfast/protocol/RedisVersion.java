package io.holdfast.protocol;

/** The latest Redis whose data commands Holdfast has in full. Clients choose features by it. */
public final class RedisVersion {
  public static final String TEXT = "7.4.0";

  private RedisVersion() {}
}
