package io.holdfast.chaos.clients;

import static io.holdfast.chaos.rig.Deployment.SHARD;
import static io.holdfast.chaos.rig.LocalCluster.CREDENTIALS;
import static java.util.stream.Collectors.toSet;

import io.holdfast.protocol.Address;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.function.Supplier;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.CachePut;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.cache.annotation.EnableCaching;
import org.springframework.context.annotation.AnnotationConfigApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.event.EventListener;
import org.springframework.data.annotation.Id;
import org.springframework.data.redis.cache.RedisCacheConfiguration;
import org.springframework.data.redis.cache.RedisCacheManager;
import org.springframework.data.redis.cache.RedisCacheWriter;
import org.springframework.data.redis.connection.RedisConnectionFactory;
import org.springframework.data.redis.connection.RedisPassword;
import org.springframework.data.redis.connection.RedisSentinelConfiguration;
import org.springframework.data.redis.connection.lettuce.LettuceConnectionFactory;
import org.springframework.data.redis.core.RedisHash;
import org.springframework.data.redis.core.RedisKeyExpiredEvent;
import org.springframework.data.redis.core.RedisKeyValueAdapter.EnableKeyspaceEvents;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.core.index.Indexed;
import org.springframework.data.redis.listener.RedisMessageListenerContainer;
import org.springframework.data.redis.repository.configuration.EnableRedisRepositories;
import org.springframework.data.repository.CrudRepository;

/** An ordinary Spring application, written for Redis Sentinel. */
@Configuration
@EnableCaching
@EnableRedisRepositories(
    considerNestedRepositories = true,
    enableKeyspaceEvents = EnableKeyspaceEvents.ON_STARTUP,
    messageListenerContainerRef = "listeners")
class SpringShop {
  @RedisHash(value = "carts", timeToLive = 3600)
  record Cart(@Id String id, @Indexed String owner) {}

  interface Carts extends CrudRepository<Cart, String> {
    List<Cart> findByOwner(String owner);
  }

  static class Prices {
    @Cacheable(cacheNames = "prices", key = "#p0", unless = "#result == null")
    public String find(String item, Supplier<String> database) {
      return database.get();
    }

    @CachePut(cacheNames = "prices", key = "#p0")
    public String change(String item, String price) {
      return price;
    }

    @CacheEvict("prices")
    public void withdraw(String item) {}

    @CacheEvict(cacheNames = "prices", allEntries = true)
    public void withdrawAll() {}
  }

  final Queue<Object> expired = new ConcurrentLinkedQueue<>();

  static AnnotationConfigApplicationContext start(List<Address> sentinels) {
    var servers =
        new RedisSentinelConfiguration(
            SHARD, sentinels.stream().map(Address::toString).collect(toSet()));
    servers.setPassword(CREDENTIALS.password());
    servers.setSentinelPassword(RedisPassword.of(CREDENTIALS.password()));
    var context = new AnnotationConfigApplicationContext();
    context.registerBean(
        LettuceConnectionFactory.class, () -> new LettuceConnectionFactory(servers));
    context.register(SpringShop.class, Prices.class);
    context.refresh();
    return context;
  }

  @Bean
  StringRedisTemplate redisTemplate(RedisConnectionFactory connections) {
    return new StringRedisTemplate(connections);
  }

  /** Without immediate writes, a put returns before it is sent, and so acknowledges nothing. */
  @Bean
  RedisCacheManager cacheManager(RedisConnectionFactory connections) {
    return RedisCacheManager.builder(RedisCacheWriter.create(connections, w -> w.immediateWrites()))
        .cacheDefaults(RedisCacheConfiguration.defaultCacheConfig().entryTtl(Duration.ofHours(1)))
        .build();
  }

  @Bean
  RedisMessageListenerContainer listeners(RedisConnectionFactory connections) {
    var container = new RedisMessageListenerContainer();
    container.setConnectionFactory(connections);
    return container;
  }

  @EventListener
  void onExpiry(RedisKeyExpiredEvent<?> event) {
    if (event.getValue() != null) {
      expired.add(event.getValue());
    }
  }
}
