package io.holdfast.ops.web;

import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** What one kind of server shows on its {@link HttpPort}. No method may wait for the server. */
public interface Site {
  /** How long it is since the server's working threads last showed life. */
  Duration silence();

  /** Null if it is ready. Anyone may read the reason. */
  @Nullable String whyNotReady();

  void measure(Metrics metrics);

  /** Any page but health and metrics. */
  default Optional<Page> page(String path, Map<String, List<String>> query) {
    return Optional.empty();
  }
}
