package io.holdfast.ops.admin;

import io.holdfast.ops.terminal.Terminal;
import io.holdfast.ops.terminal.Terminal.Style;
import io.holdfast.ops.terminal.Text;
import io.holdfast.protocol.cluster.ClusterEvent;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;

/** An event as a person reads it: Redis Sentinel's name for it, then plain words. */
public final class EventLine {
  private static final DateTimeFormatter TIME =
      DateTimeFormatter.ofPattern("MM-dd HH:mm:ss.SSS").withZone(ZoneId.systemDefault());

  private EventLine() {}

  /** With its time and number. */
  public static String dated(ClusterEvent event, Terminal terminal) {
    String number = "#" + event.number();
    String when = "%s %5s".formatted(time(Instant.ofEpochMilli(event.timeMillis())), number);
    return terminal.paint(Style.DIM, when) + "  " + bare(event, terminal);
  }

  public static String time(Instant instant) {
    return TIME.format(instant);
  }

  static String bare(ClusterEvent event, Terminal terminal) {
    String name = "%-16s".formatted(Text.printable(event.name()));
    return terminal.paint(style(event.name()), name) + " " + Text.printable(sentence(event));
  }

  /** The plain words alone. */
  public static String sentence(ClusterEvent event) {
    String shard = event.fields().get("shard");
    String reason = event.fields().get("reason");
    return (shard == null ? "" : shard + ": ")
        + story(event)
        + (reason == null ? "" : " (" + reason + ")");
  }

  private static String story(ClusterEvent event) {
    String node = event.fields().get("address");
    if (node == null) {
      String slots = event.fields().get("slots") + " slots to " + event.fields().get("target");
      return switch (event.name()) {
        case "+new-epoch" -> "epoch " + event.payload();
        case "+move" -> "moving " + slots;
        case "+moved" -> "moved " + slots;
        case "-move" -> "the move of " + slots + " is off";
        default -> event.payload();
      };
    }
    return switch (event.name()) {
      case "+monitor" -> node + " is the first master";
      case "-monitor" -> "the shard is forgotten";
      case "+slave" -> node + " is a replica";
      case "+reboot" -> node + " has restarted";
      case "+sdown" -> node + " is down";
      case "+odown" -> "a majority agrees that master " + node + " is down";
      case "-sdown", "-odown" -> node + " is back";
      case "+in-sync" -> node + " holds every acknowledged write";
      case "-in-sync" -> node + " is no longer in sync";
      case "+try-failover" -> "replacing master " + node;
      case "+selected-slave" -> node + " is chosen";
      case "+promoted-slave" -> node + " is promoted";
      case "+failover-end" -> node + " is master no more";
      case "+switch-master" -> "the master is now " + node + ", was " + event.fields().get("from");
      case "+handover" -> "handing over to " + node;
      case "-handover" -> "the handover from " + node + " is off";
      case "+forget" -> node + " is forgotten";
      default -> node;
    };
  }

  public static Style style(String name) {
    return switch (name) {
      case "+sdown", "+odown", "+possible-loss", "+lossy-failover", "+empty-start" -> Style.RED;
      case "-in-sync", "+try-failover", "-handover", "-move", "+from-snapshot" -> Style.YELLOW;
      case "+switch-master", "+moved", "+in-sync", "-sdown", "-odown" -> Style.GREEN;
      default -> Style.CYAN;
    };
  }
}
