package io.holdfast.sentinel.server;

import static java.util.concurrent.TimeUnit.SECONDS;

import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.resp.RespDecoder;
import io.holdfast.protocol.resp.RespEncoder;
import io.holdfast.protocol.resp.RespParser;
import io.holdfast.sentinel.server.Command.Access;
import io.netty.channel.Channel;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The connected clients. Use it on their one event loop. */
public final class Clients {
  public static final int MAX_CLIENTS = 10_000;
  private static final int MAX_REQUEST_BYTES = 16 * 1024;
  private static final int SECONDS_TO_LOG_IN = 10;

  private final Credentials credentials;
  private final Map<Long, Session> sessions = new LinkedHashMap<>();
  private final MemoryBudget budget = new MemoryBudget();
  private long lastId;

  public Clients(Credentials credentials) {
    this.credentials = credentials;
  }

  /**
   * Adds a client's handlers to a new connection. One too many is given a second to show that it is
   * a link, so that a storm of clients cannot keep the cluster's own processes out.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // The time limit checks for itself if it applies.
  public void admit(Channel channel, CommandTable commands) {
    long id = ++lastId;
    RespEncoder encoder = new RespEncoder();
    Access access = credentials.hasPassword() ? Access.ANYONE : Access.PASSWORD;
    Session session =
        new Session(id, channel, encoder, commands, budget, access, () -> sessions.remove(id));
    boolean surplus = sessions.size() >= MAX_CLIENTS;
    if (surplus) {
      session.turnAway("ERR max number of clients reached");
    } else {
      sessions.put(id, session);
      credentials.secure(channel);
    }
    channel
        .pipeline()
        .addLast(new RespDecoder(RespParser.forRequests(MAX_REQUEST_BYTES)), encoder, session);
    Runnable expire =
        () -> {
          boolean stillClient = channel.pipeline().context(session) != null;
          if (stillClient && (surplus || !session.has(Access.USER))) {
            session.close();
          }
        };
    if (surplus || credentials.hasPassword()) {
      channel.eventLoop().schedule(expire, surplus ? 1 : SECONDS_TO_LOG_IN, SECONDS);
    }
  }

  public List<Session> all() {
    return List.copyOf(sessions.values());
  }

  /** See {@link Credentials#infoFields}. */
  public Map<String, String> credentialFields() {
    return credentials.infoFields();
  }

  public long everConnected() {
    return lastId;
  }

  void publish(String channel, byte[] message) {
    all().forEach(session -> session.subscriptions.deliver(session, channel, message));
  }

  /** Sends subscribers off to a sentinel that hears of changes. */
  public void disconnectSubscribers() {
    all().stream().filter(session -> session.subscriptions.count() > 0).forEach(Session::close);
  }
}
