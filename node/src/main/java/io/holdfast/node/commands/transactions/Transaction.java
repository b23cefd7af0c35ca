package io.holdfast.node.commands.transactions;

import io.holdfast.node.acl.Denial;
import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.CommandTable;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.KeySlot;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.session.Session;
import io.holdfast.node.stats.AclLog;
import io.holdfast.node.store.Locks;
import io.holdfast.node.store.StoreException;
import java.util.Objects;
import java.util.function.BiConsumer;

/** One client's queue and watched keys, used again for each of its transactions. */
final class Transaction implements Session.Transaction, Session.State {
  /** A longer queue takes every lock, rather than be read through at each attempt to lock. */
  private static final int MOST_INSPECTED = 256;

  private static final int COMMANDS_PER_BREATH = 4096;

  /** Too large to keep one for each client. */
  private static final ThreadLocal<Args> INSPECTED = ThreadLocal.withInitial(Args::new);

  final WatchedKeys watched;

  private final Session session;
  private final CommandTable table;
  private final CommandQueue queue;
  private boolean failed;
  private boolean writes;
  private boolean mayWrite;
  private boolean needsMemory;

  Transaction(Session session, CommandTable table, CommandQueue queue, WatchedKeys watched) {
    this.session = session;
    this.table = table;
    this.queue = queue;
    this.watched = watched;
  }

  @Override
  public void queue(Command command, Args args) {
    if (!failed) {
      queue.add(args);
      writes |= command.is(Flag.WRITE);
      mayWrite |= command.mayWrite();
      needsMemory |= command.is(Flag.DENYOOM);
    }
  }

  @Override
  public boolean mayWrite() {
    return mayWrite;
  }

  @Override
  public int size() {
    return queue.size();
  }

  @Override
  public void fail() {
    failed = true;
    queue.clear();
  }

  @Override
  public boolean hasFailed() {
    return failed;
  }

  @Override
  public boolean isWatching() {
    return !watched.isEmpty();
  }

  @Override
  public int slot() {
    int[] slot = {watched.slot()};
    forEach((command, args) -> slot[0] = KeySlot.merge(slot[0], KeySlot.of(command, args)));
    return slot[0];
  }

  @Override
  public void forEach(BiConsumer<Command, Args> visitor) {
    Args args = INSPECTED.get();
    for (long at = 0; at < queue.bytes(); ) {
      at = queue.read(at, args);
      visitor.accept(commandOf(args), args);
    }
    args.clear(); // Or each thread would keep the heap that its longest command took.
  }

  @Override
  public void wantLocks(Locks locks) {
    if (queue.size() > MOST_INSPECTED) {
      locks.wantAll();
      return;
    }
    watched.wantLocks(locks);
    Args args = INSPECTED.get();
    for (long at = 0; at < queue.bytes(); ) {
      at = queue.read(at, args);
      Executor.want(locks, commandOf(args), args);
    }
    args.clear();
  }

  /** Runs the queue, or none of it. */
  void execute(Call call) {
    session.transaction = null;
    if (failed) {
      throw new CommandException("EXECABORT Transaction discarded because of previous errors.");
    } else if (writes && call.isOnReplica()) {
      throw CommandException.readOnly(); // Not EXECABORT, after which no client looks for a master.
    } else if (needsMemory && !call.makeRoom(queue.bytes())) {
      throw CommandException.execAborted(
          CommandException.of(StoreException.Reason.OUT_OF_MEMORY).text());
    } else if (watched.haveChanged(call.keyspace())) {
      call.reply().nilArray();
      return;
    }
    unwatch();
    call.reply().array(queue.size());
    Args args = call.nestedArgs();
    long at = 0;
    for (int done = 1; done <= queue.size(); done++) {
      at = queue.read(at, args);
      Command command = commandOf(args);
      Denial denial = session.denial(command, args);
      if (denial == null) {
        call.run(command, args, call.reply());
      } else {
        call.engine().statistics().aclLog().denied(denial, session, AclLog.Context.MULTI);
        call.reply().error(denial.atExec());
      }
      if (done % COMMANDS_PER_BREATH == 0) {
        call.breathe();
      }
    }
    args.clear();
  }

  void unwatch() {
    watched.clear();
    session.info.watchedKeys = 0;
  }

  @Override
  public void end() {
    session.transaction = null;
    queue.clear();
    unwatch();
    failed = false;
    writes = false;
    mayWrite = false;
    needsMemory = false;
  }

  @Override
  public void discard() {
    end();
    queue.free();
  }

  private Command commandOf(Args args) {
    return Objects.requireNonNull(table.find(args));
  }
}
