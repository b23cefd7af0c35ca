package io.holdfast.node;

import static io.holdfast.node.command.Flag.ADMIN;
import static io.holdfast.node.command.Flag.ALLOW_BUSY;
import static io.holdfast.node.command.Flag.NOSCRIPT;
import static io.holdfast.node.command.Flag.NO_MULTI;
import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.CommandException;
import io.holdfast.node.command.Family;
import io.holdfast.node.command.Keys;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Row;
import io.holdfast.node.memory.Libc;
import java.security.MessageDigest;
import java.util.concurrent.CompletableFuture;

/** The ways a node is told to stop, or finds that it must. Its owner then closes it. */
final class Lifecycle {

  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private final byte[] crashProof;
  private volatile boolean saves = true;

  Lifecycle(String crashProof) {
    this.crashProof = crashProof.getBytes(US_ASCII);
  }

  Family family() {
    return new Family(
        "server",
        new Row("shutdown", -1, Keys.NONE, this::shutDown, ADMIN, NOSCRIPT, NO_MULTI, ALLOW_BUSY),
        new Row("hf.crash", 2, Keys.NONE, this::crash, ADMIN, NOSCRIPT, NO_MULTI, ALLOW_BUSY));
  }

  CompletableFuture<Void> stopped() {
    return stopped;
  }

  void fail(Throwable cause) {
    stopped.completeExceptionally(cause);
  }

  boolean hasFailed() {
    return stopped.isCompletedExceptionally();
  }

  /** Whether closing should write a snapshot. */
  boolean saves() {
    return saves;
  }

  /** As in Redis, success has no reply: the connection closes when the node has stopped. */
  private void shutDown(Call call) {
    Args args = call.args();
    boolean save = true;
    for (int i = 1; i < args.count(); i++) {
      if (args.is(i, "nosave")) {
        save = false;
      } else if (!args.is(i, "save") && !args.is(i, "now") && !args.is(i, "force")) {
        throw CommandException.syntax();
      }
    }
    saves = save;
    stopped.complete(null);
    call.sleep(() -> {}, 0);
  }

  /** For {@code holdfast drill}: dies by SIGKILL. */
  private void crash(Call call) {
    if (call.args().length(1) != crashProof.length
        || !MessageDigest.isEqual(call.args().bytes(1), crashProof)) {
      throw new CommandException("NOPERM HF.CRASH needs proof of the cluster secret");
    }
    Libc.killSelf();
  }
}
