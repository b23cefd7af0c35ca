package stockcount;

import io.holdfast.client.Command;
import io.holdfast.client.HoldfastClient;
import io.holdfast.client.OutcomeUnknownException;
import io.holdfast.client.Scored;
import io.holdfast.client.Script;
import io.holdfast.client.Transaction;
import io.holdfast.client.UnavailableException;
import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.function.BooleanSupplier;

/**
 * A shop's stock count, computed inside the cache. The master may die at any point: each step can
 * be repeated without harm, so one whose outcome is unknown simply runs again.
 */
public final class StockCount {
  private static final int MEMBERS_PER_COMMAND = 1000;
  private static final int ATTEMPTS = 20;

  private static final Script PRICE_THE_VARIANCE =
      Script.of(
          """
          local rows = redis.call('ZRANGE', KEYS[1], 0, -1, 'WITHSCORES')
          local total = 0
          for i = 1, #rows, 2 do
            local price = redis.call('ZSCORE', KEYS[2], rows[i])
            if price then
              redis.call('ZADD', KEYS[3], rows[i + 1] * price, rows[i])
              total = total + rows[i + 1] * price
            end
          end
          return total
          """);

  private final HoldfastClient<String> client;
  private final String prefix;
  private final String absent;

  private StockCount(HoldfastClient<String> client, String prefix, String absent) {
    this.client = client;
    this.prefix = prefix;
    this.absent = absent;
  }

  /** With one shard, keys can have any names: {@code sc.03211.ledger}. */
  public static StockCount onOneShard(HoldfastClient<String> client, String shop) {
    return new StockCount(client, "sc." + shop + ".", "non-existent-set");
  }

  /** With several, keys used together need one hash tag, even a key that does not exist. */
  public static StockCount onManyShards(HoldfastClient<String> client, String shop) {
    String prefix = "sc.{" + shop + "}.";
    return new StockCount(client, prefix, prefix + "non-existent-set");
  }

  public String key(String name) {
    return prefix + name;
  }

  /** Replaces one set. Nobody sees it half loaded. */
  public void load(String name, List<Scored<String>> rows) {
    repeatUntilDone(
        () -> {
          try (Transaction<String> load = client.transaction()) {
            var _ = load.del(key(name));
            for (int at = 0; at < rows.size(); at += MEMBERS_PER_COMMAND) {
              int end = Math.min(rows.size(), at + MEMBERS_PER_COMMAND);
              var _ = load.zadd(key(name), rows.subList(at, end));
            }
            return load.execute();
          }
        });
  }

  /** Starts with nothing counted, and so with the whole ledger missing. */
  public void open() {
    repeatUntilDone(
        () -> {
          try (Transaction<String> open = client.transaction()) {
            var _ = open.zunionstore(key("variance"), key("ledger"), absent);
            var _ = open.run(zeroedLedger(key("count")), Resp::asLong);
            var _ = open.del(key("priced"));
            var _ = open.set(key("batches"), "0");
            return open.execute();
          }
        });
  }

  /**
   * Counts a batch of scanned products. Increments must not be repeated, so the same transaction
   * records how many batches are in.
   *
   * @param batch its number, from 0
   */
  public void scan(int batch, List<Scored<String>> quantities) {
    repeatUntilDone(
        () -> {
          try (Transaction<String> scan = client.transaction(key("batches"))) {
            if (Integer.parseInt(client.get(key("batches"))) > batch) {
              return true;
            }
            for (Scored<String> seen : quantities) {
              var _ = scan.zincrBy(key("count"), seen.score(), seen.member());
              var _ = scan.zincrBy(key("variance"), -seen.score(), seen.member());
            }
            var _ = scan.set(key("batches"), Integer.toString(batch + 1));
            return scan.execute();
          }
        });
  }

  /** Keeps the variance of the products in the category, whose scores there are 0. */
  public void categorise() {
    repeatUntilDone(
        () -> {
          client.zinterstore(key("in-category"), key("variance"), key("category"));
          return true;
        });
  }

  /** Prices what is missing from the category, and returns its total in cents. */
  public long price() {
    List<String> keys = List.of(key("in-category"), key("price"), key("priced"));
    long[] total = new long[1];
    repeatUntilDone(
        () -> {
          total[0] = client.eval(PRICE_THE_VARIANCE, keys).asLong();
          return true;
        });
    return total[0];
  }

  private Command zeroedLedger(String target) {
    return Command.write("ZUNIONSTORE")
        .key(target)
        .arg(2)
        .keys(List.of(key("ledger"), absent))
        .args(List.of("WEIGHTS", "0", "0"));
  }

  private static void repeatUntilDone(BooleanSupplier step) {
    RuntimeException failure = null;
    for (int attempt = 0; attempt < ATTEMPTS; attempt++) {
      try {
        if (step.getAsBoolean()) {
          return;
        }
      } catch (OutcomeUnknownException | UnavailableException e) {
        failure = e;
      }
    }
    throw new IllegalStateException("a step failed " + ATTEMPTS + " times", failure);
  }
}
