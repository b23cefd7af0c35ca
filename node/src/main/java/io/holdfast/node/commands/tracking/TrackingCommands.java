package io.holdfast.node.commands.tracking;

import static io.holdfast.node.command.Flag.ALLOW_BUSY;
import static io.holdfast.node.command.Flag.CHANGES_CONNECTION;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.config.Parameter;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Row;
import io.holdfast.node.session.Quota;
import io.holdfast.node.session.Session;
import io.holdfast.node.tracking.ClientTracker;
import io.holdfast.node.tracking.ClientTracker.Mode;
import io.holdfast.node.tracking.Tracking;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** CLIENT TRACKING, and the subcommands that go with it. */
public final class TrackingCommands {
  /** The Java heap that all clients' prefixes may take, and what each costs besides its bytes. */
  static final long PREFIX_BUDGET = Runtime.getRuntime().maxMemory() / 16;

  static final int PREFIX_OVERHEAD = 384;

  private final Quota prefixQuota = new Quota();

  /** Ends the tracking with the connection, or at RESET. */
  private final class Tracked implements Session.State {
    final Session session;
    final Quota.Share share = prefixQuota.new Share();

    Tracked(Session session) {
      this.session = session;
    }

    @Override
    public void discard() {
      share.release();
      if (session.tracker instanceof ClientTracker tracker) {
        tracker.turnOff();
      }
    }
  }

  private TrackingCommands() {}

  public static void install(Engine engine) {
    Tracking tracking = engine.tracking();
    engine.table().add(new TrackingCommands().family());
    engine.table().add(NearCacheCommands.FAMILY);
    engine
        .parameters()
        .add(
            Parameter.integer(
                "tracking-table-max-keys",
                0,
                Long.MAX_VALUE,
                tracking::mostKeys,
                tracking::setMostKeys));
    engine.info().add("Clients", out -> out.put("tracking_clients", tracking.clients()));
    engine.info().add("Clients", out -> out.put("near_caches", tracking.nearCaches().size()));
    engine
        .info()
        .add(
            "Stats",
            out -> {
              out.put("tracking_total_keys", tracking.keys());
              out.put("tracking_total_items", tracking.items());
              out.put("tracking_total_prefixes", tracking.prefixes().size());
            });
  }

  private Family family() {
    return new Family(
        "connection",
        new Row("client|tracking", -3, Keys.NONE, this::tracking, NOSCRIPT, CHANGES_CONNECTION)
            .since(2),
        new Row(
            "client|caching",
            3,
            Keys.NONE,
            TrackingCommands::caching,
            NOSCRIPT,
            ALLOW_BUSY,
            CHANGES_CONNECTION),
        new Row("client|getredir", 2, Keys.NONE, TrackingCommands::redirect, NOSCRIPT, ALLOW_BUSY),
        new Row("client|trackinginfo", 2, Keys.NONE, TrackingCommands::describe, NOSCRIPT));
  }

  private void tracking(Call call) {
    Session session = call.session();
    TrackingRequest request = new TrackingRequest(call.args(), call.engine().sessions());
    Tracked state = session.state(Tracked.class, () -> new Tracked(session));
    if (call.args().is(2, "on")) {
      turnOn(call, request, state.share);
    } else if (call.args().is(2, "off")) {
      state.discard();
    } else {
      throw CommandException.syntax();
    }
    call.reply().ok();
  }

  private static void turnOn(Call call, TrackingRequest request, Quota.Share share) {
    ClientTracker tracker = trackerOf(call);
    ClientTracker.Options options = request.optionsAfter(tracker);
    List<String> prefixes = request.prefixesBeside(tracker);
    long bytes = cost(prefixes) + (tracker == null ? 0 : cost(tracker.prefixes()));
    if (!share.growTo(bytes, PREFIX_BUDGET)) {
      throw TrackingRequest.noRoom();
    }
    if (tracker == null) {
      Engine engine = call.engine();
      tracker = new ClientTracker(engine.tracking(), engine.sessions(), call.session(), options);
    }
    tracker.change(options, prefixes);
    if (!prefixes.isEmpty()) {
      call.broadcastFromOtherShards(tracker);
    }
  }

  private static long cost(Collection<String> prefixes) {
    return prefixes.stream().mapToLong(prefix -> PREFIX_OVERHEAD + prefix.length()).sum();
  }

  private static void caching(Call call) {
    ClientTracker tracker = trackerOf(call);
    if (tracker == null) {
      throw CommandException.error(
          "CLIENT CACHING can be called only when the client is in tracking mode with OPTIN or"
              + " OPTOUT mode enabled");
    }
    boolean yes = call.args().is(2, "yes");
    if (!yes && !call.args().is(2, "no")) {
      throw CommandException.syntax();
    }
    Mode needed = yes ? Mode.OPTIN : Mode.OPTOUT;
    if (tracker.options().mode() != needed) {
      throw CommandException.error(
          "CLIENT CACHING %s is only valid when tracking is enabled in %s mode."
              .formatted(yes ? "YES" : "NO", needed));
    }
    tracker.makeException();
    call.reply().ok();
  }

  private static void redirect(Call call) {
    ClientTracker tracker = trackerOf(call);
    call.reply().integer(tracker == null ? -1 : tracker.options().redirect());
    if (tracker != null && tracker.makesException()) {
      tracker.makeException(); // To ask about it is not the command that it was made for.
    }
  }

  private static void describe(Call call) {
    ClientTracker tracker = trackerOf(call);
    List<String> flags = tracker == null ? List.of("off") : flags(tracker);
    Collection<String> prefixes = tracker == null ? List.of() : tracker.prefixes();
    Reply reply = call.reply();
    reply.map(3);
    reply.bulk("flags");
    reply.set(flags.size());
    flags.forEach(reply::bulk);
    reply.bulk("redirect");
    redirect(call);
    reply.bulk("prefixes");
    reply.array(prefixes.size());
    prefixes.forEach(prefix -> reply.bulk(prefix.getBytes(ISO_8859_1)));
  }

  private static List<String> flags(ClientTracker tracker) {
    Mode mode = tracker.options().mode();
    List<String> flags = new ArrayList<>(List.of("on"));
    if (mode != Mode.DEFAULT) {
      flags.add(mode.name().toLowerCase(Locale.ROOT));
    }
    if (tracker.makesException() && mode != Mode.DEFAULT) {
      flags.add(mode == Mode.OPTIN ? "caching-yes" : "caching-no");
    }
    if (tracker.options().noLoop()) {
      flags.add("noloop");
    }
    if (tracker.isRedirectBroken()) {
      flags.add("broken_redirect");
    }
    return flags;
  }

  private static @Nullable ClientTracker trackerOf(Call call) {
    return call.session().tracker instanceof ClientTracker tracker ? tracker : null;
  }
}
