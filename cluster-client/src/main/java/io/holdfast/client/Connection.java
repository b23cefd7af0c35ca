package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import io.holdfast.protocol.resp.RespException;
import io.holdfast.protocol.resp.RespParser;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelProgressiveFuture;
import io.netty.channel.ChannelProgressiveFutureListener;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.DecoderException;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A RESP3 connection and the calls that await its replies, oldest first. It lives on the I/O
 * thread.
 *
 * <p>A transaction's commands are sent only once its MULTI has been accepted, since after a refused
 * one each would run by itself. Nothing else is sent in between.
 *
 * <p>Silence is counted in ticks, not time, so a pause of our own is not taken for the server's.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A failed write or close ends in channelInactive.
final class Connection extends ByteToMessageDecoder {
  /** Unanswered ticks after which a connection is in doubt: 1 s, or 1.5 s with the heartbeat. */
  static final int SILENT_TICKS = 20;

  private static final int HEARTBEAT_TICKS = 10;

  /** After this many heartbeats with no call they are 5 s apart, so idle clients cost little. */
  private static final int BRISK_HEARTBEATS = 3;

  private static final int IDLE_HEARTBEAT_TICKS = 100;
  private static final int BATCH_BYTES = 16 * 1024;
  private static final int LARGE_BYTES = 64 * 1024;
  private static final long MAX_REPLY_BYTES = 1L << 31;

  /** Whoever a connection works for. */
  interface Owner {
    default void answered(Connection from, Call<?> call, Resp reply) {}

    default void pushed(List<Resp> push) {}

    /** More may be sent, or a batch of replies has been read. */
    default void progressed() {}

    default void lost(Connection connection, List<Call<?>> unanswered, Throwable cause) {}
  }

  private final Channel channel;
  private final RespParser parser = RespParser.forReplies(MAX_REPLY_BYTES);
  private final ArrayDeque<Call<?>> inFlight = new ArrayDeque<>();
  private Owner owner = new Owner() {};
  private Wire wire = new Wire(null);

  // Requests are written and replies parsed on the heap, and cross in one copy: each access to a
  // direct buffer is checked, which costs several times as much where Netty cannot use Unsafe.
  private ByteBuf batch = Unpooled.buffer();

  private @Nullable Call<?> awaitingMulti;
  private int quietTicks;
  private volatile int idleHeartbeats;
  private boolean listening;
  private boolean closed;

  Connection(Channel channel) {
    this.channel = channel;
  }

  void workFor(Owner owner) {
    this.owner = owner;
  }

  void speak(Wire wire) {
    this.wire = wire;
  }

  boolean deduplicates() {
    return wire.deduplicates();
  }

  boolean isOpen() {
    return !closed;
  }

  boolean isWritable() {
    return !closed && awaitingMulti == null && channel.isWritable();
  }

  Collection<Call<?>> inFlight() {
    return inFlight;
  }

  /** Adds a call to the batch that {@link #flush} sends. */
  void send(Call<?> call) {
    if (inFlight.isEmpty()) {
      quietTicks = 0;
    }
    if (!call.housekeeping) {
      noteUse();
    }
    if (call.command.body() != null) {
      awaitingMulti = call;
    }
    inFlight.add(call);
    wire.write(call, batch);
    if (batch.readableBytes() >= BATCH_BYTES) {
      flush();
    }
  }

  void flush() {
    int bytes = batch.readableBytes();
    if (bytes == 0) {
      return;
    }
    ByteBuf full = channel.alloc().ioBuffer(bytes).writeBytes(batch);
    batch = batch.capacity() > LARGE_BYTES ? Unpooled.buffer() : batch.clear();
    channel.writeAndFlush(
        full,
        bytes < LARGE_BYTES
            ? channel.voidPromise()
            : channel.newProgressivePromise().addListener(new UploadProgress()));
  }

  /** Runs a command for the client's own ends, from any thread. Errors come back as replies. */
  CompletableFuture<Resp> ask(Command command) {
    Call<Resp> call = new Call<>(command, reply -> reply, System.nanoTime(), 0);
    call.housekeeping = true;
    if (channel.eventLoop().inEventLoop()) {
      sendNow(call);
    } else {
      channel.eventLoop().execute(() -> sendNow(call));
    }
    return call;
  }

  private void sendNow(Call<?> call) {
    if (closed) {
      call.completeExceptionally(new IOException("the connection is closed"));
    } else {
      send(call);
      flush();
    }
  }

