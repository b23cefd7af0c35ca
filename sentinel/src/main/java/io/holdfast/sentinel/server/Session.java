package io.holdfast.sentinel.server;

import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Sightings;
import io.holdfast.protocol.link.Channels;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.protocol.resp.RespEncoder;
import io.holdfast.protocol.resp.RespException;
import io.holdfast.sentinel.group.Outcome;
import io.holdfast.sentinel.server.Command.Access;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFutureListener;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import java.net.InetSocketAddress;
import java.util.ArrayDeque;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One client's connection. Its requests run in order. While one is waiting for its outcome, or the
 * client is not taking its replies, nothing more is read from it; so the backlog is one read's
 * worth. A subscriber that falls 8 MiB behind is dropped.
 */
public final class Session extends SimpleChannelInboundHandler<Resp> {
  private static final Logger LOG = LoggerFactory.getLogger(Session.class);
  private static final int MAX_UNSENT_BYTES = 8 << 20;

  /** About what the objects around one word or name take. */
  static final int WORD_OVERHEAD = 96;

  public final long id;
  public final Subscriptions subscriptions = new Subscriptions();

  /** What the client has said of itself: name, lib-name and lib-ver. */
  public final Map<String, String> labels = new LinkedHashMap<>();

  public String user = "default";

  /** The challenge that it has yet to answer. */
  public @Nullable String challenge;

  private final Channel channel;
  private Sightings.Visit visit = Sightings.Visit.NONE;
  private final RespEncoder encoder;
  private final CommandTable commands;
  private final MemoryBudget budget;
  private final Runnable ended;

  /** Requests, and at the end perhaps the error that the connection closes with. */
  private final Queue<Resp> backlog = new ArrayDeque<>();

  private long backlogBytes;
  private Access access;
  private boolean busy;

  Session(
      long id,
      Channel channel,
      RespEncoder encoder,
      CommandTable commands,
      MemoryBudget budget,
      Access access,
      Runnable ended) {
    this.id = id;
    this.channel = channel;
    this.encoder = encoder;
    this.commands = commands;
    this.budget = budget;
    this.access = access;
    this.ended = ended;
  }

  boolean has(Access wanted) {
    return access.compareTo(wanted) >= 0;
  }

  public void require(Access wanted) {
    if (!has(wanted)) {
      throw new CommandException(
          switch (wanted) {
            case ANYONE, USER -> "NOAUTH Authentication required.";
            case PASSWORD -> "NOPERM only the default user may do this";
            case SECRET ->
                "NOPERM this needs the cluster secret: use the holdfast command, with"
                    + " HOLDFAST_CLUSTER_SECRET set";
          });
    }
  }

  public void logIn(Access level) {
    access = level;
  }

  public void grant(Access more) {
    access = has(more) ? access : more;
  }

  public int protocol() {
    return encoder.version();
  }

  public void protocol(int version) {
    encoder.version(version);
  }

  /** Under RESP2 a subscriber could not tell replies from messages, so few commands are allowed. */
  public boolean onlyListens() {
    return protocol() == 2 && subscriptions.count() > 0;
  }

  /** Notes a login among the sightings, until the next one or the end of the connection. */
  public void noteLogin(Credentials credentials, boolean defaultUser, byte[] password) {
    visit.end();
    visit = credentials.noteLogin(Sightings.hostOf(channel), defaultUser, password);
  }

  public String address() {
    return channel.remoteAddress() instanceof InetSocketAddress remote
        ? remote.getHostString() + ":" + remote.getPort()
        : "";
  }

  /** Sends anything that {@link Resp#of} takes. */
  public void reply(Object value) {
    channel.write(Resp.of(value)).addListener(ChannelFutureListener.CLOSE_ON_FAILURE);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are replied.
  public void replyWhenDone(CompletableFuture<Outcome> job) {
    busy = true;
    job.exceptionally(failure -> Outcome.failed(String.valueOf(failure.getMessage())))
        .thenAcceptAsync(
            outcome -> {
              reply(outcome.error() == null ? Resp.Simple.OK : new Resp.Err(outcome.error()));
              busy = false;
              drain();
            },
            channel.eventLoop());
  }

  public void replyAndClose(Resp last) {
    busy = true;
    channel.writeAndFlush(last).addListener(ChannelFutureListener.CLOSE);
  }

  /** Closes the connection with this error, once the requests before it have been answered. */
  void turnAway(String error) {
    backlog.add(new Resp.Err(error));
  }

  void push(Resp.Push message) {
    if (channel.bytesBeforeWritable() > MAX_UNSENT_BYTES) {
      close();
    } else {
      Channels.send(channel, message);
      charge();
    }
  }

  void close() {
    Channels.close(channel);
  }

  private void drain() {
    while (!busy && channel.isWritable() && !backlog.isEmpty()) {
      backlogBytes -= weigh(backlog.element());
      run(backlog.remove());
    }
    channel.config().setAutoRead(!busy && backlog.isEmpty());
    channel.flush();
    charge();
  }

  private void charge() {
    if (channel.isActive() && channel.pipeline().context(this) != null) {
      long names = labels.values().stream().mapToLong(String::length).sum();
      budget.charge(
          this, backlogBytes + channel.bytesBeforeWritable() + subscriptions.bytes() + names);
    }
  }

  private static long weigh(Resp request) {
    return request instanceof Resp.Array words
        ? words.items().stream().mapToLong(word -> WORD_OVERHEAD + word.asBytes().length).sum()
        : 0;
  }

  private void run(Resp request) {
    if (request instanceof Resp.Err error) {
      replyAndClose(error);
      return;
    }
    try {
      commands.run(this, request.asList().stream().map(Resp::asText).toList());
    } catch (CommandException refusal) {
      reply(new Resp.Err(String.valueOf(refusal.getMessage())));
    }
  }

  @Override
  protected void channelRead0(ChannelHandlerContext context, Resp request) {
    backlog.add(request);
    backlogBytes += weigh(request);
    drain();
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    if (channel.isWritable()) {
      context.executor().execute(this::drain);
    }
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (cause.getCause() instanceof RespException bad) {
      turnAway("ERR Protocol error: " + bad.getMessage());
      drain();
      return;
    }
    if (!Channels.isPeersDoing(cause)) {
      LOG.warn("Closing the connection from {}", address(), cause);
    }
    close();
  }

  /** Also when the connection turns out to be a link. */
  @Override
  public void handlerRemoved(ChannelHandlerContext context) {
    visit.end();
    visit = Sightings.Visit.NONE;
    budget.release(this);
    ended.run();
  }
}
