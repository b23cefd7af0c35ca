package io.holdfast.spring;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.holdfast.client.Codec;
import io.holdfast.client.HoldfastClient;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.cache.Cache;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionSynchronizationUtils;
import org.springframework.util.unit.DataSize;

/** Each cache here has a client of its own, as if it were in another process. */
class HoldfastCacheTest extends SharedNode {
  private static final Executor NEW_THREAD = task -> new Thread(task).start();
  private static final Codec<Object> JAVA = new JavaSerializationCodec(null);
  private static final HoldfastProperties.Caches SETTINGS =
      new HoldfastProperties.Caches(Duration.ofHours(1), Map.of(), "", DataSize.ofMegabytes(1));

  /** The two ways in which Spring asks for a load. */
  enum Form {
    BLOCKING,
    FUTURE;

    CompletableFuture<String> load(Cache cache, Callable<String> loader) {
      if (this == BLOCKING) {
        return supplyAsync(() -> cache.get("k", loader), NEW_THREAD);
      }
      return cache.retrieve("k", () -> supplyAsync(() -> call(loader), NEW_THREAD));
    }

    private static String call(Callable<String> loader) {
      try {
        return loader.call();
      } catch (Exception e) {
        throw new IllegalStateException(e);
      }
    }
  }

  private final List<HoldfastClient<String>> clients = new ArrayList<>();
  private Cache one;
  private Cache two;

  @BeforeEach
  void connect() {
    one = open("users", JAVA);
    two = open("users", JAVA);
  }

  @AfterEach
  void close() {
    clients.get(0).flushall();
    clients.forEach(HoldfastClient::close);
  }

  private Cache open(String name, Codec<Object> codec) {
    HoldfastClient<String> client =
        HoldfastClient.builder(uri()).timeout(Duration.ofSeconds(60)).connect();
    clients.add(client);
    return new HoldfastCacheManager(client, codec, SETTINGS).getCache(name);
  }

  @ParameterizedTest
  @EnumSource(Form.class)
  void manyCallersLoadOnceAtFirstAndOnceAfterEachClear(Form form) {
    AtomicInteger loads = new AtomicInteger();
    Callable<String> slow =
        () -> {
          Thread.sleep(20);
          return "load " + loads.incrementAndGet();
        };
    for (int round = 1; round <= 3; round++) {
      List<CompletableFuture<String>> callers = new ArrayList<>();
      for (int i = 0; i < 12; i++) {
        callers.add(form.load(i % 2 == 0 ? one : two, slow));
      }
      assertThat(callers).map(CompletableFuture::join).containsOnly("load " + round);
      one.clear();
    }
  }

  @ParameterizedTest
  @CsvSource({"BLOCKING, evict", "BLOCKING, clear", "FUTURE, evict", "FUTURE, clear"})
  void aSlowLoadDoesNotOvertake(Form form, String removal) {
    var begun = new CompletableFuture<Boolean>();
    var source = new CompletableFuture<String>();
    CompletableFuture<String> slow = form.load(one, () -> begun.complete(true) ? source.get() : "");
    begun.join();
    if (removal.equals("evict")) {
      two.evict("k");
    } else {
      two.clear();
    }
    CompletableFuture<String> later = form.load(two, () -> "new");
    source.complete("old");
    assertThat(slow.join()).isEqualTo("old");
    assertThat(later.join()).isEqualTo("new");
    assertThat(one.get("k", String.class)).isEqualTo("new");
  }

  @ParameterizedTest
  @EnumSource(Form.class)
  void nullIsCached(Form form) {
    assertThat(one.retrieve("k").join()).isNull();
    assertThat(form.load(one, () -> null).join()).isNull();
    assertThat(form.load(two, () -> "loaded again").join()).isNull();
    assertThat(two.get("k").get()).isNull();
    assertThat(((Cache.ValueWrapper) two.retrieve("k").join()).get()).isNull();
  }

  @ParameterizedTest
  @EnumSource(Form.class)
  void aValueThatCannotBeReadIsLoadedAgain(Form form) {
    open("users", Codec.of(value -> new byte[] {1}, bytes -> "")).put("k", "of another release");
    assertThat(one.get("k")).isNull();
    assertThat(form.load(one, () -> "fresh").join()).isEqualTo("fresh");
    clients.get(0).set("users::k", "x");
    assertThat(form.load(one, () -> "fresher").join()).isEqualTo("fresher");
    assertThat(two.get("k", String.class)).isEqualTo("fresher");
  }

  @Test
  void aClearEmptiesOnlyItsOwnCacheInEveryProcess() {
    Cache other = open("orders", JAVA);
    other.put("k", "order");
    one.put("k", "user");
    assertThat(two.putIfAbsent("k", "second").get()).isEqualTo("user");
    assertThat(one.invalidate()).isTrue();
    assertThat(two.get("k")).isNull();
    assertThat(two.retrieve("k").join()).isNull();
    assertThat(two.putIfAbsent("k", "second")).isNull();
    assertThat(one.get("k", String.class)).isEqualTo("second");
    assertThat(other.get("k", String.class)).isEqualTo("order");
    assertThatThrownBy(() -> other.get("k", Long.class)).isInstanceOf(IllegalStateException.class);
  }

  @Test
  void aLoadThatFailsCachesNothing() {
    IOException failure = new IOException("the database is away");
    Callable<String> failing =
        () -> {
          throw failure;
        };
    assertThatThrownBy(() -> one.get("k", failing))
        .isInstanceOf(Cache.ValueRetrievalException.class)
        .hasCause(failure);
    assertThatThrownBy(() -> one.retrieve("k", () -> failedFuture(failure)).join())
        .hasCause(failure);
    assertThatThrownBy(() -> one.get("k", Object::new)).rootCause().hasMessageContaining("Serial");
    assertThat(two.get("k", () -> "loaded")).isEqualTo("loaded");
  }

  @Test
  void aFuturesCallbackMayBlockOnTheCache() {
    one.retrieve("k").thenRun(() -> one.put("k", "v")).join();
    one.retrieve("k", () -> completedFuture("unused")).thenRun(() -> one.evict("k")).join();
    assertThat(two.get("k")).isNull();
  }

  @Test
  void whatIsLoadedBeforeAnEvictingTransactionEndsIsEvictedThen() {
    for (Runnable removal : List.<Runnable>of(() -> one.evict("k"), one::clear)) {
      TransactionSynchronizationManager.initSynchronization();
      try {
        removal.run();
        assertThat(two.get("k", () -> "before the commit")).isEqualTo("before the commit");
        TransactionSynchronizationUtils.triggerAfterCompletion(
            TransactionSynchronization.STATUS_COMMITTED);
      } finally {
        TransactionSynchronizationManager.clearSynchronization();
      }
      assertThat(two.get("k")).isNull();
    }
  }
}