  /** Some caller relies on this node, so its silence must be noticed soon. For any thread. */
  void noteUse() {
    if (idleHeartbeats != 0) {
      idleHeartbeats = 0;
    }
  }

  /** Pings an idle connection now and then. */
  void tick() {
    int beats = idleHeartbeats;
    int interval = listening || beats < BRISK_HEARTBEATS ? HEARTBEAT_TICKS : IDLE_HEARTBEAT_TICKS;
    if (++quietTicks >= interval && inFlight.isEmpty()) {
      if (beats < BRISK_HEARTBEATS) {
        idleHeartbeats = beats + 1;
      }
      ask(Command.read("PING"));
    }
  }

  /** Returns for how many ticks a reply has been due. */
  int silentTicks() {
    return inFlight.isEmpty() ? 0 : quietTicks;
  }

  /** Puts the connection to work for a subscriber. It closes itself if it falls silent. */
  Connection listenFor(Owner subscriber) {
    workFor(subscriber);
    listening = true;
    Runnable check =
        () -> {
          tick();
          if (silentTicks() > SILENT_TICKS) {
            close("the server is silent");
          }
        };
    long period = Router.TICK_NANOS;
    Future<?> ticks =
        channel.eventLoop().scheduleWithFixedDelay(check, period, period, TimeUnit.NANOSECONDS);
    channel.closeFuture().addListener(done -> ticks.cancel(false));
    return this;
  }

  void close(String reason) {
    close(new IOException(reason));
  }

  /** Closes the connection and, at once, tells the owner which calls are left unanswered. */
  void close(Throwable cause) {
    if (closed) {
      return;
    }
    closed = true;
    batch.clear();
    List<Call<?>> all = new ArrayList<>(inFlight);
    inFlight.clear();
    channel.close();
    owner.lost(this, all.stream().filter(call -> !call.housekeeping).toList(), cause);
    all.stream().filter(call -> call.housekeeping).forEach(c -> c.completeExceptionally(cause));
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> unused) {
    quietTicks = 0;
    ByteBuf copy = Unpooled.wrappedBuffer(ByteBufUtil.getBytes(in));
    Resp value;
    while (!closed && (value = parser.parse(copy)) != null) {
      if (value instanceof Resp.Push push && !confirmsSubscription(push)) {
        owner.pushed(push.items());
      } else {
        receive(value);
      }
    }
    in.skipBytes(closed ? in.readableBytes() : copy.readerIndex());
  }

  /** The reply to a subscription command is a push. We name one topic a command, so it is one. */
  private boolean confirmsSubscription(Resp.Push push) {
    Call<?> oldest = inFlight.peek();
    return oldest != null && oldest.command.name().equalsIgnoreCase(push.items().get(0).asText());
  }

  @SuppressWarnings("unchecked") // Only ask() makes housekeeping calls.
  private void receive(Resp value) {
    Call<?> call = inFlight.peek();
    if (call == null) {
      throw new RespException(
          value instanceof Resp.Err error ? error.message() : "a reply to no request");
    }
    Resp reply = wire.read(call, value);
    if (reply == null) {
      return;
    }
    if (call.equals(awaitingMulti)) {
      awaitingMulti = null;
      if (!(reply instanceof Resp.Err error)) {
        wire.writeBody(call, batch);
        flush();
        return;
      }
      reply = Wire.unbegun(call, error);
    }
    inFlight.remove();
    if (call.housekeeping) {
      ((Call<Resp>) call).complete(reply);
    } else {
      owner.answered(this, call, reply);
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) throws Exception {
    super.channelReadComplete(context);
    owner.progressed();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (isWritable()) {
      // Later, since this may be called from inside a flush.
      channel.eventLoop().execute(owner::progressed);
    }
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) throws Exception {
    super.channelInactive(context);
    close("the server closed the connection");
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    close(cause instanceof DecoderException && cause.getCause() != null ? cause.getCause() : cause);
  }

  /** A server that is taking in a large value is not silent. */
  private final class UploadProgress implements ChannelProgressiveFutureListener {
    @Override
    public void operationProgressed(ChannelProgressiveFuture write, long done, long total) {
      quietTicks = 0;
    }

    @Override
    public void operationComplete(ChannelProgressiveFuture write) {
      if (!write.isSuccess()) {
        channel.close();
      }
    }
  }
}
