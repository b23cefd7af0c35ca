package io.holdfast.node.memcached;

import io.holdfast.node.exec.Call;
import io.holdfast.node.memcached.Request.Mode;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Store;

/** The operations that store, count and delete. */
final class Updates {
  private Updates() {}

  static void store(Call call, Exchange exchange) {
    Request request = exchange.request;
    Entry entry = call.key(Request.KEY_WORD);
    exchange.count(Counter.CMD_SET);
    Status status = admit(call, exchange, entry);
    if (status != Status.STORED) {
      if (status.isError() && request.mode() == Mode.SET && !request.has(Request.COMPARE)) {
        Items.delete(call, entry); // The client believes the old value gone.
      }
      exchange.answer(call, status);
      return;
    }
    long token = exchange.newToken(call);
    switch (request.mode()) {
      case APPEND -> Items.append(call, entry, request.value, request.valueLength, token);
      case PREPEND -> Items.prepend(call, entry, request.value, request.valueLength, token);
      default -> put(call, exchange, entry, token);
    }
    exchange.count(Counter.TOTAL_ITEMS);
    exchange.answer(call, Status.STORED, token);
  }

  static void count(Call call, Exchange exchange) {
    Request request = exchange.request;
    Entry entry = call.key(Request.KEY_WORD);
    boolean up = request.mode() == Mode.INCREMENT;
    if (!Items.exists(entry)) {
      exchange.count(up ? Counter.INCR_MISSES : Counter.DECR_MISSES);
      createCounter(call, exchange, entry);
      return;
    }
    long old = exchange.decimals.unsigned64(entry.valueAddress(), entry.valueLength());
    boolean malformed = exchange.decimals.takeFailure();
    if (entry.valueLength() > 0 && exchange.conflicts(entry)) {
      exchange.answer(call, Status.EXISTS);
    } else if (malformed) {
      exchange.answer(call, Status.NOT_A_NUMBER);
    } else {
      exchange.count(up ? Counter.INCR_HITS : Counter.DECR_HITS);
      long delta = request.delta();
      // Counting up wraps at 64 bits; counting down stops at 0.
      long number = up ? old + delta : Long.compareUnsigned(old, delta) > 0 ? old - delta : 0;
      writeCounter(call, exchange, entry, number, expiryAfter(call, request, entry));
    }
  }

  static void delete(Call call, Exchange exchange) {
    Request request = exchange.request;
    Entry entry = call.peek(Request.KEY_WORD);
    if (!entry.exists() || exchange.conflicts(entry)) {
      exchange.count(Counter.DELETE_MISSES);
      exchange.answer(call, entry.exists() ? Status.EXISTS : Status.NOT_FOUND);
      return;
    }
    if (request.has(Request.INVALIDATE) && Items.exists(entry) && call.makeRoom(Long.BYTES)) {
      long marks = Tokens.STALE | (entry.token() & Entry.PLACEHOLDER);
      Items.setAttributes(call, entry, expiryAfter(call, request, entry), marks);
    } else {
      Items.delete(call, entry);
    }
    exchange.count(Counter.DELETE_HITS);
    exchange.answer(call, Status.DELETED);
  }

  /** Returns {@code STORED} if the value may be stored, or else why not. */
  private static Status admit(Call call, Exchange exchange, Entry entry) {
    Request request = exchange.request;
    boolean found = Items.exists(entry);
    boolean extending = request.mode() == Mode.APPEND || request.mode() == Mode.PREPEND;
    long length = request.valueLength + (extending && found ? (long) entry.valueLength() : 0);
    if (request.has(Request.OVERSIZED) || length > Store.LONGEST_STRING) {
      exchange.count(Counter.STORE_TOO_LARGE);
      return Status.TOO_LARGE;
    }
    Status status =
        switch (request.mode()) {
          case ADD -> entry.exists() ? Status.NOT_ADDED : Status.STORED;
          case REPLACE -> found ? Status.STORED : Status.NOT_REPLACED;
          case APPEND, PREPEND ->
              !found
                  ? Status.NOT_STORED
                  : exchange.conflicts(entry) ? Status.EXISTS : Status.STORED;
          default -> request.has(Request.COMPARE) ? compare(exchange, entry) : Status.STORED;
        };
    if (request.has(Request.NO_ROOM)
        || (status == Status.STORED && !call.makeRoom(request.valueLength))) {
      exchange.count(Counter.STORE_NO_MEMORY);
      return Status.OUT_OF_MEMORY;
    }
    return status;
  }

  private static Status compare(Exchange exchange, Entry entry) {
    if (!Items.exists(entry)) {
      exchange.count(Counter.CAS_MISSES);
      return Status.NOT_FOUND;
    }
    boolean refused = exchange.conflicts(entry) && !exchange.request.has(Request.INVALIDATE);
    exchange.count(refused ? Counter.CAS_BADVAL : Counter.CAS_HITS);
    return refused ? Status.EXISTS : Status.STORED;
  }

  /** A value whose token is out of date gets this far only to be stored as stale. */
  private static void put(Call call, Exchange exchange, Entry entry, long token) {
    Request request = exchange.request;
    boolean stale = exchange.conflicts(entry);
    long expiry = stale ? entry.expiry() : Items.expiry(request.ttl(), call.now());
    long marks = stale ? Tokens.STALE | (entry.token() & Tokens.WON) : 0;
    Items.put(
        call, entry, request.value, request.valueLength, expiry, request.flags(), token | marks);
  }

  private static void createCounter(Call call, Exchange exchange, Entry entry) {
    Request request = exchange.request;
    if (!request.has(Request.CREATE)) {
      exchange.answer(call, Status.NOT_FOUND);
    } else if (entry.exists()) {
      exchange.answer(call, Status.NOT_STORED);
    } else {
      long expiry = Items.expiry(request.firstTtl(), call.now());
      writeCounter(call, exchange, entry, request.initial(), expiry);
    }
  }

  private static void writeCounter(
      Call call, Exchange exchange, Entry entry, long number, long expiry) {
    call.keyspace().reserve(Long.BYTES);
    Sighting sighting = exchange.sighting;
    sighting.now = call.now();
    sighting.created = !entry.exists();
    sighting.expiry = sighting.created ? Entry.NEVER : entry.expiry();
    int flags = sighting.created ? 0 : entry.flags();
    long marks = sighting.created ? 0 : entry.token() & (Tokens.STALE | Tokens.WON);
    Items.putNumber(call, entry, number, expiry, flags, marks | exchange.newToken(call));
    exchange.answerNumber(call, entry, number);
  }

  private static long expiryAfter(Call call, Request request, Entry entry) {
    return request.has(Request.TOUCH) ? Items.expiry(request.ttl(), call.now()) : entry.expiry();
  }
}
