package stockcount;

import io.holdfast.client.Scored;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;

/**
 * Made-up data for a count. Prices are in cents, and product codes keep their leading zeros.
 *
 * @param scans what the scanners send, in batches
 */
public record Shop(
    List<Scored<String>> ledger,
    List<Scored<String>> prices,
    List<Scored<String>> category,
    List<List<Scored<String>>> scans) {
  private static final int SCANS_PER_BATCH = 200;

  public static Shop of(int products) {
    Random random = new Random(products);
    Shop shop =
        new Shop(new ArrayList<>(), new ArrayList<>(), new ArrayList<>(), new ArrayList<>());
    for (int i = 0; i < products; i++) {
      String code = "%09d".formatted(18_616_111 + 7L * i);
      int level = random.nextInt(3, 500);
      shop.ledger.add(new Scored<>(code, level));
      if (random.nextInt(20) > 0) {
        shop.prices.add(new Scored<>(code, random.nextInt(1, 10_000)));
      }
      if (random.nextInt(5) == 0) {
        shop.category.add(new Scored<>(code, 0));
      }
      if (i % SCANS_PER_BATCH == 0) {
        shop.scans.add(new ArrayList<>());
      }
      int missing = random.nextInt(10) == 0 ? random.nextInt(1, 3) : 0;
      shop.scans.getLast().add(new Scored<>(code, level - missing));
    }
    return shop;
  }
}
