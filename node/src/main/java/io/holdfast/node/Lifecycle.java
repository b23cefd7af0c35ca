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
import io.holdfast.node.session.Session;
import java.io.IOException;
import java.security.MessageDigest;
import java.util.HashSet;
import java.util.Locale;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.slf4j.LoggerFactory;

/** The ways a node is told to stop, or finds that it must. Its owner then closes it. */
final class Lifecycle {

  /** What a node does before it can be closed. */
  interface Preparation {
    /** Throws, with the node still serving, if it cannot save and is not forced. */
    void run(boolean save, boolean force) throws IOException;
  }

  private record Preparing(CompletableFuture<String> refusal) implements Session.Wait {
    @Override
    public void end() {} // The stop goes on without its client.
  }

  private final CompletableFuture<Void> stopped = new CompletableFuture<>();
  private final byte[] crashProof;
  private volatile Preparation preparation = (_, _) -> {};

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

  void prepareWith(Preparation next) {
    preparation = next;
  }

  /** As in Redis, success has no reply: the connection closes when the node has stopped. */
  private void shutDown(Call call) {
    Preparing wait = call.waitingFor() instanceof Preparing earlier ? earlier : prepare(call);
    if (wait.refusal().isDone()) {
      throw CommandException.error("Errors trying to SHUTDOWN: " + wait.refusal().join());
    }
    call.sleep(wait, 0);
  }

  private Preparing prepare(Call call) {
    Args args = call.args();
    Set<String> options = new HashSet<>();
    for (int i = 1; i < args.count(); i++) {
      options.add(args.excerpt(i).toLowerCase(Locale.ROOT));
    }
    if (!Set.of("save", "nosave", "now", "force").containsAll(options)) {
      throw CommandException.syntax();
    }
    Session.Link link = call.session().link;
    CompletableFuture<String> refusal = new CompletableFuture<>();
    Runnable stop =
        () -> {
          try {
            preparation.run(!options.contains("nosave"), options.contains("force"));
            stopped.complete(null);
          } catch (IOException e) {
            refusal.complete(String.valueOf(e.getMessage()));
            link.wake();
          }
        };
    Thread.ofPlatform().name("shutdown").daemon().start(stop);
    return new Preparing(refusal);
  }

  /** For {@code holdfast drill}: dies by SIGKILL. */
  private void crash(Call call) {
    if (call.args().length(1) != crashProof.length
        || !MessageDigest.isEqual(call.args().bytes(1), crashProof)) {
      throw new CommandException("NOPERM HF.CRASH needs proof of the cluster secret");
    }
    LoggerFactory.getLogger(Lifecycle.class).warn("Crashing on purpose, as holdfast drill asked");
    Libc.killSelf();
  }
}
