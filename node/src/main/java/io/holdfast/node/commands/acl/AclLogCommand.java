package io.holdfast.node.commands.acl;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Call;
import io.holdfast.node.stats.AclLog;
import java.util.List;

/** ACL LOG. */
final class AclLogCommand {
  private static final int USUAL_ENTRIES = 10;

  private AclLogCommand() {}

  static void run(Call call) {
    Args args = call.args();
    AclLog log = call.engine().statistics().aclLog();
    if (args.count() > 3) {
      throw CommandException.subcommandSyntax(args);
    } else if (args.count() == 3 && args.is(2, "reset")) {
      log.clear();
      call.reply().ok();
      return;
    }
    List<AclLog.Entry> entries =
        log.newest(args.count() == 2 ? USUAL_ENTRIES : Math.max(0, args.integer(2)));
    long now = System.currentTimeMillis();
    call.reply().array(entries.size());
    entries.forEach(entry -> write(entry, now, call.reply()));
  }

  private static void write(AclLog.Entry entry, long now, Reply reply) {
    reply.map(10);
    reply.field("count", entry.count());
    reply.field("reason", entry.event().reason());
    reply.field("context", entry.event().context());
    reply.field("object", entry.event().object());
    reply.field("username", entry.event().user());
    reply.bulk("age-seconds");
    reply.real(Math.max(0, now - entry.updated()) / 1e3);
    reply.field("client-info", entry.client());
    reply.field("entry-id", entry.id());
    reply.field("timestamp-created", entry.created());
    reply.field("timestamp-last-updated", entry.updated());
  }
}
