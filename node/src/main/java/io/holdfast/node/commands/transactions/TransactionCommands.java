package io.holdfast.node.commands.transactions;

import static io.holdfast.node.command.Flag.ALLOW_BUSY;
import static io.holdfast.node.command.Flag.FAST;
import static io.holdfast.node.command.Flag.MAY_REPLICATE;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.NOT_QUEUED;
import static io.holdfast.node.command.Flag.RUNS_QUEUE;
import static io.holdfast.node.command.Flag.UNWATCHES;

import io.holdfast.node.command.Access;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.session.Quota;
import io.holdfast.node.session.Session;
import io.holdfast.node.store.Entry;

/** MULTI, EXEC, DISCARD, WATCH and UNWATCH. */
public final class TransactionCommands {
  private static final Keys WATCHED = Keys.ALL.access(Access.METADATA);

  private final Quota queued = new Quota();
  private final Quota watched = new Quota();
  private final Watches watches = new Watches();
  private volatile boolean observing;

  public Family family() {
    return new Family(
        "transactions",
        new Row("multi", 1, Keys.NONE, this::multi, NOSCRIPT, FAST, ALLOW_BUSY, NOT_QUEUED),
        new Row("exec", 1, Keys.NONE, this::exec, NOSCRIPT, MAY_REPLICATE, NOT_QUEUED, RUNS_QUEUE),
        new Row(
            "discard",
            1,
            Keys.NONE,
            this::discard,
            NOSCRIPT,
            FAST,
            ALLOW_BUSY,
            NOT_QUEUED,
            UNWATCHES),
        new Row("watch", -2, WATCHED, this::watch, NOSCRIPT, FAST, ALLOW_BUSY, NOT_QUEUED),
        new Row("unwatch", 1, Keys.NONE, this::unwatch, NOSCRIPT, FAST, ALLOW_BUSY, UNWATCHES));
  }

  private void multi(Call call) {
    if (call.session().transaction != null) {
      throw CommandException.error("MULTI calls can not be nested");
    }
    call.session().transaction = transactionOf(call);
    call.reply().ok();
  }

  private void exec(Call call) {
    if (!(call.session().transaction instanceof Transaction transaction)) {
      throw CommandException.error("EXEC without MULTI");
    }
    try {
      transaction.execute(call);
    } finally {
      transaction.end();
    }
  }

  private void discard(Call call) {
    if (!(call.session().transaction instanceof Transaction transaction)) {
      throw CommandException.error("DISCARD without MULTI");
    }
    transaction.end();
    call.reply().ok();
  }

  private void watch(Call call) {
    if (call.session().transaction != null) {
      throw CommandException.error("WATCH inside MULTI is not allowed");
    }
    if (!observing) {
      startObserving(call);
    }
    WatchedKeys keys = transactionOf(call).watched;
    for (int i = 1; i < call.args().count(); i++) {
      try (Entry entry = call.peek(i)) {
        keys.add(entry);
        call.session().info.watchedKeys = keys.size();
      }
    }
    call.reply().ok();
  }

  /** Until the first WATCH, writes pay nothing for it. */
  private synchronized void startObserving(Call call) {
    if (!observing) {
      call.engine().keyEvents().observe(watches);
      observing = true;
    }
  }

  private void unwatch(Call call) {
    transactionOf(call).unwatch();
    call.reply().ok();
  }

  private Transaction transactionOf(Call call) {
    Session session = call.session();
    return session.state(
        Transaction.class,
        () ->
            new Transaction(
                session,
                call.engine().table(),
                new CommandQueue(queued, call.engine().store().pool()),
                new WatchedKeys(watches, watched)));
  }
}
