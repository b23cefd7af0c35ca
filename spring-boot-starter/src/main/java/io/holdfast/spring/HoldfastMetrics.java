package io.holdfast.spring;

import io.holdfast.client.HoldfastClient;
import io.holdfast.client.NearCacheStats;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.function.ToLongFunction;

/** Micrometer's usual meters for each cache, from when it is first used, and the near cache's. */
public final class HoldfastMetrics implements MeterBinder {
  private final HoldfastCacheManager manager;

  /** Measures this manager's caches. */
  public HoldfastMetrics(HoldfastCacheManager manager) {
    this.manager = manager;
  }

  @Override
  public void bindTo(MeterRegistry registry) {
    manager.forEveryCache(cache -> bind(cache.getName(), cache.counts(), registry));
    HoldfastClient<?> near = manager.nearView();
    if (near != null) {
      String gets = "holdfast.near.gets";
      count(gets, Tags.of("result", "hit"), near, of(NearCacheStats::hits), registry);
      count(gets, Tags.of("result", "miss"), near, of(NearCacheStats::misses), registry);
      String invalidations = "holdfast.near.invalidations";
      count(invalidations, Tags.empty(), near, of(NearCacheStats::invalidations), registry);
      Gauge.builder("holdfast.near.size", near, view -> (double) view.nearCacheStats().bytes())
          .baseUnit("bytes")
          .register(registry);
    }
  }

  /** The tags are those that Spring Boot gives other caches, since Prometheus wants them alike. */
  private static void bind(String name, CacheCounts counts, MeterRegistry registry) {
    Tags tags = Tags.of("cache", name, "name", name, "cache.manager", "cacheManager");
    count("cache.gets", tags.and("result", "hit"), counts, CacheCounts::hits, registry);
    count("cache.gets", tags.and("result", "miss"), counts, CacheCounts::misses, registry);
    count("cache.puts", tags, counts, CacheCounts::puts, registry);
    count("cache.removals", tags, counts, CacheCounts::removals, registry);
  }

  private static ToLongFunction<HoldfastClient<?>> of(ToLongFunction<NearCacheStats> figure) {
    return view -> figure.applyAsLong(view.nearCacheStats());
  }

  private static <T> void count(
      String name, Tags tags, T source, ToLongFunction<? super T> figure, MeterRegistry registry) {
    FunctionCounter.builder(name, source, counted -> (double) figure.applyAsLong(counted))
        .tags(tags)
        .register(registry);
  }
}
