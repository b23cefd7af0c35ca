package io.holdfast.node.session;

import io.holdfast.node.cluster.Recall;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A client's cache, which must hear when the keys in it change. */
public interface Tracker {
  /** In place of keys: any of them may have changed. */
  List<byte[]> EVERYTHING = List.of();

  /**
   * Tells the client, from any thread.
   *
   * @return what the change must wait for before it is shown, which only a near cache asks
   */
  Recall.@Nullable Wait invalidate(List<byte[]> keys);

  /** Whether it is to hear of changes to the keys that its client's current command reads. */
  default boolean remembersReads() {
    return false;
  }

  /** Whether it is not to hear of what its client's current command changes. */
  default boolean ignoresOwnWrites() {
    return false;
  }

  /** Its letters among the flags of CLIENT LIST. */
  default String flags() {
    return "";
  }

  /** The id of the client that gets its messages, 0 for its own, or -1 if it is no client's. */
  default long redirect() {
    return -1;
  }

  /** Its client's command has been answered, queued or forwarded. */
  default void commandEnded() {}
}
