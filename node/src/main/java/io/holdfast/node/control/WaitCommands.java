package io.holdfast.node.control;

import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.disk.Storage;
import io.holdfast.node.exec.Call;
import io.holdfast.node.replication.LogSenders;
import io.holdfast.node.session.Session;
import org.jspecify.annotations.Nullable;

/**
 * WAIT and WAITAOF. Each waits for all that was logged before it, and so for the client's writes.
 */
final class WaitCommands {
  private final @Nullable LogSenders senders;
  private final @Nullable Storage storage;

  WaitCommands(@Nullable LogSenders senders, @Nullable Storage storage) {
    this.senders = senders;
    this.storage = storage;
  }

  /** A write's own reply has waited for the in-sync replicas. This can wait for standbys too. */
  void awaitReplicas(Call call) {
    if (isReplica(call)) {
      throw CommandException.error("WAIT cannot be used with replica instances.");
    }
    long wanted = call.args().integer(1);
    long timeout = timeout(call, 2);
    Waiting wait = join(call);
    int count = senders == null ? 0 : senders.countAt(wait.offset);
    if (isOver(call, count >= wanted, wait, timeout)) {
      call.reply().integer(count);
    }
  }

  void awaitFlushes(Call call) {
    long wantedHere = call.args().integer(1);
    if (wantedHere < 0 || wantedHere > 1) {
      throw CommandException.error("value is out of range, value must between 0 and 1");
    } else if (!call.args().isInteger(2) || call.args().integer(2) < 0) {
      throw CommandException.error("value is out of range, must be positive");
    }
    long timeout = timeout(call, 3);
    if (isReplica(call)) {
      throw CommandException.error("WAITAOF cannot be used with replica instances.");
    } else if (wantedHere > 0 && (storage == null || !storage.keepsLog())) {
      throw CommandException.error(
          "WAITAOF cannot be used when numlocal is set but appendonly is disabled.");
    }
    Waiting wait = join(call);
    if (storage != null && wantedHere > 0) {
      storage.awaitFlush(wait.link);
    }
    int here = storage != null && storage.flushed() >= wait.offset ? 1 : 0;
    int elsewhere = senders == null ? 0 : senders.countFlushedAt(wait.offset);
    if (isOver(call, here >= wantedHere && elsewhere >= call.args().integer(2), wait, timeout)) {
      call.reply().array(2);
      call.reply().integer(here);
      call.reply().integer(elsewhere);
    }
  }

  private static boolean isReplica(Call call) {
    return call.engine().admission().servingState().mode() == ServingState.Mode.REPLICA;
  }

  private static long timeout(Call call, int position) {
    if (!call.args().isInteger(position)) {
      throw CommandException.error("timeout is not an integer or out of range");
    }
    long timeout = call.args().integer(position);
    if (timeout < 0) {
      throw CommandException.error("timeout is negative");
    } else if (timeout > Long.MAX_VALUE - call.now()) {
      throw CommandException.error("timeout is out of range");
    }
    return timeout;
  }

  /** Call it before counting, or an acknowledgement could slip between. */
  private Waiting join(Call call) {
    Waiting wait =
        call.waitingFor() instanceof Waiting earlier
            ? earlier
            : new Waiting(call.engine().log().tail(), call.session().link);
    if (senders != null) {
      senders.waiters().add(wait.link);
    }
    return wait;
  }

  /** If it is not, the command sleeps. */
  private static boolean isOver(Call call, boolean satisfied, Waiting wait, long timeout) {
    if (satisfied || call.isNested() || call.timedOut()) {
      wait.end();
      return true;
    }
    call.sleep(wait, timeout);
    return false;
  }

  private final class Waiting implements Session.Wait {
    private final long offset;
    private final Session.Link link;

    Waiting(long offset, Session.Link link) {
      this.offset = offset;
      this.link = link;
    }

    @Override
    public void end() {
      if (senders != null) {
        senders.waiters().remove(link);
      }
      if (storage != null) {
        storage.stopAwaitingFlush(link);
      }
    }
  }
}
