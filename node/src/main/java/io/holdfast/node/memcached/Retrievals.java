package io.holdfast.node.memcached;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.store.Entry;

/** The operations that read an item. */
final class Retrievals {
  private Retrievals() {}

  /** A read that changes nothing. */
  static void get(Call call, Exchange exchange) {
    Entry entry = call.key(Request.KEY_WORD);
    if (Items.exists(entry)) {
      call.reply().expect(entry.valueLength());
      exchange.count(Counter.GET_HITS);
      exchange.answerItem(call, entry);
    } else {
      exchange.count(Counter.GET_MISSES);
      exchange.answer(call, Status.MISS);
    }
  }

  /** A read that may also hand out a token or a lease, or set a new expiry. */
  static void fetch(Call call, Exchange exchange) {
    Request request = exchange.request;
    Sighting sighting = exchange.sighting;
    Entry entry = open(call, request, sighting);
    boolean hit = Items.exists(entry);
    if (hit && request.has(Request.WITH_VALUE)) {
      call.reply().expect(entry.valueLength());
    }
    if (request.has(Request.TOUCH)) {
      exchange.count(hit ? Counter.TOUCH_HITS : Counter.TOUCH_MISSES);
    } else {
      exchange.count(hit ? Counter.GET_HITS : Counter.GET_MISSES);
    }
    sighting.created = !entry.exists() && request.has(Request.CREATE);
    if (hit) {
      update(call, request, entry, sighting);
    } else if (sighting.created) {
      call.keyspace().reserve(request.keyLength);
      Items.putPlaceholder(call, entry, Items.expiry(request.firstTtl(), call.now()));
      sighting.expiry = Entry.NEVER;
      sighting.won = true;
    } else {
      exchange.answer(call, Status.MISS);
      return;
    }
    exchange.answerItem(call, entry);
  }

  /** The meta command {@code me}, which describes an item for people. */
  static void describe(Call call, Exchange exchange) {
    Entry entry = call.peek(Request.KEY_WORD);
    if (!Items.exists(entry)) {
      exchange.answer(call, Status.MISS);
      return;
    }
    Buffer out = Exchange.out(call);
    out.append("ME ".getBytes(US_ASCII));
    MetaAnswers.key(out, exchange.request);
    String facts =
        " exp=%s la=%s cas=%s fetch=%s size=%s\r\n"
            .formatted(
                entry.expiry() == Entry.NEVER ? -1 : Items.secondsLeft(entry.expiry(), call.now()),
                entry.idleMillis() / 1000,
                Tokens.of(entry),
                entry.frequency() > 0 ? "yes" : "no",
                entry.bytes());
    out.append(facts.getBytes(US_ASCII));
  }

  private static Entry open(Call call, Request request, Sighting sighting) {
    sighting.now = call.now();
    if (request.has(Request.WITH_HISTORY)) {
      Entry untouched = call.peek(Request.KEY_WORD);
      sighting.used = untouched.exists() && untouched.frequency() > 0;
      sighting.idleMillis = untouched.exists() ? untouched.idleMillis() : 0;
    }
    return request.has(Request.NO_BUMP) ? call.peek(Request.KEY_WORD) : call.key(Request.KEY_WORD);
  }

  private static void update(Call call, Request request, Entry entry, Sighting sighting) {
    sighting.expiry = entry.expiry();
    long expiry =
        request.has(Request.TOUCH) ? Items.expiry(request.ttl(), call.now()) : sighting.expiry;
    long judged = request.has(Request.TOUCH_FIRST) ? expiry : sighting.expiry;
    sighting.won =
        request.dialect() == Dialect.META
            && !Tokens.has(entry, Tokens.WON)
            && (Tokens.has(entry, Tokens.STALE) || expiresSoon(request, judged, call.now()));
    long token = entry.token() | (sighting.won ? Tokens.WON : 0);
    if (request.has(Request.WITH_TOKEN) && Tokens.of(entry) == 0) {
      token |= Tokens.next(call);
    }
    if (expiry != sighting.expiry || token != entry.token()) {
      if (entry.token() == 0 && token != 0) {
        call.keyspace().reserve(Long.BYTES);
      }
      Items.setAttributes(call, entry, expiry, token);
    }
    if (expiry != sighting.expiry) {
      call.notify(Notice.GENERIC, expiry == Entry.NEVER ? "persist" : "expire", entry);
    }
  }

  private static boolean expiresSoon(Request request, long expiry, long now) {
    return request.has(Request.RECACHE)
        && expiry != Entry.NEVER
        && expiry < Items.expiry(request.recacheTtl(), now);
  }
}
