package io.holdfast.sentinel.commands;

import static io.holdfast.sentinel.server.Command.Access.PASSWORD;
import static io.holdfast.sentinel.server.Command.Access.SECRET;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Json;
import io.holdfast.protocol.cluster.SlotRange;
import io.holdfast.protocol.link.ClusterSecret;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.sentinel.control.ControlLoop;
import io.holdfast.sentinel.control.Recovery;
import io.holdfast.sentinel.core.Request;
import io.holdfast.sentinel.group.Contact;
import io.holdfast.sentinel.group.Membership;
import io.holdfast.sentinel.server.Command;
import io.holdfast.sentinel.server.CommandException;
import io.holdfast.sentinel.server.Session;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;

/** The commands of Holdfast's own tools and client. */
public final class HoldfastCommands {
  private final ControlLoop control;
  private final Membership membership;
  private final Recovery recovery;
  private final ClusterSecret secret;

  public HoldfastCommands(
      ControlLoop control, Membership membership, Recovery recovery, ClusterSecret secret) {
    this.control = control;
    this.membership = membership;
    this.recovery = recovery;
    this.secret = secret;
  }

  public List<Command> all() {
    return List.of(
        new Command(
                "holdfast|map",
                2,
                (s, _) -> s.reply(Json.bytes(control.view().state().map().withoutUsers())))
            .needingCurrentMap(),
        new Command("holdfast|status", 2, (s, _) -> s.reply(Json.bytes(control.view().status()))),
        new Command("holdfast|events", 3, this::events),
        new Command("holdfast|failover", -3, PASSWORD, this::failover),
        new Command("holdfast|backed-up", 3, PASSWORD, this::recordBackup),
        new Command("holdfast|challenge", 2, PASSWORD, HoldfastCommands::challenge),
        new Command("holdfast|prove", 3, PASSWORD, this::prove),
        new Command("holdfast|set", 4, SECRET, this::set),
        new Command("holdfast|move", -6, SECRET, this::move),
        new Command("holdfast|forget", 3, SECRET, this::forget),
        new Command("holdfast|dismiss", 3, SECRET, this::dismiss),
        new Command("holdfast|recover", -2, SECRET, this::recover));
  }

  private void events(Session session, List<String> args) {
    long since = number(args.getFirst());
    session.reply(control.view().state().eventsAfter(since).stream().map(Json::bytes).toList());
  }

  /** A time in the future would silence the alert, and keep true ones from being recorded. */
  private void recordBackup(Session session, List<String> args) {
    long takenAt = Math.min(number(args.getFirst()), System.currentTimeMillis());
    session.replyWhenDone(control.request(new Request.RecordBackup(takenAt)));
  }

  private static long number(String word) {
    if (!word.matches("\\d{1,18}")) {
      throw new CommandException("ERR value is not an integer or out of range");
    }
    return Long.parseLong(word);
  }

  private void failover(Session session, List<String> args) {
    boolean targeted = args.size() > 2 && args.get(1).equalsIgnoreCase("to");
    List<String> rest = args.subList(targeted ? 3 : 1, args.size());
    boolean force = rest.size() == 1 && rest.getFirst().equalsIgnoreCase("force");
    if (force) {
      session.require(SECRET);
    } else if (!rest.isEmpty()) {
      throw CommandException.syntax();
    }
    session.replyWhenDone(
        control.request(
            new Request.Failover(args.getFirst(), targeted ? args.get(2) : null, force)));
  }

  private static void challenge(Session session, List<String> args) {
    String challenge = HexFormat.of().formatHex(ClusterSecret.nonce());
    session.challenge = challenge;
    session.reply(challenge);
  }

  /** A challenge is good for one attempt. */
  private void prove(Session session, List<String> args) {
    String challenge = session.challenge;
    session.challenge = null;
    if (challenge == null
        || !args.getFirst().matches("\\p{XDigit}{64}")
        || !secret.verifies(
            OperatorProof.LABEL,
            challenge.getBytes(UTF_8),
            HexFormat.of().parseHex(args.getFirst()))) {
      throw new CommandException(
          "NOPERM this needs the cluster's secret in HOLDFAST_CLUSTER_SECRET");
    }
    session.grant(SECRET);
    session.reply(Resp.Simple.OK);
  }

  private void set(Session session, List<String> args) {
    session.replyWhenDone(control.request(new Request.Configure(args.getFirst(), args.getLast())));
  }

  /** {@code HOLDFAST MOVE source target first last [first last ...]} */
  private void move(Session session, List<String> args) {
    if (args.size() % 2 != 0) {
      throw CommandException.syntax();
    }
    List<SlotRange> ranges = new ArrayList<>();
    try {
      for (int i = 2; i < args.size(); i += 2) {
        ranges.add(new SlotRange(Integer.parseInt(args.get(i)), Integer.parseInt(args.get(i + 1))));
      }
    } catch (IllegalArgumentException e) {
      throw new CommandException("ERR a range is two slots from 0 to 16383, the lower first");
    }
    List<SlotRange> slots = SlotRange.of(SlotRange.toBits(ranges));
    session.replyWhenDone(control.request(new Request.MoveSlots(args.get(0), args.get(1), slots)));
  }

  private void forget(Session session, List<String> args) {
    String name = args.getFirst();
    List<Contact> sentinels =
        membership.roster().voters().stream()
            .filter(c -> c.id().equals(name) || c.address().toString().equalsIgnoreCase(name))
            .toList();
    if (sentinels.size() > 1) {
      throw new CommandException("ERR several sentinels have that address; give the id");
    }
    session.replyWhenDone(
        sentinels.isEmpty()
            ? control.request(new Request.Forget(name))
            : membership.forget(sentinels.getFirst()));
  }

  private void dismiss(Session session, List<String> args) {
    session.replyWhenDone(control.request(new Request.DismissLosses(args.getFirst())));
  }

  private void recover(Session session, List<String> args) {
    boolean force = !args.isEmpty() && args.getFirst().equalsIgnoreCase("force");
    List<Address> nodes;
    try {
      nodes = args.stream().skip(force ? 1 : 0).map(Address::parse).toList();
    } catch (IllegalArgumentException e) {
      throw new CommandException("ERR " + e.getMessage());
    }
    session.replyWhenDone(recovery.start(nodes, force));
  }
}
