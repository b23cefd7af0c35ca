package io.holdfast.chaos.deploy;

import io.holdfast.client.HoldfastClient;
import io.holdfast.protocol.Tls;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Load from outside the cluster, until standard input closes. Each writer counts up a key of its
 * own, so a write that is lost, doubled or refused ends the program with an error.
 */
final class Application {
  private static final int WRITERS = 4;

  private Application() {}

  /** The arguments are the sentinels, and the folder with the password and the authority. */
  public static void main(String[] args) throws Exception {
    Path files = Path.of(args[1]);
    AtomicBoolean over = new AtomicBoolean();
    try (var client =
            HoldfastClient.builder("holdfasts://" + args[0])
                .password(Files.readString(files.resolve("password")).strip())
                .tls(Tls.forClient(files.resolve("ca.pem")).clientContext())
                .timeout(Duration.ofSeconds(30))
                .connect();
        var threads = Executors.newFixedThreadPool(WRITERS)) {
      client.set("first", "write");
      List<Future<Long>> writers = new ArrayList<>();
      for (int i = 0; i < WRITERS; i++) {
        writers.add(threads.submit(writer(client, "count:" + i, over)));
      }
      System.out.println("writing");
      System.in.transferTo(OutputStream.nullOutputStream());
      over.set(true);
      long total = 0;
      for (Future<Long> writer : writers) {
        total += writer.get();
      }
      System.out.println("kept " + total + " and the first " + client.get("first"));
    }
  }

  private static Callable<Long> writer(HoldfastClient client, String key, AtomicBoolean over) {
    return () -> {
      long count = 0;
      boolean last;
      do {
        last = over.get();
        long reply = client.incr(key);
        if (reply != ++count) {
          throw new IllegalStateException(key + " is " + reply + " after " + count + " writes");
        }
        Thread.sleep(5);
      } while (!last);
      return count;
    };
  }
}
