package io.holdfast.node.server;

import io.holdfast.node.cluster.Recall;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Batch;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.exec.Executor.Outcome;
import io.holdfast.node.exec.ReplyConditions;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.session.ClientDescription;
import io.holdfast.node.session.Session;
import io.holdfast.node.store.Prefetcher;
import io.holdfast.node.store.Store;
import io.holdfast.protocol.link.Channels;
import io.netty.buffer.ByteBuf;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.ChannelInputShutdownEvent;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client. Netty's callbacks only gather its bytes and mark it ready; its {@link Worker} then
 * calls {@link #serve}, outside Netty's dispatch.
 */
final class Connection extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(Connection.class);

  /** Ten seconds, in ticks, so that a pause of the node's own is not held against the client. */
  private static final int TICKS_TO_LOG_IN = 100;

  private final Worker worker;
  private final Channel channel;
  private final Protocol protocol;
  private final Session session;
  private final Input input;
  private final SocketWriter writer;
  private final Receipts receipts;
  private final Output output;
  private final @Nullable ForwardedRequests forwarded;
  private final PushQueue pushes;
  private final Backpressure pressure;

  /** Which of the worker's lists it is on. */
  boolean ready;

  boolean parked;
  boolean holding;

  private Protocol.@Nullable Parsed parsed;
  private @Nullable Batch parsedBatch;
  private boolean isClient;
  private boolean serving;
  private boolean missedTurn;
  private boolean paused;
  private boolean inputEnded;
  private boolean closed;
  private @Nullable Future<?> alarm;

  /** What the replies that have yet to reach the output must wait for. */
  private final ReplyConditions conditions = new ReplyConditions();

  private int anonymousTicks;

  Connection(Worker worker, Channel channel, Protocol protocol, boolean authenticated) {
    this.worker = worker;
    this.channel = channel;
    this.protocol = protocol;
    this.input = new Input(worker);
    this.writer = new SocketWriter(channel, worker.sendBatcher);
    this.receipts = new Receipts(channel, this::receiptsSettled);
    this.output = new Output(writer, receipts, worker.engine());
    this.pressure = new Backpressure(worker.budgets(), channel, input, output);
    this.pushes = new PushQueue(worker.budgets().messages);
    this.session =
        worker
            .engine()
            .sessions()
            .open(
                new ClientLink(this, channel, protocol, pushes, receipts),
                worker.engine().clock().millis());
    session.login.reset(authenticated);
    this.forwarded = protocol.open(session, worker, this::schedule);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (!isClient) {
      becomeClient();
    }
    worker.bytesIn += ((ByteBuf) message).readableBytes();
    session.info.countReceived(((ByteBuf) message).readableBytes());
    if (session.quitting) {
      ((ByteBuf) message).release(); // Nothing would consume it while the last replies drain.
      return;
    }
    parsed = null; // The input may move.
    pressure.noteReceived(((ByteBuf) message).readableBytes());
    input.receive((ByteBuf) message);
    worker.schedule(this);
    if (serving || paused) {
      pressure.throttle(true);
    }
  }

  /** Until its first bytes came, it could have been a server's link, which wants none of this. */
  private void becomeClient() {
    isClient = true;
    channel.config().setOption(ChannelOption.ALLOW_HALF_CLOSURE, true);
    boolean bare = equals(channel.pipeline().first());
    writer.open(bare);
    if (bare && channel.config().getRecvByteBufAllocator() instanceof ReadAllocator allocator) {
      allocator.readInto(this::roomToRead);
    }
  }

  private ByteBuf roomToRead(int bytes) {
    parsed = null; // The input may move.
    return input.room(bytes);
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    resumeIfAble();
  }

  /** A client may shut its side and still wait for the answers, as a shell pipeline does. */
  @Override
  public void userEventTriggered(ChannelHandlerContext context, Object event) {
    if (event instanceof ChannelInputShutdownEvent) {
      inputEnded = true;
      worker.schedule(this);
    }
  }

  /** The channel has closed, or has turned out to be another server's link. */
  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    closed = true;
    worker.schedule(this);
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (!Channels.isPeersDoing(cause)) {
      LOG.warn("Dropping client {}", ClientDescription.brief(session), cause);
    }
    drop();
  }

  /** Parses the next batch early, for {@link Lookahead}. */
  void parseAhead(Batch batch, Store store, Prefetcher prefetcher) {
    if (!closed && !session.quitting && input.start() != input.end()) {
      try {
        parsed = protocol.parseAhead(session, input, batch);
      } catch (RuntimeException | Error e) {
        parsed = null; // It is met again in the client's turn, and dealt with there.
      }
      parsedBatch = batch;
      if (parsed != null) {
        batch.addKeysTo(prefetcher, store, session.db);
      }
    }
  }

  /** Runs what has arrived, up to one write's worth of replies. */
  void serve(Executor executor) {
    if (serving) {
      missedTurn = true; // Its own long command is breathing.
      return;
    }
    if (closed) {
      dispose();
      return;
    }
    serving = true;
    input.beginUse();
    long unconsumed = input.size();
    Buffer replies = executor.reply().buffer();
    pressure.update();
    boolean hasMessages = pushes.beginBatch() > 0;
    if (hasMessages && (forwarded == null || forwarded.isIdle())) {
      sendMessagesAhead(replies);
    }
    if (forwarded != null) {
      forwarded.beginTurn(replies);
    }
    boolean backedUp = forwarded != null && forwarded.isFull();
    if (hasMessages && !backedUp) {
      conditions.awaitCommit(pushes.moveTo(replies, pressure.roomForMessages()));
    }
    if (pressure.isPipelineTooLong() && !pushes.isInBatch() && !session.quitting) {
      refusePipeline(executor.reply());
    }
    paused = pushes.isInBatch() || !pressure.hasRoomForReplies();
    if (paused || backedUp || session.quitting) {
      session.current.stepAside();
    }
    Outcome outcome =
        paused || session.quitting
            ? Outcome.DONE
            : backedUp ? Outcome.DEFERRED : runOrQuit(executor, replies);
    boolean yielded = outcome == Outcome.YIELDED || input.isMakingRoom();
    boolean mayHaveMore = replies.size() >= Protocol.ENOUGH_OUTPUT || missedTurn || yielded;
    missedTurn = false;
    if (session.tracker != null && !paused && !backedUp && pushes.beginBatch() > 0) {
      // A client that has the reply to its own write must find the invalidation with it.
      conditions.awaitCommit(pushes.moveTo(replies, pressure.roomForMessages()));
      hasMessages = true;
    }
    if (forwarded != null) {
      forwarded.endTurn(replies);
    }
    send(replies);
    parsed = null;
    input.endUse();
    serving = false;
    if (hasMessages) {
      keepUnsentMessages(backedUp);
    }
    pressure.throttle(unconsumed > 0 && (paused || mayHaveMore || outcome != Outcome.DONE));
    dropIfOverdrawn();
    arrangeNext(yielded ? Outcome.DONE : outcome, mayHaveMore && !paused);
  }

  /** Sends all but the last piece of a batch of messages, for as long as the socket takes them. */
  private void sendMessagesAhead(Buffer scratch) {
    for (long room = pressure.roomForMessages();
        room > 0 && pushes.leftInBatch() > room;
        room = pressure.roomForMessages()) {
      conditions.awaitCommit(pushes.moveTo(scratch, room));
      send(scratch);
      pressure.update();
    }
  }

  private void keepUnsentMessages(boolean backedUp) {
    pushes.retainRest();
    if (pushes.isFarBehind()) {
      dropBecause("it is " + pushes.size() + " bytes behind with its messages");
      pushes.clear();
    } else if (pushes.size() > 0 && !backedUp && pressure.roomForMessages() > 0) {
      worker.schedule(this);
    }
  }

  /** The client gets the replies of the requests that have run, and then an error for the rest. */
  private void refusePipeline(Reply reply) {
    String why =
        "pipeline too long: unread pipelines may take %d bytes in all, so the rest did not run"
            .formatted(worker.budgets().longPipelines.limit());
    LOG.warn("Closing client {}: {}", ClientDescription.brief(session), why);
    protocol.writeLastError(why, reply);
    session.quitting = true;
    input.consumeTo(input.end());
    pressure.refusePipeline();
  }

  /**
   * A handler's failure is that command's reply. One on the way there, in a parser or a router,
   * leaves the place in the input unknown: the client gets its earlier replies and is closed.
   */
  private Outcome runOrQuit(Executor executor, Buffer replies) {
    try {
      return runRequests(executor, replies);
    } catch (RuntimeException | Error e) {
      if (!executor.keyspace().isAtRest()) {
        throw e; // The log may lack a change. Only a replica's taking over can mend that.
      }
      LOG.error("Closing client {}: its request failed", ClientDescription.brief(session), e);
      String why = "the request failed with " + e.getClass().getSimpleName() + ": see the log";
      protocol.writeLastError(why, executor.reply());
      session.quitting = true;
      return Outcome.DONE;
    }
  }

  private Outcome runRequests(Executor executor, Buffer replies) {
    executor.beginTurn(conditions, protocol.router(), pressure.admitReply());
    Outcome outcome = Outcome.DONE;
    long before = 0;
    while (outcome == Outcome.DONE
        && input.start() != before
        && input.start() != input.end()
        && !session.quitting) {
      before = input.start();
      Protocol.Parsed early = parsed;
      parsed = null;
      outcome =
          early != null && parsedBatch != null
              ? early.run(parsedBatch, session, input, executor)
              : protocol.serve(session, input, executor);
      if (replies.size() >= Protocol.ENOUGH_OUTPUT) {
        break;
      }
    }
    return outcome;
  }

  private void send(Buffer replies) {
    boolean any = !replies.isEmpty();
    if (any) {
      worker.bytesOut += replies.size();
      session.info.countSent(replies.size());
      output.add(replies, conditions);
      if (output.isHolding()) {
        worker.watchHeld(this);
      }
    }
    // Replies that wait behind a forwarded request keep their conditions until their turn comes.
    if (forwarded == null || !forwarded.withholdsReplies()) {
      if (any) {
        conditions.clear();
      } else {
        conditions.clearLease();
      }
    }
  }

  private void arrangeNext(Outcome outcome, boolean mayHaveMore) {
    if (alarm != null) {
      alarm.cancel(false);
      alarm = null;
    }
    if (forwarded != null && (inputEnded || session.quitting)) {
      forwarded.windUp();
    }
    if (closed) {
      worker.schedule(this);
    } else if (session.quitting || (inputEnded && outcome == Outcome.ASLEEP)) {
      closeOnceSent();
    } else if (outcome == Outcome.CONTENDED || outcome == Outcome.DEFERRED) {
      worker.park(this, outcome == Outcome.CONTENDED);
    } else if (mayHaveMore) {
      worker.schedule(this);
    } else if (outcome == Outcome.ASLEEP && session.current.waitsUntil() != 0) {
      long delay = session.current.waitsUntil() - System.nanoTime();
      alarm = channel.eventLoop().schedule(session.link::wake, delay, TimeUnit.NANOSECONDS);
    } else if (inputEnded && !paused) {
      closeOnceSent();
    }
  }

  /** Returns whether replies are still held. */
  boolean releaseHeld() {
    output.release();
    Recall recall = output.awaitedRecall();
    if (recall != null) {
      worker.wakeFor(recall);
    }
    if (session.quitting) {
      closeOnceSent();
    }
    resumeIfAble();
    dropIfOverdrawn();
    return output.isHolding();
  }

  /**
   * The node has stopped being master. What has committed is sent. Any other reply can be neither
   * an OK nor an error, since its write may or may not survive: the connection closes instead.
   */
  void settle() {
    output.release();
    long committed = worker.engine().log().committed();
    if (output.isHolding()
        || conditions.offset() > committed
        || conditions.needsLease()
        || !pushes.settle(committed)) {
      discardUnsent();
      closeOnceSent();
    }
    conditions.clear();
  }

  /** Called every tick. */
  void check(long now) {
    if (closed) {
      return;
    }
    anonymousTicks = session.login.isAuthenticated() ? 0 : anonymousTicks + 1;
    if (anonymousTicks == TICKS_TO_LOG_IN) {
      drop();
    }
    pressure.tick();
    if (pressure.isPipelineTooLong() || pushes.isFarBehind()) {
      worker.schedule(this);
    }
    if (pressure.hasStalled() || pressure.isOverdrawn()) {
      dropBecause(output.unsent() + " bytes of replies are not moving");
    } else if (input.holdsUpOthers()) {
      dropBecause("its large request has stalled, and others wait for its room");
    }
    resumeIfAble();
  }

  private void resumeIfAble() {
    if (closed) {
      return;
    }
    pressure.update();
    if (pushes.size() > 0
        ? pressure.roomForMessages() > 0
        : paused && pressure.hasRoomForReplies()) {
      worker.schedule(this);
    }
  }

  private void closeOnceSent() {
    session.quitting = true;
    if (!output.isHolding()
        && !pushes.isInBatch()
        && !receipts.anyUnsettled()
        && (forwarded == null || forwarded.isIdle())) {
      writer.closeOnceSent();
    }
  }

  private void dropIfOverdrawn() {
    if (!closed && pressure.isOverdrawn()) {
      dropBecause("too many large replies are unread");
    }
  }

  private void dropBecause(String why) {
    LOG.warn("Dropping client {}: {}", ClientDescription.brief(session), why);
    drop();
  }

  @SuppressWarnings("FutureReturnValueIgnored") // handlerRemoved follows either way.
  void drop() {
    session.quitting = true;
    channel.close();
  }

  private void discardUnsent() {
    output.discardHeld();
    pushes.clear();
    if (forwarded != null) {
      forwarded.close();
    }
  }

  /** May be called more than once. */
  void dispose() {
    if (alarm != null) {
      alarm.cancel(false);
    }
    worker.engine().sessions().close(session);
    worker.forget(this);
    discardUnsent();
    input.close();
    pressure.close();
  }

  private void receiptsSettled() {
    if (!closed && (parked || session.quitting)) {
      worker.schedule(this);
    }
  }

  void schedule() {
    worker.schedule(this);
  }

  /** Closes the connection, after the replies already made. */
  void quit() {
    session.quitting = true;
    schedule();
  }

  long inputBytes() {
    return input.size();
  }

  long outputBytes() {
    return output.unsent() + pushes.size();
  }
}
