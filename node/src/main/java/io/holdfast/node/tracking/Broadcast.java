package io.holdfast.node.tracking;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.session.Tracker;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** The keys that one command has changed, gathered into one message for each prefix. */
final class Broadcast {
  /** A command that changes more than this many bytes of names sends them as it goes. */
  private static final int FULL_BYTES = 16 << 10;

  private final Prefixes prefixes;
  private final Map<String, Set<String>> keysByPrefix = new TreeMap<>();
  private int bytes;

  Broadcast(Prefixes prefixes) {
    this.prefixes = prefixes;
  }

  void add(long key, int length) {
    String name = new String(Mem.toBytes(key, length), ISO_8859_1);
    prefixes.forEachOf(
        name,
        prefix -> {
          keysByPrefix.computeIfAbsent(prefix, _ -> new LinkedHashSet<>()).add(name);
          bytes += length + 1;
        });
  }

  boolean isFull() {
    return bytes > FULL_BYTES;
  }

  /** Tells everyone but {@code skipped} what has been gathered. */
  void send(@Nullable Tracker skipped) {
    if (bytes == 0) {
      return;
    }
    keysByPrefix.forEach(
        (prefix, names) -> {
          List<byte[]> keys = names.stream().map(name -> name.getBytes(ISO_8859_1)).toList();
          for (Tracker tracker : prefixes.audienceOf(prefix)) {
            if (!tracker.equals(skipped)) {
              tracker.invalidate(keys);
            }
          }
        });
    keysByPrefix.clear();
    bytes = 0;
  }
}
