package example;

import java.io.Serializable;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.springframework.cache.annotation.CacheEvict;
import org.springframework.cache.annotation.Cacheable;
import org.springframework.stereotype.Service;

/** Prices, cached in front of a map that stands in for a database. */
@Service
public class Prices {
  public record Price(String product, int cents) implements Serializable {}

  private final Map<String, Integer> database = new ConcurrentHashMap<>();

  /** Returns null for a product that has no price. That is cached too. */
  @Cacheable(cacheNames = "prices", sync = true)
  public Price find(String product) {
    System.out.println("reading " + product + " from the database");
    Integer cents = database.get(product);
    return cents == null ? null : new Price(product, cents);
  }

  @CacheEvict(cacheNames = "prices", key = "#product")
  public void change(String product, int cents) {
    database.put(product, cents);
  }
}
