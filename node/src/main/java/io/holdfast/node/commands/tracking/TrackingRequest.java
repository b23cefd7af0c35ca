package io.holdfast.node.commands.tracking;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.session.Entrance;
import io.holdfast.node.session.Session;
import io.holdfast.node.session.Sessions;
import io.holdfast.node.tracking.ClientTracker;
import io.holdfast.node.tracking.ClientTracker.Mode;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableSet;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The options of one CLIENT TRACKING, and whether they agree with each other and with the past. */
final class TrackingRequest {
  private static final String DISABLE_FIRST =
      " before disabling tracking for this client, and then re-enabling it with a different mode.";

  private final List<String> prefixes = new ArrayList<>();
  private long prefixBytes;
  private long redirect;
  private boolean broadcast;
  private boolean optIn;
  private boolean optOut;
  private boolean noLoop;

  TrackingRequest(Args args, Sessions sessions) {
    for (int i = 3; i < args.count(); i++) {
      boolean hasValue = i + 1 < args.count();
      if (args.is(i, "redirect") && hasValue) {
        readRedirect(args, ++i, sessions);
      } else if (args.is(i, "prefix") && hasValue) {
        readPrefix(args, ++i);
      } else if (args.is(i, "bcast")) {
        broadcast = true;
      } else if (args.is(i, "optin")) {
        optIn = true;
      } else if (args.is(i, "optout")) {
        optOut = true;
      } else if (args.is(i, "noloop")) {
        noLoop = true;
      } else {
        throw CommandException.syntax();
      }
    }
  }

  static CommandException noRoom() {
    return new CommandException(
        "OOM tracking prefixes may take at most " + TrackingCommands.PREFIX_BUDGET + " bytes");
  }

  /** The options, if a client whose tracking is as given may change to them. */
  ClientTracker.Options optionsAfter(@Nullable ClientTracker tracker) {
    Mode before = tracker == null ? null : tracker.options().mode();
    if (!broadcast && !prefixes.isEmpty()) {
      throw CommandException.error("PREFIX option requires BCAST mode to be enabled");
    } else if (before != null && (before == Mode.BCAST) != broadcast) {
      throw CommandException.error("You can't switch BCAST mode on/off" + DISABLE_FIRST);
    } else if (broadcast && (optIn || optOut)) {
      throw CommandException.error("OPTIN and OPTOUT are not compatible with BCAST");
    } else if (optIn && optOut) {
      throw CommandException.error("You can't specify both OPTIN mode and OPTOUT mode");
    } else if ((optIn && before == Mode.OPTOUT) || (optOut && before == Mode.OPTIN)) {
      throw CommandException.error("You can't switch OPTIN/OPTOUT mode" + DISABLE_FIRST);
    }
    Mode mode = broadcast ? Mode.BCAST : optIn ? Mode.OPTIN : optOut ? Mode.OPTOUT : Mode.DEFAULT;
    return new ClientTracker.Options(mode, noLoop, redirect);
  }

  /** The prefixes to add, if none overlaps another. BCAST without any means the empty one. */
  List<String> prefixesBeside(@Nullable ClientTracker tracker) {
    NavigableSet<String> earlier = new TreeSet<>();
    for (String prefix : prefixes) {
      String existing = tracker == null ? null : overlap(prefix, tracker.prefixes());
      if (existing != null) {
        throw overlaps(prefix, "an existing", existing);
      }
      String provided = overlap(prefix, earlier);
      if (provided != null) {
        throw overlaps(provided, "another provided", prefix);
      }
      earlier.add(prefix);
    }
    return broadcast && prefixes.isEmpty() ? List.of("") : prefixes;
  }

  /** Among prefixes that do not overlap each other, only a neighbour can overlap a new one. */
  private static @Nullable String overlap(String prefix, NavigableSet<String> others) {
    String shorter = others.contains("") ? "" : others.floor(prefix);
    if (shorter != null && prefix.startsWith(shorter)) {
      return shorter;
    }
    String longer = others.ceiling(prefix);
    return longer != null && longer.startsWith(prefix) ? longer : null;
  }

  private static CommandException overlaps(String prefix, String which, String other) {
    return CommandException.error(
        "Prefix '%.128s' overlaps with %s prefix '%.128s'.".formatted(prefix, which, other)
            + " Prefixes for a single client must not overlap.");
  }

  private void readRedirect(Args args, int i, Sessions sessions) {
    if (redirect != 0) {
      throw CommandException.error("A client can only redirect to a single other client");
    }
    redirect = args.integer(i);
    Session target = sessions.find(redirect);
    if (target == null || target.entrance == Entrance.LINK) {
      throw CommandException.error("The client ID you want redirect to does not exist");
    }
  }

  private void readPrefix(Args args, int i) {
    prefixBytes += TrackingCommands.PREFIX_OVERHEAD + args.length(i);
    if (prefixBytes > TrackingCommands.PREFIX_BUDGET) {
      throw noRoom();
    }
    prefixes.add(args.text(i));
  }
}
