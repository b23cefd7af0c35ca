package io.holdfast.node.memcached;

import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.command.Keys;
import io.holdfast.node.commands.Erasures;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.exec.Row;
import io.holdfast.node.server.BackgroundTask;
import io.holdfast.node.state.DelayedFlush;
import io.holdfast.node.store.Locks;
import io.holdfast.node.text.RespWriter;

/** {@code flush_all}, which empties database 0 now or at a time that replicas know too. */
final class Flushing implements BackgroundTask {
  static final Command REPLAY =
      new Row(
          DelayedFlush.COMMAND,
          2,
          Keys.NONE,
          call -> setTime(call, call.args().integer(1)),
          Flag.WRITE,
          Flag.WHOLE_STORE,
          Flag.FOLLOWS_SLOTS,
          Flag.INTERNAL);

  private static final Command OVERDUE =
      new Row("flush", 0, Keys.NONE, Flushing::flushIfDue, Flag.WRITE, Flag.WHOLE_STORE);

  static void flush(Call call, Exchange exchange) {
    Erasures.log(call, "flush_all");
    long time = Items.expiry(exchange.request.ttl(), call.now());
    if (time <= call.now()) {
      flushNow(call);
    } else {
      setTime(call, time);
    }
    exchange.count(Counter.CMD_FLUSH);
    exchange.answer(call, Status.OK);
  }

  /** Carries out a delayed flush, on whichever node is master when it falls due. */
  @Override
  public Next run(Executor executor) {
    DelayedFlush flush = executor.engine().shardState().delayedFlush();
    if (!flush.isPending() || !flush.isDue(executor.engine().clock().millis())) {
      return Next.IDLE;
    }
    return executor.withLocks(Locks::wantAll, () -> executor.runOwn(OVERDUE))
        ? Next.IDLE
        : Next.SOON;
  }

  private static void flushIfDue(Call call) {
    if (!call.isOnReplica()
        && !call.engine().admission().slots().isPaused()
        && call.engine().shardState().delayedFlush().isDue(call.now())) {
      flushNow(call);
    }
  }

  private static void flushNow(Call call) {
    call.changedAll(0);
    call.keyspace().databases().flush(0);
    call.engine().shardState().popsInDoubt().flushed(0);
    if (call.isLogging()) {
      call.log(1).bulk("FLUSHDB");
    }
    setTime(call, DelayedFlush.NONE);
  }

  private static void setTime(Call call, long time) {
    call.engine().shardState().delayedFlush().setTime(time);
    if (call.isLogging()) {
      RespWriter out = call.log(2);
      out.bulk(DelayedFlush.COMMAND);
      out.bulkLong(time);
    }
  }
}
