package io.holdfast.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.holdfast.client.Codec;
import io.holdfast.client.HoldfastClient;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.binder.MeterBinder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.Banner;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.cache.CacheManager;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.context.annotation.Bean;

class AutoConfigurationTest extends SharedNode {
  @ImportAutoConfiguration(HoldfastAutoConfiguration.class)
  static class Bare {}

  @EnableCaching
  static class Greetings extends Bare {
    private final AtomicInteger loads = new AtomicInteger();

    @Cacheable(cacheNames = "Greetings", sync = true)
    public String greet(String name, String language) {
      return "load " + loads.incrementAndGet();
    }

    @Cacheable("later")
    public CompletableFuture<String> later(int id) {
      return CompletableFuture.supplyAsync(() -> "load " + loads.incrementAndGet());
    }

    @CacheEvict(cacheNames = "Greetings", allEntries = true)
    public void forget() {}
  }

  static class WithCodec extends Bare {
    @Bean
    Codec<Object> holdfastCacheCodec() {
      return Codec.of(value -> value.toString().getBytes(UTF_8), bytes -> new String(bytes, UTF_8));
    }
  }

  private static ConfigurableApplicationContext start(Class<?> application, String... properties) {
    return new SpringApplicationBuilder(application)
        .bannerMode(Banner.Mode.OFF)
        .registerShutdownHook(false)
        .properties("logging.level.root=off")
        .properties(properties)
        .run();
  }

  @Test
  void annotationsCacheForTheirOwnTimeAndAreCounted() {
    try (var context =
        start(Greetings.class, "holdfast.uri=" + uri(), "holdfast.cache.ttls.greetings=5m")) {
      MeterRegistry meters = new SimpleMeterRegistry();
      context.getBean(MeterBinder.class).bindTo(meters);
      Greetings service = context.getBean(Greetings.class);
      for (int i = 0; i < 3; i++) {
        assertThat(service.greet("Ada", "en")).isEqualTo("load 1");
      }
      service.forget();
      assertThat(service.greet("Ada", "en")).isEqualTo("load 2");
      assertThat(service.later(7).join()).isEqualTo("load 3").isEqualTo(service.later(7).join());

      HoldfastClient<?> client = context.getBean(HoldfastClient.class);
      assertThat(client.ttl("Greetings::[Ada,en]")).isCloseTo(minutes(5), minutes(1));
      assertThat(client.ttl("later::7")).isCloseTo(minutes(60), minutes(1));
      assertThat(count(meters, "cache.gets", "cache", "Greetings", "result", "hit")).isEqualTo(2);
      assertThat(count(meters, "cache.gets", "cache", "Greetings", "result", "miss")).isEqualTo(2);
      assertThat(count(meters, "cache.puts", "cache", "later")).isEqualTo(1);
      await()
          .pollInterval(Duration.ofMillis(5))
          .until(
              () ->
                  service.greet("Ada", "en").equals("load 2")
                      && count(meters, "holdfast.near.gets", "result", "hit") > 0);
    }
  }

  @Test
  void aCodecAndAPrefixDecideWhatIsStored() {
    try (var context =
        start(
            WithCodec.class,
            "holdfast.uri=" + uri(),
            "holdfast.cache.key-prefix=shop:",
            "holdfast.cache.near-size=0")) {
      context.getBean(CacheManager.class).getCache("plain").put(1, "as text");
      HoldfastClient<?> client = context.getBean(HoldfastClient.class);
      assertThat(client.getrange("shop:plain::1", 18, -1)).asString(UTF_8).isEqualTo("as text");
    }
  }

  @Test
  void healthFollowsTheServer(@TempDir Path dir) throws IOException {
    Node own = Node.start(NodeConfig.in(dir).threads(1).build());
    try (var context = start(Bare.class, "holdfast.uri=127.0.0.1:" + own.port())) {
      HealthIndicator indicator = context.getBean("holdfastHealthIndicator", HealthIndicator.class);
      try (own) {
        await().until(() -> indicator.health().getStatus().equals(Status.UP));
      }
      assertThat(indicator.health().getStatus()).isEqualTo(Status.DOWN);
    }
  }

  @Test
  void withoutAUriOrWithAnotherCacheTypeThereIsNoCacheManager() {
    try (var unset = start(Bare.class);
        var none = start(Bare.class, "holdfast.uri=" + uri(), "spring.cache.type=none")) {
      assertThat(unset.getBeansOfType(HoldfastClient.class)).isEmpty();
      assertThat(none.getBeansOfType(HoldfastClient.class)).hasSize(1);
      assertThat(none.getBeansOfType(CacheManager.class)).isEmpty();
    }
  }

  @Test
  void aBadPropertyIsNamed() {
    assertThatThrownBy(() -> start(Bare.class, "holdfast.uri=" + uri(), "holdfast.cache.tll=1s"))
        .hasStackTraceContaining("holdfast.cache.tll");
    assertThatThrownBy(() -> start(Bare.class, "holdfast.uri=" + uri(), "holdfast.cache.ttls.a=0"))
        .hasStackTraceContaining("holdfast.cache.ttls.a must be above 0");
  }

  private static Duration minutes(int count) {
    return Duration.ofMinutes(count);
  }

  private static double count(MeterRegistry meters, String name, String... tags) {
    return meters.get(name).tags(tags).functionCounter().count();
  }
}
