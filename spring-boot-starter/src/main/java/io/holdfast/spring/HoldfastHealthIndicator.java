package io.holdfast.spring;

import io.holdfast.client.HoldfastClient;
import java.time.Duration;
import org.springframework.boot.health.contributor.AbstractHealthIndicator;
import org.springframework.boot.health.contributor.Health;

/** Up when the master of every shard serves a read. */
final class HoldfastHealthIndicator extends AbstractHealthIndicator {
  /** Longer than a failover, which is no reason to take an application out of service. */
  private static final Duration TIMEOUT = Duration.ofSeconds(3);

  private final HoldfastClient<?> client;

  HoldfastHealthIndicator(HoldfastClient<?> client) {
    super("Holdfast's health check failed");
    this.client = client.withTimeout(TIMEOUT);
  }

  @Override
  protected void doHealthCheck(Health.Builder health) {
    health.withDetail("keys", client.dbsize()).up();
  }
}
