package io.holdfast.node.session;

import io.holdfast.node.command.Command;
import java.util.StringJoiner;

/** A client's line in CLIENT LIST. */
public final class ClientDescription {
  private ClientDescription() {}

  /** With no line end. */
  public static String of(Session session, long now) {
    Command last = session.info.lastCommand();
    Session.Transaction transaction = session.transaction;
    Tracker tracker = session.tracker;
    int patterns = session.listening.patterns();
    int shards = session.listening.shardChannels();
    long input = session.link.inputBytes();
    long output = session.link.outputBytes();
    return new StringJoiner(" ")
        .add("id=" + session.id)
        .add("addr=" + session.link.remoteAddress())
        .add("laddr=" + session.link.localAddress())
        .add("fd=-1")
        .add("name=" + session.info.name)
        .add("age=" + Math.max(0, now - session.info.createdAt) / 1000)
        .add("idle=" + Math.max(0, now - session.info.lastActiveAt()) / 1000)
        .add("flags=" + flags(session))
        .add("capa=" + capabilities(session))
        .add("db=" + session.db)
        .add("sub=" + (session.listening.subscriptions() - patterns - shards))
        .add("psub=" + patterns)
        .add("ssub=" + shards)
        .add("multi=" + (transaction == null ? -1 : transaction.size()))
        .add("watch=" + session.info.watchedKeys)
        .add("qbuf=" + input)
        .add(
            "qbuf-free=0 argv-mem=0 obl=0 oll=0") // Clients index these. There are no such buffers.
        .add("omem=" + output)
        .add("tot-mem=" + (input + output))
        .add("cmd=" + (last == null ? "NULL" : last.name()))
        .add("user=" + session.login.userName())
        .add("redir=" + (tracker == null ? -1 : tracker.redirect()))
        .add("resp=" + session.protocol)
        .add("lib-name=" + session.info.libraryName)
        .add("lib-ver=" + session.info.libraryVersion)
        .add("tot-net-in=" + session.info.bytesIn())
        .add("tot-net-out=" + session.info.bytesOut())
        .add("tot-cmds=" + session.info.commands())
        .toString();
  }

  /** Who the client is, for the log. Neither a name nor a user can hold a blank or a line end. */
  public static String brief(Session session) {
    return "%s (id=%d name=%s user=%s)"
        .formatted(
            session.link.remoteAddress(), session.id, session.info.name, session.login.userName());
  }

  public static String flags(Session session) {
    Tracker tracker = session.tracker;
    String flags =
        (session.listening.isMonitoring() ? "O" : "")
            + (session.listening.subscriptions() > 0 ? "P" : "")
            + (session.transaction != null ? "x" : "")
            + (session.current.isSleeping() ? "b" : "")
            + (tracker == null ? "" : tracker.flags())
            + (session.link.localAddress().startsWith("/") ? "U" : "")
            + (session.options.readsFromReplica ? "r" : "")
            + (session.options.noEvict ? "e" : "")
            + (session.options.noTouch ? "T" : "");
    return flags.isEmpty() ? "N" : flags;
  }

  public static String capabilities(Session session) {
    return session.info.followsRedirects ? "r" : "";
  }
}
