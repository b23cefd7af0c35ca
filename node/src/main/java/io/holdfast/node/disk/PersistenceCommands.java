package io.holdfast.node.disk;

import static io.holdfast.node.command.Flag.ADMIN;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.NO_MULTI;

import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Row;
import io.holdfast.node.session.Session;
import io.holdfast.node.stats.InfoSections;
import io.holdfast.protocol.cluster.DiskFault;
import java.util.Locale;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Saving on request, and INFO's Persistence section. */
public final class PersistenceCommands {
  private record Saving(CompletableFuture<Void> done) implements Session.Wait {
    @Override
    public void end() {} // The save goes on without its client.
  }

  private final Storage storage;
  private final Recovery recovery;
  private final Supplier<@Nullable SnapshotLabel> label;
  private final Supplier<@Nullable DiskFault> fault;

  /**
   * Makes the commands.
   *
   * @param label describes the node's data, or is null while it has none that is whole
   * @param fault the state machine's verdict on the disk
   */
  public PersistenceCommands(
      Storage storage,
      Recovery recovery,
      Supplier<@Nullable SnapshotLabel> label,
      Supplier<@Nullable DiskFault> fault) {
    this.storage = storage;
    this.recovery = recovery;
    this.label = label;
    this.fault = fault;
  }

  public Family family() {
    return new Family(
        "server",
        new Row("save", 1, Keys.NONE, this::save, ADMIN, NOSCRIPT, NO_MULTI),
        new Row("bgsave", -1, Keys.NONE, this::saveInBackground, ADMIN, NOSCRIPT),
        new Row("bgrewriteaof", 1, Keys.NONE, this::rewrite, ADMIN, NOSCRIPT),
        new Row("lastsave", 1, Keys.NONE, this::lastSave, FAST).categories("admin fast dangerous"));
  }

  /** Under Redis's names where it has them. */
  public void describe(InfoSections.Fields out) {
    Engine engine = storage.engine();
    Saver saver = storage.saver();
    boolean logs = storage.keepsLog();
    DiskFault verdict = fault.get();
    out.put("loading", recovery.isLoading() ? 1 : 0);
    if (recovery.isLoading()) {
      out.put("loading_loaded_perc", recovery.percent());
    }
    saver.describe(out);
    out.put("aof_enabled", logs ? 1 : 0);
    out.put("aof_rewrite_in_progress", logs && saver.isSaving() ? 1 : 0);
    out.put("aof_rewrite_scheduled", 0);
    out.put("aof_last_bgrewrite_status", logs && saver.lastSaveFailed() ? "err" : "ok");
    out.put("aof_last_write_status", verdict == null ? "ok" : "err");
    Generation current = storage.installed();
    if (current != null) {
      long logged = current.flusher().written() - current.snapshotOffset();
      out.put("aof_current_size", current.snapshotBytes() + logged);
      out.put("aof_base_size", current.snapshotBytes());
      out.put(
          "disk_unflushed_bytes", Math.max(0, engine.log().tail() - current.flusher().flushed()));
    }
    out.put("loaded_outdated_snapshot", recovery.loadedOutdated() ? 1 : 0);
    out.put("disk_status", verdict == null ? "ok" : verdict.kind().name().toLowerCase(Locale.ROOT));
    if (verdict != null) {
      out.put("disk_fault", verdict.cause());
    }
    if (logs) {
      out.put("disk_needed_bytes", DiskSpace.needed(engine.store().pool().limit()));
      out.put("disk_wait_usec", TimeUnit.NANOSECONDS.toMicros(storage.waited(System.nanoTime())));
      storage.health().describe(out);
    }
  }

  /** Only this client waits. */
  @SuppressWarnings("FutureReturnValueIgnored") // The next run looks at the outcome.
  private void save(Call call) {
    if (!(call.waitingFor() instanceof Saving saving)) {
      Session.Link link = call.session().link;
      Saving begun = new Saving(begin("Background save already in progress"));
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
    begin("Background save already in progress");
    call.reply().simple("Background saving started");
  }

  /** A snapshot is what shortens the log. */
  @SuppressWarnings("FutureReturnValueIgnored") // INFO and the log tell how it went.
  private void rewrite(Call call) {
    begin("Background append only file rewriting already in progress");
    call.reply().simple("Background append only file rewriting started");
  }

  private CompletableFuture<Void> begin(String ifBusy) {
    if (label.get() == null || recovery.isLoading()) {
      throw CommandException.error("this node has no whole data to save yet");
    }
    CompletableFuture<Void> begun = storage.trySave(label);
    if (begun == null) {
      throw CommandException.error(ifBusy);
    }
    return begun;
  }

  private void lastSave(Call call) {
    call.reply().integer(storage.saver().lastSaveSeconds());
  }
}
