package stockcount;

import io.holdfast.client.HoldfastClient;

/** Counts one shop's stock: {@code Main.java URI PRODUCTS [--hash-tags]}. */
public final class Main {
  private Main() {}

  public static void main(String[] args) {
    boolean tags = args.length == 3 && args[2].equals("--hash-tags");
    if ((args.length != 2 && !tags) || !args[1].matches("[1-9]\\d{0,7}")) {
      System.err.println("usage: Main.java holdfast://HOST:PORT PRODUCTS [--hash-tags]");
      System.exit(2);
    }
    try (HoldfastClient<String> client = HoldfastClient.connect(args[0])) {
      StockCount count =
          tags ? StockCount.onManyShards(client, "03211") : StockCount.onOneShard(client, "03211");
      long cents = run(count, Shop.of(Integer.parseInt(args[1])));
      System.out.printf("Missing from the category: %,.2f. The most:%n", cents / 100.0);
      for (var row : client.zrevrange(count.key("priced"), 0, 2)) {
        System.out.printf("  %s %,10.2f%n", row.member(), row.score() / 100);
      }
    }
  }

  /** Announces each step just before it, and returns the value that is missing. */
  private static long run(StockCount count, Shop shop) {
    System.out.println("Loading");
    count.load("ledger", shop.ledger());
    count.load("price", shop.prices());
    count.load("category", shop.category());
    System.out.println("Cloning the ledger");
    count.open();
    int batches = shop.scans().size();
    for (int batch = 0; batch < batches; batch++) {
      if (batch == 0 || batch == batches / 2) {
        System.out.println(batch == 0 ? "Scanning" : "Scanning the second half");
      }
      count.scan(batch, shop.scans().get(batch));
    }
    System.out.println("Filtering by category");
    count.categorise();
    System.out.println("Pricing");
    return count.price();
  }
}
