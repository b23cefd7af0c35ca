package io.holdfast.node.memcached;

import io.holdfast.node.exec.Call;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.store.Entry;

/** One thread's operation in progress: the request, where its answer goes, and counts so far. */
final class Exchange {
  final Request request = new Request();
  final Sighting sighting = new Sighting();
  final Decimals decimals = new Decimals();

  /** Only this thread writes them; {@code stats} adds up every thread's. */
  private final long[] counts = new long[Counter.values().length];

  void count(Counter counter) {
    counts[counter.ordinal()]++;
  }

  long counted(Counter counter) {
    return counts[counter.ordinal()];
  }

  void answer(Call call, Status status) {
    answer(call, status, 0);
  }

  void answer(Call call, Status status, long token) {
    request.dialect().answers.status(out(call), request, status, token);
  }

  void answerItem(Call call, Entry entry) {
    request.dialect().answers.item(out(call), request, entry, sighting);
  }

  void answerNumber(Call call, Entry entry, long number) {
    request.dialect().answers.number(out(call), request, entry, sighting, number);
  }

  /** The token for a value now being written: none, unless the reply is to carry it. */
  long newToken(Call call) {
    return request.has(Request.WITH_TOKEN) ? Tokens.next(call) : 0;
  }

  /** Whether the request names a token that is not the item's. */
  boolean conflicts(Entry entry) {
    return request.has(Request.COMPARE) && !Tokens.matches(entry, request.token());
  }

  static Buffer out(Call call) {
    return call.reply().buffer();
  }
}
