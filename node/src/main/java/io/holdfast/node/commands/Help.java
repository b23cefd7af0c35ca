package io.holdfast.node.commands;

import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Row;
import java.util.Arrays;
import java.util.Locale;

/** The HELP subcommand of a command that has subcommands. */
public final class Help {
  private Help() {}

  /** Each topic is one line, such as {@code "ID -- Return this connection's id."}. */
  public static Row command(String container, String... topics) {
    return new Row(
        container + "|help",
        2,
        Keys.NONE,
        call -> {
          Reply reply = call.reply();
          reply.array(topics.length + 2L);
          reply.simple(
              container.toUpperCase(Locale.ROOT)
                  + " <subcommand> [<arg> [value] [opt] ...]. Subcommands are:");
          Arrays.stream(topics).forEach(reply::simple);
          reply.simple("HELP -- Print this help.");
        });
  }
}
