package io.holdfast.spring;

import static java.util.Objects.requireNonNull;

import io.holdfast.client.ClientBuilder;
import io.holdfast.client.Codec;
import io.holdfast.client.HoldfastClient;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnExpression;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnProperty;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.ssl.SslBundles;
import org.springframework.cache.CacheManager;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.io.ResourceLoader;

/**
 * Once {@code holdfast.uri} is set: a client, a cache manager, a health indicator and metrics. A
 * client or cache manager of the application's own takes the place of the one here.
 */
@AutoConfiguration(
    beforeName = "org.springframework.boot.cache.autoconfigure.CacheAutoConfiguration")
@ConditionalOnProperty("holdfast.uri")
@EnableConfigurationProperties(HoldfastProperties.class)
public final class HoldfastAutoConfiguration {
  @Bean
  @ConditionalOnMissingBean(HoldfastClient.class)
  HoldfastClient<String> holdfastClient(
      HoldfastProperties properties, ObjectProvider<SslBundles> bundles) {
    ClientBuilder builder =
        HoldfastClient.builder(requireNonNull(properties.uri())).timeout(properties.timeout());
    if (properties.password() != null) {
      builder.login(properties.username(), properties.password());
    }
    if (properties.sslBundle() != null) {
      builder.tls(bundles.getObject().getBundle(properties.sslBundle()).createSslContext());
    }
    return builder.connect();
  }

  @Bean
  @ConditionalOnMissingBean(CacheManager.class)
  @ConditionalOnExpression("'${spring.cache.type:}'.isEmpty()")
  HoldfastCacheManager cacheManager(
      HoldfastClient<?> holdfastClient,
      HoldfastProperties properties,
      @Qualifier("holdfastCacheCodec") ObjectProvider<Codec<Object>> codec,
      ResourceLoader resources) {
    return new HoldfastCacheManager(
        holdfastClient,
        codec.getIfAvailable(() -> new JavaSerializationCodec(resources.getClassLoader())),
        properties.cache());
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass({HealthIndicator.class, ConditionalOnEnabledHealthIndicator.class})
  static class Health {
    @Bean
    @ConditionalOnMissingBean(name = "holdfastHealthIndicator")
    @ConditionalOnEnabledHealthIndicator("holdfast")
    HealthIndicator holdfastHealthIndicator(HoldfastClient<?> holdfastClient) {
      return new HoldfastHealthIndicator(holdfastClient);
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterBinder.class)
  static class Metrics {
    @Bean
    MeterBinder holdfastMetrics(ObjectProvider<HoldfastCacheManager> manager) {
      return registry -> manager.ifUnique(one -> new HoldfastMetrics(one).bindTo(registry));
    }
  }
}
