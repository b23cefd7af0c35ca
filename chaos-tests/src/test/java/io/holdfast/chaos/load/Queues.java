package io.holdfast.chaos.load;

import static io.holdfast.chaos.rig.LocalCluster.patiently;

import io.holdfast.client.HoldfastClient;
import io.holdfast.client.HoldfastException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import redis.clients.jedis.UnifiedJedis;
import redis.clients.jedis.exceptions.JedisException;

/**
 * Job queues with stock BLPOP consumers. Every job whose push was acknowledged must reach one of
 * them. A job may reach two, and those are counted. The producers' pushes run exactly once.
 */
public final class Queues implements Audited {
  /** One stays with the consumers' master, which forwards for the other while its slot is away. */
  public static final List<String> KEYS =
      List.of(Workload.STAYING + "jobs", Workload.MOVING + "jobs");

  private static final int CONSUMERS_PER_QUEUE = 3;
  private static final Duration PAUSE = Duration.ofMillis(10);

  private final HoldfastClient<String> client;
  private final UnifiedJedis stock;
  private final Clients producers = new Clients();
  private final Clients consumers = new Clients();
  private final AtomicLong issued = new AtomicLong();
  private final Set<String> acknowledged = ConcurrentHashMap.newKeySet();
  private final Map<String, Integer> deliveries = new ConcurrentHashMap<>();

  public Queues(HoldfastClient<String> client, UnifiedJedis stock) {
    this.client = client;
    this.stock = stock;
    for (String key : KEYS) {
      producers.repeat(PAUSE, () -> push(key));
      for (int i = 0; i < CONSUMERS_PER_QUEUE; i++) {
        consumers.repeat(PAUSE, () -> pop(key));
      }
    }
  }

  private void push(String key) {
    String job =
        "%s:%d at %tT".formatted(key, issued.incrementAndGet(), System.currentTimeMillis());
    try {
      client.rpush(key, job);
      acknowledged.add(job);
    } catch (HoldfastException _) {
      // Nothing was promised.
    }
  }

  private void pop(String key) {
    try {
      List<String> popped = stock.blpop(1, key);
      if (popped != null) {
        deliveries.merge(popped.getLast(), 1, Integer::sum);
      }
    } catch (JedisException _) {
      // A stock consumer just asks again.
    }
  }

  @Override
  public Finding finish() {
    producers.close();
    patiently()
        .alias("the queues are drained")
        .until(() -> KEYS.stream().allMatch(key -> client.llen(key) == 0));
    consumers.close();
    long duplicates = deliveries.values().stream().mapToLong(times -> times - 1).sum();
    return new Finding(
        "%d jobs acknowledged, %d duplicates".formatted(acknowledged.size(), duplicates),
        acknowledged.stream()
            .filter(job -> !deliveries.containsKey(job))
            .map(job -> job + " reached no consumer")
            .toList());
  }

  @Override
  public void close() {
    producers.stop();
    consumers.stop();
  }
}
