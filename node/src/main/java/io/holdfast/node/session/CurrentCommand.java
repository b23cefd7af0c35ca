package io.holdfast.node.session;

import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * What a client's next command keeps between the times that it is offered: it may be asleep until a
 * key fills, held for a failover, or part-way through making room.
 */
public final class CurrentCommand {
  private final Session.Link link;
  private Session.@Nullable Wait wait;
  private @Nullable Runnable claim;
  private boolean inDoubt;
  private @Nullable String pinnedWords;

  /** On the {@code System.nanoTime} clock; 0 for never. */
  private volatile long waitsUntil;

  private volatile boolean failsOnTimeout;

  /** Since when the node has been unable to serve this client; 0 if it is able. */
  private long heldSince;

  CurrentCommand(Session.Link link) {
    this.link = link;
  }

  /** The timeout counts from the command's first sleep. 0 is none. */
  public void sleep(Session.Wait on, long timeoutMillis) {
    if (wait == null) {
      failsOnTimeout = false; // An interruption may have come just too late for the last command.
      long nanos = Math.min(TimeUnit.MILLISECONDS.toNanos(timeoutMillis), Long.MAX_VALUE / 4);
      waitsUntil = timeoutMillis > 0 ? System.nanoTime() + nanos : 0;
    }
    wait = on;
  }

  /**
   * Says what a sleeping command's last words stood for when it began, as XREAD's {@code $} stands
   * for an id. If it is sent on to another master, these go in their place.
   *
   * @param words separated by blanks
   */
  public void pinLastWords(String words) {
    pinnedWords = words;
  }

  public @Nullable String pinnedWords() {
    return pinnedWords;
  }

  public boolean isSleeping() {
    return wait != null;
  }

  public Session.@Nullable Wait sleepingOn() {
    return wait;
  }

  public long waitsUntil() {
    return waitsUntil;
  }

  public boolean hasTimedOut() {
    long until = waitsUntil;
    return wait != null && until != 0 && System.nanoTime() - until >= 0;
  }

  public boolean failsOnTimeout() {
    return failsOnTimeout;
  }

  /** Makes the sleeping command time out now, or else fail. Any thread may call this. */
  public void interrupt(boolean asError) {
    failsOnTimeout = asError;
    waitsUntil = System.nanoTime();
    link.wake();
  }

  /** For the client's own thread, when it will not run a sleeping command that is woken. */
  public void stepAside() {
    if (wait != null) {
      wait.stepAside();
    }
  }

  /**
   * Returns for how many nanoseconds the client has been held. The count starts again after {@code
   * longest}.
   */
  public long hold(long longest) {
    long now = System.nanoTime();
    if (heldSince == 0 || now - heldSince > longest) {
      heldSince = now;
    }
    return now - heldSince;
  }

  public void endHold() {
    heldSince = 0;
  }

  /** Keeps what gives up the room made so far. Returns whether there is any. */
  public boolean keepClaim(@Nullable Runnable release) {
    claim = release;
    return release != null;
  }

  public void dropClaim() {
    if (claim != null) {
      claim.run();
      claim = null;
    }
  }

  /** Whether it is a resend whose record has not been looked for: it may have run. */
  public boolean isInDoubt() {
    return inDoubt;
  }

  public void setInDoubt(boolean inDoubt) {
    this.inDoubt = inDoubt;
  }

  /** The command is over, or its client has gone. */
  public void end() {
    dropClaim();
    if (wait != null) {
      wait.end();
      wait = null;
      pinnedWords = null;
      waitsUntil = 0;
    }
  }
}
