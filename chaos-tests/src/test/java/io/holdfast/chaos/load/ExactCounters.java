package io.holdfast.chaos.load;

import io.holdfast.client.HoldfastClient;
import io.holdfast.client.OutcomeUnknownException;
import io.holdfast.client.ServerException;
import io.holdfast.client.UnavailableException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Counters that the Java client increments, sending again through failovers and slot moves. Each
 * has one writer, so every answer must be the last one plus one. They are fields of hashes, one of
 * which is large, so that it is written while it is being copied.
 */
public final class ExactCounters implements Audited {
  public static final String LARGE = Workload.MOVING + "large";
  public static final String FIELD = "count";

  private static final int SMALL_COUNTERS = 7;
  private static final int BALLAST_FIELDS = 100;
  private static final int BALLAST_BYTES = 30_000;
  private static final Duration PAUSE = Duration.ofMillis(10);

  private final HoldfastClient<String> client;
  private final Clients writers = new Clients();
  private final List<Account> accounts = new ArrayList<>();
  private final List<String> faults = new CopyOnWriteArrayList<>();

  public ExactCounters(HoldfastClient<String> client) {
    this.client = client;
    for (int i = 0; i < BALLAST_FIELDS; i++) {
      client.hset(LARGE, "ballast:" + i, "x".repeat(BALLAST_BYTES));
    }
    accounts.add(new Account(LARGE));
    for (int i = 0; i < SMALL_COUNTERS; i++) {
      accounts.add(new Account("exact:" + i));
    }
    accounts.forEach(account -> writers.repeat(PAUSE, account::increment));
  }

  @Override
  public Finding finish() {
    writers.close();
    accounts.forEach(account -> account.accept(0, client.hincrBy(account.key, FIELD, 0)));
    long increments = accounts.stream().mapToLong(account -> account.last).sum();
    return new Finding(increments + " exactly-once increments", List.copyOf(faults));
  }

  @Override
  public void close() {
    writers.stop();
  }

  private final class Account {
    private final String key;
    private long last;

    /** Increments of unknown outcome, each of which may yet show, once. */
    private long inDoubt;

    Account(String key) {
      this.key = key;
    }

    void increment() {
      try {
        accept(1, client.hincrBy(key, FIELD, 1));
      } catch (OutcomeUnknownException _) {
        inDoubt++;
      } catch (UnavailableException | ServerException _) {
        // It claims that nothing ran, and the next answer holds it to that.
      }
    }

    void accept(long added, long value) {
      long extra = value - last - added;
      if (extra < 0 || extra > inDoubt) {
        faults.add("%s went from %d to %d when %d was added".formatted(key, last, value, added));
      } else {
        inDoubt -= extra;
      }
      last = value;
    }
  }
}
