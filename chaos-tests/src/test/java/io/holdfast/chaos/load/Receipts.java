package io.holdfast.chaos.load;

import static io.holdfast.chaos.rig.LocalCluster.patiently;
import static java.util.stream.Collectors.toSet;

import io.holdfast.chaos.rig.LocalCluster;
import io.holdfast.client.ServerConnection;
import io.holdfast.ops.terminal.Failure;
import io.holdfast.protocol.Slots;
import io.holdfast.protocol.cluster.Loss;
import io.holdfast.protocol.cluster.Shard;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.protocol.resp.Resp;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Numbered writes up to a power cut, each with its times, to measure what the cut takes.
 *
 * <p>The measure runs from the acknowledgement of the first write that is missing to the sending of
 * the last that was acknowledged. The node made both writes outside that span, so a client that is
 * slow to run cannot make a loss look longer than it was.
 */
public final class Receipts implements AutoCloseable {
  private static final Duration PAUSE = Duration.ofMillis(2);

  private record Receipt(long number, long sentAt, long acknowledgedAt) {}

  private final LocalCluster cluster;
  private final Clients writers = new Clients();
  private final List<Book> books = List.of(new Book(Workload.STAYING), new Book(Workload.MOVING));

  public Receipts(LocalCluster cluster) {
    this.cluster = cluster;
    books.forEach(book -> writers.repeat(PAUSE, book::write));
  }

  /** Waits until writes have been acknowledged for so long. */
  public void awaitWritesFor(Duration time) {
    patiently().pollInterval(PAUSE).until(() -> books.stream().allMatch(book -> book.spans(time)));
  }

  /** Call it before the servers start again. */
  @Override
  public void close() {
    writers.stop();
  }

  /** Waits for the shards to serve, and compares. No more than {@code allowed} may be missing. */
  public Audit audit(Duration allowed) throws InterruptedException {
    writers.close();
    int lost = 0;
    Duration longest = Duration.ZERO;
    List<String> faults = new ArrayList<>();
    for (Book book : books) {
      List<Receipt> missing = patiently().until(book::missing, _ -> true);
      if (missing.isEmpty()) {
        continue;
      }
      Duration span =
          Duration.ofNanos(book.receipts.getLast().sentAt - missing.getFirst().acknowledgedAt);
      lost += missing.size();
      longest = span.compareTo(longest) > 0 ? span : longest;
      if (span.compareTo(allowed) > 0) {
        faults.add("%s lost too much: %d ms of writes".formatted(book.key, span.toMillis()));
      }
      if (book.shard().losses().stream().noneMatch(loss -> loss.kind() == Loss.Kind.POSSIBLE)) {
        faults.add(book.key + " lost writes unannounced");
      }
    }
    return new Audit(lost, longest, faults);
  }

  /** How many acknowledged writes are missing, over how long, and each promise that this broke. */
  public record Audit(int lost, Duration span, List<String> faults) {
    @Override
    public String toString() {
      return "%d writes lost, over %d ms".formatted(lost, span.toMillis());
    }
  }

  /** One list, and its one writer. */
  private final class Book {
    private final String key;
    private final List<Receipt> receipts = new CopyOnWriteArrayList<>();
    private long issued;

    Book(String tag) {
      key = tag + "receipts:" + System.nanoTime();
    }

    void write() throws InterruptedException {
      try (ServerConnection master = cluster.open(shard().masterNode().address())) {
        for (; writers.areRunning(); Thread.sleep(PAUSE)) {
          long sentAt = System.nanoTime();
          master.call("RPUSH", key, ++issued);
          receipts.add(new Receipt(issued, sentAt, System.nanoTime()));
        }
      } catch (Failure _) {
        // The sentinels have lost their power too.
      }
    }

    boolean spans(Duration time) {
      return !receipts.isEmpty()
          && receipts.getLast().sentAt - receipts.getFirst().acknowledgedAt > time.toNanos();
    }

    List<Receipt> missing() throws InterruptedException {
      try (ServerConnection master = cluster.open(shard().masterNode().address())) {
        Set<Long> found =
            master.call("LRANGE", key, 0, -1).asList().stream().map(Resp::asLong).collect(toSet());
        return receipts.stream().filter(receipt -> !found.contains(receipt.number)).toList();
      }
    }

    Shard shard() throws InterruptedException {
      return cluster.status().map().shards().values().stream()
          .filter(shard -> SlotRange.toBits(shard.slots()).get(Slots.of(key)))
          .findAny()
          .orElseThrow();
    }
  }
}
