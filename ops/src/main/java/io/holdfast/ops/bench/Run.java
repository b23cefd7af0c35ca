package io.holdfast.ops.bench;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Comparator;
import java.util.Deque;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.concurrent.Future;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import org.HdrHistogram.Histogram;
import org.jspecify.annotations.Nullable;

/** One run of a {@link Load}: the loop, which costs one write and one read a batch. */
final class Run {
  private static final Duration STALL = Duration.ofSeconds(30);
  private static final long MOST_BYTES_IN_FLIGHT = 512 << 20;
  private static final int LONGEST_SELECT_MILLIS = 100;

  private final Selector selector;
  private final ByteBuffer input;
  private final List<Line> senders;
  private final int subscribers;
  private final Requests requests;
  private final int pipeline;

  /** Nanoseconds between one line's batches, or 0 for no schedule. */
  private final long interval;

  private final Histogram latency = new Histogram(3);
  private final Queue<Line> resting = new PriorityQueue<>(Comparator.comparingLong(l -> l.dueAt));

  /** Nearly every batch goes in one write, so all lines share one buffer that stays in cache. */
  private final Deque<ByteBuffer> spareBatches = new ArrayDeque<>();

  private final long start = System.nanoTime();
  private long end = Long.MAX_VALUE;
  private long most = Long.MAX_VALUE;
  private @Nullable Future<?> work;
  private long sent;
  private long misses;
  private long undelivered;
  private int busy;

  Run(
      Selector selector,
      ByteBuffer input,
      List<Line> senders,
      int subscribers,
      Requests requests,
      int pipeline,
      double rate) {
    if ((double) requests.length() * pipeline * senders.size() > MOST_BYTES_IN_FLIGHT) {
      throw new IllegalArgumentException(
          "over 512 MB of requests would be in flight; use fewer connections or a shorter pipeline");
    }
    this.selector = selector;
    this.input = input;
    this.senders = senders;
    this.subscribers = subscribers;
    this.requests = requests;
    this.pipeline = pipeline;
    this.interval = rate == 0 ? 0 : (long) Math.ceil(1e9 * pipeline * senders.size() / rate);
  }

  Load.Result sending(long count) throws IOException {
    most = count;
    return finish();
  }

  Load.Result lasting(Duration time) throws IOException {
    end = time.toNanos();
    return finish();
  }

  Load.Result beside(Future<?> work) throws IOException {
    this.work = work;
    return finish();
  }

  private Load.Result finish() throws IOException {
    for (int i = 0; i < senders.size(); i++) {
      Line line = senders.get(i);
      line.replies = requests.newReplies();
      line.dueAt = interval / senders.size() * i;
      proceed(line, 0);
    }
    try {
      loop();
    } catch (UncheckedIOException e) {
      throw e.getCause();
    }
    long nanos = interval == 0 ? now() : Math.max(now(), end);
    return new Load.Result(sent, misses, nanos / 1e9, latency);
  }

  private void loop() throws IOException {
    Consumer<SelectionKey> serve = this::serve;
    long heardAt = 0;
    while (isWaiting() || !resting.isEmpty()) {
      // A selector's timeout is too coarse for the schedule.
      int ready =
          resting.isEmpty()
              ? selector.select(serve, LONGEST_SELECT_MILLIS)
              : selector.selectNow(serve);
      if (ready == 0 && work != null) {
        LockSupport.parkNanos(1);
      }
      long now = now();
      if (ready > 0 || !isWaiting()) {
        heardAt = now;
      } else if (now - heardAt > STALL.toNanos()) {
        throw new IOException("the server has not answered for " + STALL.toSeconds() + " s");
      }
      if (work != null && work.isDone()) {
        end = Math.min(end, now);
      }
      while (!resting.isEmpty() && maySend(resting.element(), now)) {
        proceed(resting.remove(), now);
      }
    }
  }

  private boolean isWaiting() {
    return busy > 0 || undelivered > 0;
  }

  /** Publishers wait for their subscribers, or the server's buffers would be what is measured. */
  private boolean maySend(Line line, long now) {
    return line.dueAt <= now && undelivered <= (long) subscribers * pipeline * senders.size();
  }

  /** Sends an idle line's next batch, or lets it rest until then, unless it has sent its last. */
  private void proceed(Line line, long now) throws IOException {
    if (sent == most || line.dueAt >= end) {
      return;
    }
    if (!maySend(line, now)) {
      resting.add(line);
      return;
    }
    int count = (int) Math.min(pipeline, most - sent);
    ByteBuffer batch = spareBatches.isEmpty() ? requests.newBatch(pipeline) : spareBatches.pop();
    requests.next(batch, count);
    line.awaited = count * requests.repliesEach();
    undelivered += (long) count * subscribers;
    sent += count;
    busy++;
    write(line, batch);
  }

  private void write(Line line, ByteBuffer batch) throws IOException {
    boolean whole = line.wire.write(batch);
    if (whole) {
      spareBatches.push(batch);
    }
    line.unsent = whole ? null : batch;
    line.key.interestOps(SelectionKey.OP_READ | (whole ? 0 : SelectionKey.OP_WRITE));
  }

  private void serve(SelectionKey key) {
    Line line = (Line) key.attachment();
    try {
      if (line.unsent != null) {
        write(line, line.unsent);
      }
      line.wire.read(input.clear());
      int replies = line.replies.count(input, input.position());
      if (line.isSubscriber) {
        undelivered -= replies;
      } else if (replies > 0) {
        answered(line, replies);
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private void answered(Line line, int replies) throws IOException {
    line.awaited -= replies;
    if (line.awaited < 0) {
      throw new IOException("the server sent more replies than it got requests");
    }
    if (line.awaited == 0) {
      long now = now();
      latency.recordValue((now - line.dueAt) / 1000);
      misses += line.replies.takeMisses();
      busy--;
      line.dueAt = interval == 0 ? now : line.dueAt + interval;
      proceed(line, now);
    }
  }

  private long now() {
    return System.nanoTime() - start;
  }
}
