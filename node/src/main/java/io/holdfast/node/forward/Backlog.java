package io.holdfast.node.forward;

import io.holdfast.node.acl.User;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.forward.Request.State;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.server.ForwardedRequests;
import io.holdfast.node.session.ClientDescription;
import io.holdfast.node.session.Session;
import io.holdfast.node.tracking.ClientTracker;
import io.holdfast.protocol.cluster.FormatLevel;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's forwarded requests in the order it sent them, and the node's own replies that fall
 * between them. Those are one stream of bytes, and each request knows its position in it.
 *
 * <p>A pipe that others share cannot stop for a client that is slow to read. So the client is
 * limited beforehand, by what its answers are expected to weigh.
 */
final class Backlog implements ForwardedRequests {
  private static final Logger LOG = LoggerFactory.getLogger(Backlog.class);

  private static final long WINDOW = 4 << 20;
  private static final long CROWDED_WINDOW = 64 << 10;
  private static final long FIRST_EXPECTED = 64 << 10;

  /** A client whose answers are far larger than was expected, and pile up to this, is dropped. */
  private static final long MOST_BYTES = 1L << 30;

  private static final long MOST_PER_TURN = 1 << 20;

  private final Forwarder forwarder;
  private final Session session;
  private final @Nullable Dialect foreign;
  private final Runnable resume;
  private final Deque<Request> queue = new ArrayDeque<>(2);

  /** The stream of own replies, from position {@link #ownStart}; sent up to {@link #ownSent}. */
  private final Buffer own = new Buffer();

  private long ownStart;
  private long ownSent;

  /** How much of the turn's buffer was put there by {@link #beginTurn}. */
  private long collected;

  private long weight;
  private long expected = FIRST_EXPECTED;

  /** The map by which all that is outstanding was sent. */
  private @Nullable Routes sentBy;

  private @Nullable Tunnels exclusive;

  /** What is outstanding takes a path of its own, so it must be alone. */
  private boolean barrier;

  /** The master is to be told when the answer to the one outstanding request has been sent on. */
  private boolean owesReceipt;

  private boolean wentHome;
  private boolean doomed;
  private boolean closed;

  Backlog(Forwarder forwarder, Session session, @Nullable Dialect foreign, Runnable resume) {
    this.forwarder = forwarder;
    this.session = session;
    this.foreign = foreign;
    this.resume = resume;
  }

  /** Starts a request of this client's. */
  Request request(Command command, int slot) {
    Request request = forwarder.request(command);
    request.client = this;
    request.slot = slot;
    request.silent = session.options.repliesToSkip > 0;
    if (session.tracker instanceof ClientTracker tracker) {
      request.track(tracker);
    }
    return request;
  }

  /** Adds a command to the request, to be run as this client's session would run it. */
  void add(Request request, int flags, Args args) {
    request.endsOnError = foreign != null && foreign.errorEndsConnection(args);
    int dialect = foreign != null ? Frames.FOREIGN : session.protocol;
    // A quick command has been checked in full. Others may run commands or find keys of their own.
    User user = request.command().isQuick() ? null : session.login.user();
    int all = session.options.noTouch ? flags | Frames.NO_TOUCH : flags;
    if (request.command().is(Flag.BLOCKING)
        && !request.silent
        && !args.isWrapped()
        && forwarder.worker().engine().admission().level().allows(FormatLevel.SECOND)) {
      owesReceipt = true;
      all |= Frames.RECEIPT;
    }
    request.add(dialect, session.db, all, user, args);
    String pinned = session.current.pinnedWords();
    if (pinned != null) {
      request.replaceLastWords(pinned);
    }
  }

  /** Sends a request whose answer belongs at this mark of the turn's buffer. */
  void send(Request request, long mark) {
    if (queue.isEmpty()) {
      sentBy = forwarder.routes();
      exclusive = request.tunnels;
      barrier = exclusive != null || request.slot == Request.EVERY_SHARD;
      wentHome = false;
    }
    request.position = ownStart + own.size() + mark - collected;
    queue.add(request);
    forwarder.send(request);
  }

