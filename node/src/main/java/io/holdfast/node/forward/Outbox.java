package io.holdfast.node.forward;

import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Relay;
import io.holdfast.protocol.cluster.Shard;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.function.LongConsumer;

/**
 * The messages that one worker has published, on their way to the other shards' masters. Like a
 * reply, each leaves only when all before it has committed. The publisher does not wait for it.
 */
final class Outbox {
  /** Publishers pause while a shard that is taking messages is this far behind. */
  private static final long BEHIND_BYTES = 4 << 20;

  /** Messages beyond this, for one shard, are dropped. */
  private static final long MOST_BYTES = 64 << 20;

  private static final long STUCK_NANOS = 1_000_000_000;

  private record Message(String channel, String text, long offset) {}

  private static final class Queued {
    long bytes;
    long movedAt;
  }

  private final Forwarder forwarder;
  private final Deque<Message> uncommitted = new ArrayDeque<>();
  private final Map<String, Queued> queued = new HashMap<>();
  private long dropped;

  Outbox(Forwarder forwarder) {
    this.forwarder = forwarder;
  }

  long dropped() {
    return dropped;
  }

  LongConsumer prepare(Args publish) {
    // On the heap, because a transaction that has published too much never calls the result.
    String channel = publish.text(1);
    String text = publish.text(2);
    return offset -> uncommitted.add(new Message(channel, text, offset));
  }

  /** A shard that takes nothing is in trouble, and must not stop the publishers of the others. */
  boolean isBehind() {
    for (Queued shard : queued.values()) {
      if (shard.bytes > BEHIND_BYTES && forwarder.now() - shard.movedAt < STUCK_NANOS) {
        return true;
      }
    }
    return false;
  }

  /** Returns whether any message still waits for its commit. */
  boolean sendCommitted() {
    Engine engine = forwarder.worker().engine();
    while (!uncommitted.isEmpty() && uncommitted.peek().offset() <= engine.log().committed()) {
      Message message = uncommitted.remove();
      ServingState.Mode mode = engine.admission().servingState().mode();
      if (mode == ServingState.Mode.MASTER || mode == ServingState.Mode.PAUSED) {
        forwarder.routes().shards().forEach(shard -> send(message, shard));
      }
    }
    return !uncommitted.isEmpty();
  }

  /** Takes any request that no client waits for. */
  void finished(Request request) {
    Queued shard = request.tunnels == null && !request.silent ? queued.get(request.shard) : null;
    if (shard != null) {
      shard.bytes -= request.weight;
      shard.movedAt = forwarder.now();
      dropped += request.state == Request.State.ANSWERED ? 0 : 1;
    }
  }

  private void send(Message message, Shard shard) {
    if (forwarder.routes().isHome(shard)) {
      return;
    }
    Queued backlog = queued.computeIfAbsent(shard.name(), _ -> new Queued());
    if (backlog.bytes > MOST_BYTES) {
      dropped++;
      return;
    }
    Request request = relay(message);
    request.shard = shard.name();
    backlog.movedAt = backlog.bytes == 0 ? forwarder.now() : backlog.movedAt;
    backlog.bytes += Forwarder.OVERHEAD + request.bytes.size();
    forwarder.send(request);
  }

  private Request relay(Message message) {
    Command relay = forwarder.worker().engine().table().named(Relay.COMMAND).orElseThrow();
    Request request = forwarder.request(relay);
    request.open(2, 0, 0);
    request.addWord(Relay.COMMAND);
    request.addWord(message.channel());
    request.addWord(message.text());
    return request;
  }
}
