package io.holdfast.chaos.load;

import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static java.util.stream.Collectors.toMap;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.atomic.AtomicInteger;
import redis.clients.jedis.StreamEntryID;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisException;
import redis.clients.jedis.params.XPendingParams;
import redis.clients.jedis.params.XReadGroupParams;
import redis.clients.jedis.resps.StreamEntry;
import redis.clients.jedis.resps.StreamPendingEntry;

/**
 * A client that adds to a stream, reads it through a group and acknowledges every other entry. It
 * remembers each reply, and in the end the stream must agree with them all.
 */
public final class ConsumerGroup implements AutoCloseable {
  private static final String GROUP = "workers";

  private final UnifiedJedis client;
  private final String key;
  private final Repeater repeater;
  private final AtomicInteger wholeRounds = new AtomicInteger();

  // These belong to the repeater until it is closed.
  private final Map<StreamEntryID, Map<String, String>> added = new HashMap<>();
  private final Set<StreamEntryID> delivered = new HashSet<>();
  private final Set<StreamEntryID> acknowledged = new HashSet<>();
  private final Set<StreamEntryID> perhapsAcknowledged = new HashSet<>();
  private int rounds;

  /** Closing it closes the client. */
  public ConsumerGroup(UnifiedJedis client, String key) {
    this.client = client;
    this.key = key;
    client.xgroupCreate(key, GROUP, new StreamEntryID(), true);
    repeater = new Repeater(Duration.ofMillis(20), this::round);
  }

  public void awaitProgress() {
    int target = wholeRounds.get() + 20;
    patiently()
        .alias(key)
        .failFast(() -> repeater.awaitSteps(0))
        .until(() -> wholeRounds.get() >= target);
  }

  /** Stops the client, and compares. */
  public void assertNothingWasLost() {
    repeater.close();
    read(Integer.MAX_VALUE);
    Map<StreamEntryID, Map<String, String>> kept =
        client.xrange(key, "-", "+").stream()
            .collect(toMap(StreamEntry::getID, StreamEntry::getFields));
    assertThat(kept).as("entries of " + key).containsAllEntriesOf(added);
    assertThat(kept.keySet()).containsAll(delivered);

    // An entry whose delivery was cut off is pending too.
    Set<StreamEntryID> unacknowledged = new HashSet<>(kept.keySet());
    unacknowledged.removeAll(perhapsAcknowledged);
    Set<StreamEntryID> pending =
        client.xpending(key, GROUP, new XPendingParams("-", "+", Integer.MAX_VALUE)).stream()
            .map(StreamPendingEntry::getID)
            .collect(toSet());
    assertThat(pending)
        .as("pending in " + key)
        .isNotEmpty()
        .containsAll(unacknowledged)
        .doesNotContainAnyElementsOf(acknowledged);
  }

  private void round() {
    try {
      Map<String, String> fields = Map.of("round", Integer.toString(++rounds));
      StreamEntryID id = client.xadd(key, StreamEntryID.NEW_ENTRY, fields);
      assertThat(added.put(id, fields)).as("an earlier entry %s in %s", id, key).isNull();
      for (StreamEntryID given : read(2)) {
        if (rounds % 2 == 0) {
          perhapsAcknowledged.add(given);
          client.xack(key, GROUP, given);
          acknowledged.add(given);
        }
      }
      wholeRounds.incrementAndGet();
    } catch (JedisException _) {
      // The command may have taken effect or not.
    }
  }

  private List<StreamEntryID> read(int most) {
    var streams =
        client.xreadGroup(
            GROUP,
            "only",
            new XReadGroupParams().count(most),
            Map.of(key, StreamEntryID.XREADGROUP_UNDELIVERED_ENTRY));
    List<StreamEntryID> ids =
        streams == null
            ? List.of()
            : streams.getFirst().getValue().stream().map(StreamEntry::getID).toList();
    ids.forEach(id -> assertThat(delivered.add(id)).as("%s is new in %s", id, key).isTrue());
    return ids;
  }

  @Override
  public void close() {
    try (client) {
      repeater.close();
    }
  }
}
