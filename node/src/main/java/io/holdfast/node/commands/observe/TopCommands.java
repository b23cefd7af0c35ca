package io.holdfast.node.commands.observe;

import static io.holdfast.node.command.Flag.ADMIN;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.NO_MULTI;
import static io.holdfast.node.command.Flag.WHOLE_STORE;

import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Row;
import io.holdfast.node.session.Session;
import io.holdfast.node.stats.HotKeys;
import io.holdfast.node.stats.KeyName;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/**
 * What {@code holdfast top} asks a node: {@code HF.TRAFFIC}, and {@link KeySurvey}'s command.
 *
 * <p>Each {@code HF.TRAFFIC} ends one window of time, and starts the next. If the open window is
 * too short to say much it is left open, and the last one is repeated. So any number of people can
 * watch at once.
 *
 * <pre>
 * HF.TRAFFIC  →  milliseconds, or 0 if this call has only started the sampling
 *                [[db, key, key's length, requests] ...]
 *                [[db, key, key's length, bytes] ...]
 *                [[address, name, user, requests, bytes in, bytes out] ...]
 * </pre>
 */
public final class TopCommands {
  private static final long SHORTEST_WINDOW = TimeUnit.MILLISECONDS.toNanos(400);
  private static final int LISTED_CLIENTS = 100;
  private static final int LONGEST_NAME = 256;

  private record Totals(long requests, long bytesIn, long bytesOut) {
    static final Totals NONE = new Totals(0, 0, 0);

    Totals since(Totals old) {
      return new Totals(requests - old.requests, bytesIn - old.bytesIn, bytesOut - old.bytesOut);
    }
  }

  private record Client(String address, String name, String user, Totals used) {}

  private record Traffic(long millis, HotKeys.Window keys, List<Client> clients) {
    static final Traffic NONE = new Traffic(0, new HotKeys.Window(List.of(), List.of()), List.of());
  }

  private final Engine engine;
  private final HotKeys hotKeys;
  private long openedAt;
  private Map<Long, Totals> totalsAtOpening = Map.of();
  private Traffic latest = Traffic.NONE;

  private TopCommands(Engine engine) {
    this.engine = engine;
    this.hotKeys = engine.statistics().hotKeys();
  }

  public static void install(Engine engine) {
    TopCommands top = new TopCommands(engine);
    engine
        .table()
        .add(
            new Family(
                "server",
                new Row("hf.traffic", 1, Keys.NONE, top::traffic, ADMIN, NOSCRIPT, NO_MULTI),
                new Row(
                    "hf.survey",
                    4,
                    Keys.NONE,
                    KeySurvey::step,
                    WHOLE_STORE,
                    ADMIN,
                    NOSCRIPT,
                    NO_MULTI)));
    engine.info().add("Stats", out -> out.put("top_sampling", top.hotKeys.isWatched() ? 1 : 0));
  }

  private void traffic(Call call) {
    Traffic traffic = turnWindow(call.session());
    Reply reply = call.reply();
    reply.array(4);
    reply.integer(traffic.millis());
    write(traffic.keys().byRequests(), reply);
    write(traffic.keys().byBytes(), reply);
    reply.array(traffic.clients().size());
    for (Client client : traffic.clients()) {
      reply.array(6);
      reply.bulk(client.address());
      reply.bulk(client.name());
      reply.bulk(client.user());
      reply.integer(client.used().requests());
      reply.integer(client.used().bytesIn());
      reply.integer(client.used().bytesOut());
    }
  }

  private synchronized Traffic turnWindow(Session asker) {
    long now = System.nanoTime();
    boolean wasWatched = hotKeys.isWatched();
    hotKeys.watch(now);
    if (!wasWatched || now - openedAt >= SHORTEST_WINDOW) {
      long millis = TimeUnit.NANOSECONDS.toMillis(now - openedAt);
      Traffic ended = new Traffic(millis, hotKeys.takeWindow(), takeBusiestClients(asker));
      latest = wasWatched ? ended : Traffic.NONE;
      openedAt = now;
    }
    return latest;
  }

  private List<Client> takeBusiestClients(Session asker) {
    record Busy(Session session, Totals used) {}
    Map<Long, Totals> totals = new HashMap<>();
    List<Busy> busy = new ArrayList<>();
    for (Session session : engine.sessions().all()) {
      var now =
          new Totals(session.info.commands(), session.info.bytesIn(), session.info.bytesOut());
      totals.put(session.id, now);
      Totals used = now.since(totalsAtOpening.getOrDefault(session.id, Totals.NONE));
      if (used.requests() > 0 && session.id != asker.id) {
        busy.add(new Busy(session, used));
      }
    }
    totalsAtOpening = totals;
    return busy.stream()
        .sorted(Comparator.comparingLong(client -> -client.used().requests()))
        .limit(LISTED_CLIENTS)
        .map(client -> describe(client.session(), client.used()))
        .toList();
  }

  private static Client describe(Session session, Totals used) {
    String name = session.info.name;
    return new Client(
        session.link.remoteAddress(),
        name.substring(0, Math.min(LONGEST_NAME, name.length())),
        session.login.userName(),
        used);
  }

  private static void write(List<HotKeys.Use> uses, Reply reply) {
    reply.array(uses.size());
    for (HotKeys.Use use : uses) {
      reply.array(4);
      write(use.key(), reply);
      reply.integer(use.amount());
    }
  }

  /** Three elements of a row. */
  static void write(KeyName key, Reply reply) {
    reply.integer(key.db());
    reply.bulk(key.start());
    reply.integer(key.length());
  }
}