  /** Whether any command could overtake an outstanding one, or there is no room for more. */
  @SuppressWarnings("ReferenceEquality")
  boolean blocksAll() {
    return owesReceipt
        || (!queue.isEmpty() && (barrier || sentBy != forwarder.routes() || isFull()));
  }

  /** Whether a command that ran here could overtake one that is on its way to this shard. */
  boolean blocksHome() {
    return wentHome && !queue.isEmpty();
  }

  void cameHome() {
    wentHome = true;
  }

  void charge(long bytes) {
    weight += bytes;
  }

  /** Whether the client is to be closed, so that nothing of it need be sent again. */
  boolean isDoomed() {
    return doomed;
  }

  void finished(Request request) {
    if (closed) {
      forwarder.release(request);
      return;
    }
    long size = request.bytes.size();
    expected = Math.max(size, expected - expected / 8);
    forwarder.charge(request, size);
    long waiting = weight - request.weight + session.link.outputBytes();
    if (waiting > MOST_BYTES && request.state != State.LOST) {
      LOG.warn(
          "Dropping client {}: {} bytes of answers wait",
          ClientDescription.brief(session),
          waiting);
      session.quitting = true;
      close();
    } else if (request.state == State.LOST) {
      session.quitting = true;
      doomed = true;
    }
    resume.run();
  }

  @Override
  public void beginTurn(Buffer replies) {
    if (!isIdle()) {
      collect(replies);
    }
    collected = replies.size();
  }

  @Override
  public void endTurn(Buffer replies) {
    if (!isIdle()) {
      own.append(replies.address() + collected, replies.size() - collected);
      replies.truncate(collected);
      collect(replies);
    }
  }

  @Override
  public boolean isIdle() {
    return queue.isEmpty();
  }

  @Override
  public boolean isFull() {
    return !queue.isEmpty()
        && weight + own.size() + queue.size() * expected
            > (forwarder.isCrowded() ? CROWDED_WINDOW : WINDOW);
  }

  @Override
  public boolean withholdsReplies() {
    return ownSent < ownStart + own.size();
  }

  @Override
  public void windUp() {
    if (exclusive != null && !queue.isEmpty() && queue.peek().command().is(Flag.BLOCKING)) {
      exclusive.windUp();
    }
  }

  @Override
  public void close() {
    closed = true;
    doomed = true;
    for (Request request : queue) {
      if (request.state != State.PENDING) {
        forwarder.release(request);
      }
    }
    queue.clear();
    own.close();
    ownStart = ownSent;
  }

  private void collect(Buffer replies) {
    for (Request next = queue.peek(); next != null; next = queue.peek()) {
      sendOwn(next.position, replies);
      if (next.state == State.PENDING) {
        break;
      } else if (next.state == State.LOST) {
        close();
        return;
      } else if (replies.size() > MOST_PER_TURN) {
        resume.run();
        break;
      }
      if (!next.silent) {
        replies.append(next.bytes.address(), next.bytes.size());
      }
      if (owesReceipt) {
        session.link.afterReply(this::replySettled);
      }
      if (next.state == State.FAILED && next.endsOnError) {
        session.quitting = true;
        close();
        return;
      }
      weight -= next.weight;
      forwarder.release(queue.remove());
    }
    if (queue.isEmpty()) {
      sendOwn(ownStart + own.size(), replies);
    }
    forgetSent();
  }

  /** A reply that was not sent ends the client, and with it the link, which tells the master. */
  private void replySettled(boolean sent) {
    owesReceipt = false;
    if (sent && exclusive != null) {
      exclusive.confirm();
    }
  }

  private void sendOwn(long until, Buffer replies) {
    if (until > ownSent) {
      replies.append(own.address() + ownSent - ownStart, until - ownSent);
      ownSent = until;
    }
  }

  private void forgetSent() {
    if (ownSent - ownStart > own.size() / 2) {
      own.discard(ownSent - ownStart);
      ownStart = ownSent;
      if (own.isEmpty() && own.capacity() > CROWDED_WINDOW) {
        own.close();
      }
    }
  }
}
