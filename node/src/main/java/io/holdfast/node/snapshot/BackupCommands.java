package io.holdfast.node.snapshot;

import static io.holdfast.node.command.Flag.ADMIN;
import static io.holdfast.node.command.Flag.ALLOW_BUSY;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.NO_MULTI;
import static io.holdfast.node.command.Flag.WHOLE_STORE;

import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.command.Reply;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.server.Workers;
import io.holdfast.node.session.Session;
import io.holdfast.protocol.cluster.FormatLevel;
import io.holdfast.protocol.cluster.SlotRange;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Lets a client read a master's snapshot. {@code HF.BACKUP} begins one, and {@code HF.FETCH}
 * returns the next part of it. docs/client-protocol.md gives their replies.
 */
public final class BackupCommands {
  /** Each costs the writers a copy of what they change. */
  private static final int MOST_AT_ONCE = 4;

  /** A client's backup, which ends with its connection. */
  private static final class Current implements Session.State {
    private @Nullable BackupSnapshot snapshot;

    @Override
    public void discard() {
      if (snapshot != null) {
        snapshot.close();
        snapshot = null;
      }
    }
  }

  private final Workers workers;
  private final Set<BackupSnapshot> begun = ConcurrentHashMap.newKeySet();

  public BackupCommands(Workers workers) {
    this.workers = workers;
  }

  public Family family() {
    return new Family(
        "server",
        new Row("hf.backup", -1, Keys.NONE, this::begin, WHOLE_STORE, ADMIN, NOSCRIPT, NO_MULTI),
        new Row(
            "hf.fetch",
            1,
            Keys.NONE,
            BackupCommands::fetch,
            ADMIN,
            NOSCRIPT,
            NO_MULTI,
            ALLOW_BUSY));
  }

  /** Its reply waits for the whole log, so the snapshot holds nothing that could be rolled back. */
  private void begin(Call call) {
    boolean payloads = call.args().count() == 2 && call.args().is(1, "dump");
    if (!payloads && call.args().count() > 1) {
      throw CommandException.syntax();
    }
    if (call.isOnReplica()) {
      throw new CommandException("READONLY a backup is taken from the master");
    }
    Current current = call.session().state(Current.class, Current::new);
    current.discard();
    begun.removeIf(BackupSnapshot::isClosed);
    if (begun.size() >= MOST_AT_ONCE) {
      throw CommandException.error(MOST_AT_ONCE + " backups of this node are under way already");
    }
    List<SlotRange> slots = call.engine().admission().slots().layout().owned();
    current.snapshot =
        new BackupSnapshot(workers.all().getLast(), call.keyspace(), slots, payloads);
    begun.add(current.snapshot);

    Reply reply = call.reply();
    reply.array(4);
    reply.integer(FormatLevel.HIGHEST);
    reply.integer(call.now());
    reply.integer(call.engine().store().size());
    reply.array(2L * slots.size());
    for (SlotRange range : slots) {
      reply.integer(range.first());
      reply.integer(range.last());
    }
  }

  private static void fetch(Call call) {
    Current current = call.session().stateIfAny(Current.class);
    if (current == null || current.snapshot == null) {
      throw CommandException.error("no backup has begun on this connection");
    }
    current.snapshot.writeNext(call.reply());
  }
}
