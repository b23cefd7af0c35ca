package io.holdfast.node.commands.streams;

import static io.holdfast.node.command.Flag.DENYOOM;

import io.holdfast.node.command.Access;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Help;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Notice;
import io.holdfast.node.store.Entry;
import io.holdfast.node.value.stream.Groups;
import io.holdfast.node.value.stream.StreamId;

/** XGROUP: making and removing groups and consumers. */
final class GroupCommands {
  private static final Keys KEY = Keys.range(2, 2, 1).access(Access.WRITE);

  static final Family FAMILY =
      new Family(
          Streams.FAMILY,
          Streams.write("xgroup|create", -5, KEY, c -> position(c, true), DENYOOM),
          Streams.write("xgroup|setid", -5, KEY, c -> position(c, false)),
          Streams.write("xgroup|destroy", 4, KEY, GroupCommands::destroy),
          Streams.write("xgroup|createconsumer", 5, KEY, GroupCommands::addConsumer, DENYOOM),
          Streams.write("xgroup|delconsumer", 5, KEY, GroupCommands::removeConsumer),
          Help.command(
              "xgroup",
              "CREATE <key> <group> <id|$> [MKSTREAM] [ENTRIESREAD <n>] -- Add a group.",
              "SETID <key> <group> <id|$> [ENTRIESREAD <n>] -- Set a group's last delivered id.",
              "DESTROY <key> <group> -- Remove a group.",
              "CREATECONSUMER <key> <group> <consumer> -- Add a consumer.",
              "DELCONSUMER <key> <group> <consumer> -- Remove a consumer and its pending entries."));

  private GroupCommands() {}

  /** CREATE and SETID. */
  private static void position(Call call, boolean create) {
    Args args = call.args();
    Streams s = Streams.of(call);
    boolean makesStream = false;
    long read = Groups.UNKNOWN;
    for (int i = 5; i < args.count(); i++) {
      if (create && args.is(i, "mkstream")) {
        makesStream = true;
      } else if (i + 1 < args.count() && args.is(i, "entriesread")) {
        read = args.integer(++i);
        if (read < Groups.UNKNOWN) {
          throw CommandException.error("value for ENTRIESREAD must be positive or -1");
        }
      } else {
        throw CommandException.subcommandSyntax(args);
      }
    }
    Entry key = makesStream ? call.key(2) : requireStream(call, s);
    boolean exists = s.open(key);
    if (!create) {
      s.requireSubcommandGroup(args);
    }
    if (args.count() > 8) {
      throw CommandException.subcommandSyntax(args);
    }
    StreamId id = s.start.set(0, 0);
    if (!Ids.isSign(args, 4, '$')) {
      id = create ? Ids.exact(args, 4, id) : Ids.bound(args, 4, 0, id);
    } else if (exists) {
      id = s.stream.lastId();
    }
    if (!exists) {
      s.stream.create(key);
    }
    if (create && !s.groups.findOrAdd(args.address(3), args.length(3))) {
      throw new CommandException("BUSYGROUP Consumer Group name already exists");
    }
    s.groups.setPosition(id, read);
    key.modified();
    call.notify(Notice.STREAM, create ? "xgroup-create" : "xgroup-setid", key);
    call.reply().ok();
  }

  private static void destroy(Call call) {
    Streams s = Streams.of(call);
    Entry key = requireStream(call, s);
    boolean found = s.openGroup(key, call.args(), 3);
    if (found) {
      s.groups.remove();
      key.modified();
      call.notify(Notice.STREAM, "xgroup-destroy", key);
    }
    call.reply().integer(found);
  }

  private static void addConsumer(Call call) {
    Streams s = Streams.of(call);
    Entry key = requireStream(call, s);
    s.requireSubcommandGroup(call.args());
    call.reply().integer(s.addConsumer(call, key, 4));
  }

  private static void removeConsumer(Call call) {
    Args args = call.args();
    Streams s = Streams.of(call);
    Entry key = requireStream(call, s);
    s.requireSubcommandGroup(args);
    long owned = 0;
    if (s.consumers.find(args.address(4), args.length(4))) {
      owned = s.consumers.pendingCount();
      s.pending.removeOwned(call::step);
      s.consumers.remove();
      key.modifiedQuietly();
      call.notify(Notice.STREAM, "xgroup-delconsumer", key);
    }
    call.reply().integer(owned);
  }

  private static Entry requireStream(Call call, Streams s) {
    Entry key = call.key(2);
    if (!s.open(key)) {
      throw CommandException.error(
          "The XGROUP subcommand requires the key to exist. Note that for CREATE you may want to"
              + " use the MKSTREAM option to create an empty stream automatically.");
    }
    return key;
  }
}
