package io.holdfast.chaos.clients;

import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static org.assertj.core.api.Assertions.assertThat;

import io.holdfast.chaos.clients.SpringShop.Cart;
import io.holdfast.chaos.clients.SpringShop.Carts;
import io.holdfast.chaos.clients.SpringShop.Prices;
import io.holdfast.protocol.Address;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.data.redis.core.StringRedisTemplate;
import org.springframework.data.redis.listener.PatternTopic;
import org.springframework.data.redis.listener.RedisMessageListenerContainer;

/** Works the {@link SpringShop}: its cache, template, repository and listeners. */
public final class SpringApplication implements Application {
  private static final Cart ABANDONED = new Cart("abandoned", "ann");

  private final ConfigurableApplicationContext context;
  private final Prices prices;
  private final Carts carts;
  private final StringRedisTemplate template;
  private final AtomicBoolean heardNews = new AtomicBoolean();

  public SpringApplication(List<Address> sentinels) {
    context = SpringShop.start(sentinels);
    prices = context.getBean(Prices.class);
    carts = context.getBean(Carts.class);
    template = context.getBean(StringRedisTemplate.class);
    context
        .getBean(RedisMessageListenerContainer.class)
        .addMessageListener((_, _) -> heardNews.set(true), new PatternTopic("news.*"));

    prices.find("tea", () -> "3");
    prices.change("cake", "5");
    prices.withdraw("cake");
    carts.save(ABANDONED);
  }

  @Override
  public List<StockClient> clients() {
    return List.of(
        new StockClient("Spring Cache", prices::change, item -> prices.find(item, () -> null)),
        new StockClient("RedisTemplate", template.opsForValue()::set, template.opsForValue()::get),
        new StockClient(
            "Spring repository",
            (id, owner) -> carts.save(new Cart(id, owner)),
            id -> carts.findById(id).map(Cart::owner).orElse(null)));
  }

  @Override
  public void assertIntact() {
    assertTheCacheIsAsItWasLeft();
    patiently()
        .alias("the listener container subscribes again")
        .until(
            () -> {
              template.convertAndSend("news.shop", "open");
              return heardNews.get();
            });
    assertAnExpiryIsHeard();
  }

  private void assertTheCacheIsAsItWasLeft() {
    assertThat(prices.find("tea", () -> "4")).as("a cached price").isEqualTo("3");
    assertThat(template.getExpire("prices::tea")).isBetween(1L, 3600L);
    assertThat(prices.find("cake", () -> "6")).as("an evicted price").isEqualTo("6");
    prices.withdrawAll();
    assertThat(prices.find("tea", () -> "4")).as("a price after a clear").isEqualTo("4");
  }

  /**
   * Spring turns notifications on only as it starts, so the new master must have inherited that.
   */
  private void assertAnExpiryIsHeard() {
    assertThat(carts.findByOwner("ann")).containsExactly(ABANDONED);
    assertThat(template.getExpire("carts:abandoned")).isBetween(1L, 3600L);

    template.expire("carts:abandoned", Duration.ofMillis(50));

    patiently()
        .untilAsserted(
            () -> {
              assertThat(context.getBean(SpringShop.class).expired).containsExactly(ABANDONED);
              assertThat(template.hasKey("carts:owner:ann")).as("its index").isFalse();
            });
  }

  @Override
  public void close() {
    context.close();
  }
}
