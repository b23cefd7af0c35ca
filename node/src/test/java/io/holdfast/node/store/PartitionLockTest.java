package io.holdfast.node.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;

class PartitionLockTest {
  private static final int TURNS = 20;

  @Test
  void aThreadThatRetriesNowAndThenGetsItsTurnAgainstOneThatNeverRests() throws Exception {
    PartitionLock lock = new PartitionLock(true);
    AtomicInteger turns = new AtomicInteger();
    AtomicInteger holders = new AtomicInteger();
    AtomicInteger overlaps = new AtomicInteger();
    Runnable hold =
        () -> {
          overlaps.addAndGet(holders.getAndIncrement());
          LockSupport.parkNanos(Duration.ofMillis(5).toNanos());
          holders.decrementAndGet();
          lock.unlock();
        };
    Thread greedy =
        Thread.ofPlatform()
            .daemon()
            .start(
                () -> {
                  while (turns.get() < TURNS) {
                    if (lock.tryLock()) {
                      hold.run();
                    }
                  }
                });
    await()
        .atMost(Duration.ofSeconds(30))
        .pollInSameThread()
        .pollInterval(Duration.ofMillis(1))
        .until(
            () -> {
              if (lock.tryLock()) {
                hold.run();
                turns.incrementAndGet();
              } else {
                lock.willRetry();
              }
              return turns.get() == TURNS;
            });
    greedy.join();
    assertThat(overlaps).hasValue(0);
  }
}
