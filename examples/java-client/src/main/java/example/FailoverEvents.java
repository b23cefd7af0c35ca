package example;

import io.holdfast.client.Event;
import io.holdfast.client.HoldfastClient;
import java.util.concurrent.CountDownLatch;

/** Reports the next failover. Takes the cluster's URI. */
public final class FailoverEvents {
  private FailoverEvents() {}

  public static void main(String[] args) throws InterruptedException {
    var seen = new CountDownLatch(1);
    try (var client = HoldfastClient.connect(args[0])) {
      client.onEvent(
          Event.MasterSwitched.class,
          event -> {
            System.out.println(event.shard() + " is now served by " + event.to());
            seen.countDown();
          });
      System.out.println("waiting for a failover; try: holdfast failover main");
      seen.await();
    }
  }
}
