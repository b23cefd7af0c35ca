package io.holdfast.node.stats;

import io.holdfast.node.command.Args;
import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.session.Session;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReferenceArray;
import org.jspecify.annotations.Nullable;

/**
 * One thread's count and timing of the commands it runs. It alone writes them.
 *
 * <p>Two clock readings cost as much as a pipelined GET. So a busy thread times one {@link
 * Command#isQuick quick} command in a stride, about 10,000 a second, and lets each stand for the
 * whole stride; the others cost a decrement and an increment. The stride is 1 under a light load,
 * and while somebody wants to see every command. Commands that may be slow are always timed.
 *
 * <p>While {@link HotKeys} wants samples, it gets about 2,000 a second of the timed commands. A
 * command that moves many bytes is too rare to leave to chance, so each of those is passed on.
 */
public final class ThreadStats {
  private static final long UNTIMED = Long.MIN_VALUE;
  private static final long WINDOW = TimeUnit.MILLISECONDS.toNanos(50);
  private static final long BETWEEN_SAMPLES = TimeUnit.MICROSECONDS.toNanos(100);

  /** With more words than this, even a quick command may be slow. */
  private static final int FEW_WORDS = 256;

  private static final long BETWEEN_KEY_SAMPLES = TimeUnit.MICROSECONDS.toNanos(500);
  private static final int MANY_BYTES = 64 << 10;

  private final Statistics shared;
  private final long[] calls = new long[Command.MOST];
  private final AtomicReferenceArray<@Nullable CommandFigures> figures =
      new AtomicReferenceArray<>(Command.MOST);

  private int countdown;
  private int stride = 1;
  private int keyStride = 1;
  private long windowStart = System.nanoTime();
  private long commandsInWindow;

  public ThreadStats(Statistics shared) {
    this.shared = shared;
  }

  /** The thread has woken, or a long command is taking a breath. */
  public void pace(long nanos) {
    long elapsed = nanos - windowStart;
    if (elapsed >= WINDOW) {
      stride = (int) Math.max(1, commandsInWindow * BETWEEN_SAMPLES / elapsed);
      keyStride = (int) Math.max(1, commandsInWindow * BETWEEN_KEY_SAMPLES / elapsed);
      countdown = Math.min(countdown, 2 * stride - 1);
      windowStart = nanos;
      commandsInWindow = 0;
    }
    heedWatchers();
  }

  /** Returns what to give {@link #end}. */
  public long begin(Session session, Command command, Args args, boolean inScript) {
    return isSampled(command, args) && --countdown > 0
        ? UNTIMED
        : beginTimed(session, command, args, inScript);
  }

  /** The command has run to its end. */
  public void end(long began, Session session, Command command, Args args, long replyBytes) {
    calls[command.number()]++;
    commandsInWindow++;
    if (began != UNTIMED) {
      endTimed(System.nanoTime() - began, session, command, args, replyBytes);
    } else if (isLarge(args, replyBytes)) {
      sampleKeys(session, command, args, replyBytes, 1);
    }
  }

  /** The command was turned away before it ran. */
  public void rejected(Command command) {
    figuresOf(command).rejected++;
  }

  /** The command ran, and answered with an error. */
  public void failed(Command command) {
    figuresOf(command).failed++;
  }

  /** For any thread. */
  void addTo(CommandFigures sum, Command command) {
    sum.calls += calls[command.number()];
    CommandFigures own = figures.get(command.number());
    if (own != null) {
      sum.add(own, 1);
    }
  }

  private static boolean isSampled(Command command, Args args) {
    return command.isQuick() && args.count() <= FEW_WORDS;
  }

  private long beginTimed(Session session, Command command, Args args, boolean inScript) {
    if (countdown <= 0) {
      // Uneven gaps, or a pipeline's pattern could hide one of its commands from the samples.
      countdown = ThreadLocalRandom.current().nextInt(1, 2 * stride);
    }
    // A sleeper was shown on its first run. EXEC is shown after its queue, as by Redis.
    if (!session.current.isSleeping() && !command.is(Flag.RUNS_QUEUE)) {
      shared.monitors().show(session, command, args, inScript);
    }
    return System.nanoTime();
  }

  private void endTimed(long nanos, Session session, Command command, Args args, long replyBytes) {
    int standsFor = isSampled(command, args) ? stride : 1;
    figuresOf(command).record(nanos, standsFor);
    sampleKeys(session, command, args, replyBytes, standsFor);
    shared.slowLog().consider(nanos, session, command, args);
    if (command.is(Flag.RUNS_QUEUE)) {
      shared.monitors().show(session, command, args, false);
    }
    heedWatchers();
  }

  private static boolean isLarge(Args args, long replyBytes) {
    return (replyBytes | args.encodedLength()) >= MANY_BYTES;
  }

  private void sampleKeys(
      Session session, Command command, Args args, long replyBytes, int standsFor) {
    HotKeys hotKeys = shared.hotKeys();
    if (!hotKeys.wantsSamples()) {
      return;
    }
    if (isLarge(args, replyBytes)) {
      hotKeys.sample(session.db, command, args, replyBytes, 1);
    } else if (ThreadLocalRandom.current().nextInt(keyStride) < standsFor) {
      hotKeys.sample(session.db, command, args, replyBytes, keyStride);
    }
  }

  private void heedWatchers() {
    if (stride > 1 && shared.wantsEveryCommand()) {
      stride = 1;
      countdown = 0;
    }
  }

  private CommandFigures figuresOf(Command command) {
    CommandFigures own = figures.get(command.number());
    if (own == null) {
      own = new CommandFigures();
      figures.set(command.number(), own);
    }
    return own;
  }
}
