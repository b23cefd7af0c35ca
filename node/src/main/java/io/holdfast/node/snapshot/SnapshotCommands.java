package io.holdfast.node.snapshot;

import static io.holdfast.node.command.Flag.ADMIN;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.INTERNAL;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.NO_MULTI;
import static io.holdfast.node.command.Flag.SEES_PLACEHOLDERS;
import static io.holdfast.node.command.Flag.WRITE;

import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.session.Session;
import io.holdfast.node.store.Entry;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Saving on request, and the command by which a snapshot restores a key's attributes. */
public final class SnapshotCommands {
  private record Saving(CompletableFuture<Void> done) implements Session.Wait {
    @Override
    public void end() {} // The save goes on without its client.
  }

  private final Persistence persistence;
  private final Supplier<@Nullable SnapshotLabel> label;

  /** {@code label} describes the node's data, or is null while it has none that is whole. */
  public SnapshotCommands(Persistence persistence, Supplier<@Nullable SnapshotLabel> label) {
    this.persistence = persistence;
    this.label = label;
  }

  public Family family() {
    return new Family(
        "server",
        new Row("save", 1, Keys.NONE, this::save, ADMIN, NOSCRIPT, NO_MULTI),
        new Row("bgsave", -1, Keys.NONE, this::saveInBackground, ADMIN, NOSCRIPT),
        new Row("lastsave", 1, Keys.NONE, this::lastSave, FAST).categories("admin fast dangerous"),
        new Row(
            ValueEncoder.ATTRIBUTES,
            5,
            Keys.FIRST,
            SnapshotCommands::restore,
            WRITE,
            INTERNAL,
            SEES_PLACEHOLDERS));
  }

  /** Only this client waits. */
  @SuppressWarnings("FutureReturnValueIgnored") // The next run looks at the outcome.
  private void save(Call call) {
    if (!(call.waitingFor() instanceof Saving saving)) {
      Session.Link link = call.session().link;
      Saving begun = new Saving(begin());
      begun.done().whenComplete((_, _) -> link.wake());
      call.sleep(begun, 0);
    } else if (!saving.done().isDone()) {
      call.sleep(saving, 0);
    } else if (saving.done().isCompletedExceptionally()) {
      throw CommandException.error(String.valueOf(saving.done().exceptionNow().getMessage()));
    } else {
      call.reply().ok();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // INFO and the log tell how it went.
  private void saveInBackground(Call call) {
    Args args = call.args();
    if (args.count() > 2 || (args.count() == 2 && !args.is(1, "schedule"))) {
      throw CommandException.syntax();
    }
    begin();
    call.reply().simple("Background saving started");
  }

  private CompletableFuture<Void> begin() {
    if (label.get() == null || persistence.isLoading()) {
      throw CommandException.error("this node has no whole data to save yet");
    }
    return persistence
        .trySave(label)
        .orElseThrow(() -> CommandException.error("Background save already in progress"));
  }

  private void lastSave(Call call) {
    call.reply().integer(persistence.lastSaveSeconds());
  }

  private static void restore(Call call) {
    Args args = call.args();
    Entry entry = call.peek(1);
    call.engine().shardState().tokens().witness(args.integer(4));
    if (entry.exists()) {
      entry.setExpiry(args.integer(2));
      entry.setAttributes((int) args.integer(3), args.integer(4));
    }
  }
}
