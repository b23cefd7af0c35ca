package io.holdfast.node.memcached;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.exec.Batch;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.session.Session;
import io.holdfast.node.store.Store;

/**
 * Fills a batch from one connection's bytes; what the parsers of the three protocols share.
 *
 * <p>Parsing has no effects. Even an error is a request in the batch, whose operation is to say so,
 * which keeps replies in order and lets a batch be parsed again when part of it has to wait.
 */
final class Parser {
  /** What a parser returns, in place of the address after a request, while more must arrive. */
  static final long INCOMPLETE = -1;

  /** The most that a client may send at once before it has logged in. */
  static final int LONGEST_UNAUTHENTICATED = 16 << 10;

  final Operations operations;
  final Request request = new Request();
  final Batch batch;
  final Store store;
  boolean authenticated;

  /** The address after the last byte that has arrived. */
  long end;

  /** There is no memory for more of the first request. */
  boolean starved;

  Parser(Operations operations, Executor executor) {
    this.operations = operations;
    this.batch = executor.batch();
    this.store = executor.engine().store();
  }

  void reset(Session session, long end, boolean starved) {
    batch.clear();
    this.authenticated = session.login.isAuthenticated();
    this.end = end;
    this.starved = starved;
  }

  /** Whether another request may join. Logging in changes how the next is read. */
  boolean hasRoom() {
    return batch.size() == 0 || (authenticated && !starved && !batch.isFull());
  }

  Request begin(Dialect dialect, int options) {
    return request.begin(batch, dialect, options);
  }

  long submit(Operation operation, long next) {
    return request.submit(batch, operation, next);
  }

  /** Submits a request to store a value, or to refuse one that cannot be received. */
  long submitValue(long value, long length, long next) {
    if (length > Math.min(Store.LONGEST_STRING, store.largestWrite())) {
      request.add(Request.OVERSIZED);
    } else if (next <= end) {
      request.setValue(value, (int) length);
    } else if (starved) {
      request.add(Request.NO_ROOM);
    } else {
      return INCOMPLETE;
    }
    return submit(operations.store, next);
  }

  /** Answers the request with a status and runs nothing. */
  long answer(Status status, long next) {
    request.setFlags(status.ordinal());
    return submit(operations.answer, next);
  }

  /** Answers with a line of text, or a binary success that carries it. */
  long say(String text, long next) {
    request.setValue(batch.keep(text.getBytes(ISO_8859_1)), text.length());
    return submit(operations.say, next);
  }

  /** Closes the connection, after the replies so far. */
  long quit(long next) {
    begin(Dialect.TEXT, 0);
    return submit(operations.quit, next);
  }
}
