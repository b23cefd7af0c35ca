package io.holdfast.spring;

import java.time.Duration;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.unit.DataSize;

/**
 * The {@code holdfast.*} properties. One that is misspelt stops the application from starting.
 *
 * @param uri some sentinels or any node, as {@link io.holdfast.client.HoldfastClient#builder} takes
 * @param username the user that {@code password} belongs to
 * @param password takes the place of a login in the URI
 * @param sslBundle the name of the SSL bundle whose trust and keys TLS uses
 * @param timeout how long a call may take, and how long a caller waits for another's load
 * @param cache the settings of the caches
 */
@ConfigurationProperties(prefix = "holdfast", ignoreUnknownFields = false)
public record HoldfastProperties(
    @Nullable String uri,
    @DefaultValue("default") String username,
    @Nullable String password,
    @Nullable String sslBundle,
    @DefaultValue("10s") Duration timeout,
    @DefaultValue Caches cache) {

  /**
   * The {@code holdfast.cache.*} properties.
   *
   * @param ttl how long an entry lasts, unless its cache is in {@code ttls}
   * @param ttls how long entries last, by the name of their cache in any letter case
   * @param keyPrefix what every key starts with
   * @param nearSize how much of the heap the near cache may take; 0 turns it off
   */
  public record Caches(
      @DefaultValue("1h") Duration ttl,
      @DefaultValue Map<String, Duration> ttls,
      @DefaultValue("") String keyPrefix,
      @DefaultValue("32MB") DataSize nearSize) {

    /** Refuses a TTL that is not above zero, and a negative size. */
    public Caches {
      checkTtl("holdfast.cache.ttl", ttl);
      ttls.forEach((name, each) -> checkTtl("holdfast.cache.ttls." + name, each));
      if (nearSize.isNegative()) {
        throw new IllegalArgumentException("holdfast.cache.near-size must be 0 or more");
      }
    }

    /** An environment variable cannot keep the letter case of a cache's name. */
    Duration ttlOf(String cache) {
      return ttls.entrySet().stream()
          .filter(entry -> entry.getKey().equalsIgnoreCase(cache))
          .map(Map.Entry::getValue)
          .findFirst()
          .orElse(ttl);
    }

    private static void checkTtl(String property, Duration ttl) {
      if (ttl.isNegative() || ttl.isZero()) {
        throw new IllegalArgumentException(property + " must be above 0");
      }
    }
  }

  /** Leaves out the URI and the password, which are secrets. */
  @Override
  public String toString() {
    return "HoldfastProperties[timeout=" + timeout + ", cache=" + cache + "]";
  }
}
