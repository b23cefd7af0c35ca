package example;

import io.holdfast.client.HoldfastClient;
import java.time.Duration;

/** Blocking calls, futures and a transaction. Takes the cluster's URI. */
public final class Connecting {
  private Connecting() {}

  public static void main(String[] args) {
    try (var client = HoldfastClient.connect(args[0])) {
      client.set("greeting", "hello", Duration.ofMinutes(5));
      System.out.println(client.get("greeting"));

      client.async().incr("visits").thenAccept(n -> System.out.println("visit " + n)).join();

      try (var transaction = client.transaction()) {
        var left = transaction.incrBy("{bank}:ada", -10);
        transaction.incrBy("{bank}:bob", 10);
        transaction.execute();
        System.out.println("Ada has " + left.join());
      }
    }
  }
}
