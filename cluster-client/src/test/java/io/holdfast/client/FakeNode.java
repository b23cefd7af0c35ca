package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;

/** A node that follows docs/client-protocol.md. Nodes that share their data are one shard. */
final class FakeNode extends FakeServer {
  /** What a shard replicates. */
  static final class Data {
    final Map<String, Resp> values = new HashMap<>();
    final Map<String, FillLease> leases = new HashMap<>();
    final Map<ByteBuffer, Recorded> replies = new HashMap<>();
    boolean forgetful;
    long tokens;
  }

  record Recorded(long sequence, Resp reply) {}

  record FillLease(long token, long expiresAt) {}

  /** How many of the next writes are applied and then lose their connection unanswered. */
  final AtomicInteger repliesToLose = new AtomicInteger();

  /** How many of the next writes lose their connection before they are applied. */
  final AtomicInteger requestsToLose = new AtomicInteger();

  final Data data;

  FakeNode(Data data) {
    super("standalone");
    this.data = data;
    on("HF.HELLO", (session, words) -> new Resp.Int(1));
    on("HF.ONCE", (session, words) -> once(session, words, false));
    on("HF.AGAIN", (session, words) -> once(session, words, true));
    on("GET", (session, words) -> get(words.get(1)));
    on("MGET", (session, words) -> Resp.of(words.stream().skip(1).map(this::get).toList()));
    on("SET", (session, words) -> put(words.get(1), words.get(2), Resp.Simple.OK));
    on("INCR", (session, words) -> increment(words.get(1)));
    on("DEL", (session, words) -> new Resp.Int(words.stream().skip(1).filter(this::del).count()));
    on("WATCH", (session, words) -> Resp.Simple.OK);
    on("MULTI", (session, words) -> begin(session));
    on("EXEC", (session, words) -> exec(session));
    on("HF.LEASE", (session, words) -> lease(words.get(1), words.get(2)));
    on("HF.RENEW", (session, words) -> new Resp.Int(holds(words) ? renew(words) : 0));
    on(
        "HF.FILL",
        (session, words) ->
            holds(words) ? put(words.get(1), words.get(3), new Resp.Int(1)) : new Resp.Int(0));
  }

  @Override
  Resp dispatch(Session session, List<Resp> words) throws Exception {
    if (session.queued != null && !words.get(0).asText().matches("HF\\..*|EXEC")) {
      session.queued.add(words);
      return new Resp.Simple("QUEUED");
    }
    synchronized (data) {
      return super.dispatch(session, words);
    }
  }

  private Resp once(Session session, List<Resp> words, boolean again) throws Exception {
    if (take(requestsToLose)) {
      session.close();
      return null;
    }
    byte[] token = words.get(1).asBytes();
    ByteBuffer writer = ByteBuffer.wrap(token, 0, 16);
    long sequence = ByteBuffer.wrap(token).getLong(16);
    Recorded last = data.replies.get(writer);
    Resp reply;
    if (last != null && last.sequence() == sequence) {
      reply = last.reply();
    } else if (last != null && last.sequence() > sequence) {
      reply = new Resp.Err("UNKNOWN a later write has replaced this one's record");
    } else if (again && data.forgetful) {
      reply = new Resp.Err("UNKNOWN records were dropped early");
    } else {
      reply = super.dispatch(session, words.subList(2, words.size()));
      data.replies.put(writer, new Recorded(sequence, reply));
    }
    session.queued = null;
    if (take(repliesToLose)) {
      session.close();
    }
    return reply;
  }

  private static boolean take(AtomicInteger allowance) {
    return allowance.getAndUpdate(left -> Math.max(0, left - 1)) > 0;
  }

  private Resp get(Resp key) {
    return data.values.getOrDefault(key.asText(), Resp.Nil.BULK);
  }

  private Resp put(Resp key, Resp value, Resp reply) {
    del(key);
    data.values.put(key.asText(), value);
    return reply;
  }

  private boolean del(Resp key) {
    data.leases.remove(key.asText());
    return data.values.remove(key.asText()) != null;
  }

  private Resp increment(Resp key) {
    Resp next = new Resp.Int(get(key).isNil() ? 1 : get(key).asLong() + 1);
    return put(key, Resp.bulk(next.asText()), next);
  }

  private static Resp begin(Session session) {
    session.queued = new ArrayList<>();
    return Resp.Simple.OK;
  }

  private Resp exec(Session session) throws Exception {
    List<Resp> replies = new ArrayList<>();
    for (List<Resp> words : session.queued) {
      replies.add(super.dispatch(session, words));
    }
    return new Resp.Array(replies);
  }

  private Resp lease(Resp key, Resp millis) {
    if (!get(key).isNil()) {
      return Resp.array("hit", get(key));
    } else if (liveLease(key) != null) {
      return Resp.array("wait");
    }
    data.leases.put(key.asText(), new FillLease(++data.tokens, after(millis)));
    return Resp.array("won", Long.toString(data.tokens));
  }

  private boolean holds(List<Resp> words) {
    FillLease lease = liveLease(words.get(1));
    return lease != null && lease.token() == words.get(2).asLong();
  }

  private int renew(List<Resp> words) {
    data.leases.put(
        words.get(1).asText(), new FillLease(words.get(2).asLong(), after(words.get(3))));
    return 1;
  }

  private FillLease liveLease(Resp key) {
    FillLease lease = data.leases.get(key.asText());
    return lease != null && lease.expiresAt() - System.nanoTime() > 0 ? lease : null;
  }

  private static long after(Resp millis) {
    return System.nanoTime() + millis.asLong() * 1_000_000;
  }
}
