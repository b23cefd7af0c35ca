package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.util.List;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;

/** What wakes the discovery thread: a sentinel's message, or a wish for a fresh topology. */
final class Signals implements Connection.Owner {
  private static final int MAX_MESSAGES = 256;

  /** A pub/sub message. The one that only wakes the thread has no channel. */
  record Message(String channel, String text) {}

  private final BlockingQueue<Message> messages = new ArrayBlockingQueue<>(MAX_MESSAGES);
  private final AtomicBoolean refreshWanted = new AtomicBoolean();

  /** However many ask before the thread gets to it, it refreshes once. */
  void requestRefresh() {
    if (!refreshWanted.getAndSet(true)) {
      messages.offer(new Message("", ""));
    }
  }

  boolean takeRefreshRequest() {
    return refreshWanted.getAndSet(false);
  }

  @Nullable Message poll(long nanos) throws InterruptedException {
    return messages.poll(nanos, TimeUnit.NANOSECONDS);
  }

  @Override
  public void pushed(List<Resp> push) {
    if (push.size() == 3
        && push.get(0).asText().equals("message")
        && !messages.offer(new Message(push.get(1).asText(), push.get(2).asText()))) {
      requestRefresh(); // Messages are only hints: a refresh reads all that they tell.
    }
  }

  @Override
  public void lost(Connection connection, List<Call<?>> unanswered, Throwable cause) {
    requestRefresh();
  }
}
