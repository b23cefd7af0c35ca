package io.holdfast.sentinel;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * What a sentinel starts with.
 *
 * @param sentinels the whole group by client port, this sentinel included
 * @param announce the host by which others reach it, if that is not {@code bind}
 * @param downAfter how long a node may be silent
 */
public record SentinelConfig(
    int port,
    int raftPort,
    Path dir,
    List<Address> sentinels,
    String bind,
    @Nullable String announce,
    Duration downAfter,
    Credentials credentials) {

  /** Below this, the gaps between probes would pass for silence. */
  private static final Duration SHORTEST_DOWN_AFTER = Duration.ofMillis(200);

  public SentinelConfig {
    sentinels = sentinels.stream().distinct().toList();
    if (sentinels.isEmpty()) {
      throw new IllegalArgumentException("--sentinels must list the group, this sentinel included");
    }
    if (downAfter.compareTo(SHORTEST_DOWN_AFTER) < 0) {
      throw new IllegalArgumentException(
          "--down-after must be at least " + SHORTEST_DOWN_AFTER.toMillis() + "ms");
    }
  }
}
