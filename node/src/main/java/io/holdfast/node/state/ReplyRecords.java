package io.holdfast.node.state;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.holdfast.node.command.Reply;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.text.RespWriter;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/**
 * For each writer, the number and the reply of its latest write: what makes a retry safe.
 *
 * <p>A token is a 16-byte writer and a big-endian sequence number. A writer has one write
 * outstanding, so a new write replaces its record. Records live in two generations, and the older
 * is dropped every minute. If one fills first it is dropped early, and for two minutes the table is
 * <em>forgetful</em>: finding no record then proves nothing.
 *
 * <p>The table is striped by writer. Each stripe has its own lock, budget and generations.
 */
public final class ReplyRecords implements ReplicatedState {
  public static final int TOKEN_BYTES = 24;
  public static final String RECORD = "HF.DONE";
  public static final String FORGETFUL = "HF.FORGETFUL";

  private static final int STRIPES = 16;
  private static final long GENERATION_BYTES = 16 << 20;
  private static final long TURN_NANOS = TimeUnit.SECONDS.toNanos(60);

  private static final byte[] EMPTY = "*0\r\n".getBytes(US_ASCII);
  private static final byte[] DISCARDED = "-EXECABORT ".getBytes(US_ASCII);

  /** What a record costs beyond its reply. */
  private static final int OVERHEAD = 128;

  /** What to do with a write. */
  public enum Verdict {
    /** Run it, then {@link #record} or {@link #release} it. */
    RUN,
    /** Another thread is running a write of this writer's. */
    WAIT,
    /** It has run, and its reply has been copied out. */
    REPEATED,
    REPLACED,
    MAYBE_FORGOTTEN
  }

  private record Writer(long high, long low) implements Comparable<Writer> {
    static Writer of(long token) {
      return new Writer(Mem.getLong(token), Mem.getLong(token + Long.BYTES));
    }

    /** A client's writers differ only in their last bytes, which a record's own hash keeps high. */
    @Override
    public int hashCode() {
      return Long.hashCode((high * 31 + Long.reverseBytes(low)) * 0x9e3779b97f4a7c15L);
    }

    @Override
    public boolean equals(Object other) {
      return other instanceof Writer that && high == that.high && low == that.low;
    }

    /** Ordered, so that writers chosen to collide cost a map no more than a tree's depth. */
    @Override
    public int compareTo(Writer other) {
      return high != other.high ? Long.compare(high, other.high) : Long.compare(low, other.low);
    }
  }

  private static final class Latest {
    long sequence = -1;
    byte[] reply = {};
    boolean running;
  }

  private final LongSupplier nanoTime;
  private final Stripe[] stripes = new Stripe[STRIPES];

  public ReplyRecords(LongSupplier nanoTime) {
    this.nanoTime = nanoTime;
    Arrays.setAll(stripes, _ -> new Stripe());
  }

  /** {@code again} says that an earlier send may have been applied. */
  public Verdict claim(long token, boolean again, Reply reply) {
    Writer writer = Writer.of(token);
    Stripe stripe = stripeOf(writer);
    synchronized (stripe) {
      Latest latest = stripe.find(writer);
      if (latest.running) {
        return Verdict.WAIT;
      }
      if (latest.sequence == sequence(token)) {
        reply.buffer().append(latest.reply);
        return Verdict.REPEATED;
      }
      if (latest.sequence > sequence(token)) {
        return Verdict.REPLACED;
      }
      if (again && stripe.forgetfulTurns > 0) {
        return Verdict.MAYBE_FORGOTTEN;
      }
      latest.running = true;
      return Verdict.RUN;
    }
  }

  /** Copies out the reply to this very write, if there is one, and returns whether it did. */
  public boolean repeat(long token, Reply reply) {
    Writer writer = Writer.of(token);
    Stripe stripe = stripeOf(writer);
    synchronized (stripe) {
      Latest latest = stripe.find(writer);
      boolean found = latest.sequence >= 0 && latest.sequence == sequence(token);
      if (found) {
        reply.buffer().append(latest.reply);
      }
      return found;
    }
  }

  /** The claimed write did not run after all. */
  public void release(long token) {
    Writer writer = Writer.of(token);
    Stripe stripe = stripeOf(writer);
    synchronized (stripe) {
      stripe.find(writer).running = false;
    }
  }

  public void record(long token, long reply, int length) {
    Writer writer = Writer.of(token);
    Stripe stripe = stripeOf(writer);
    synchronized (stripe) {
      Latest claimed = stripe.young.get(writer); // Spares a second look at the clock.
      Latest latest = claimed != null && claimed.running ? claimed : stripe.find(writer);
      latest.running = false;
      if (latest.sequence < sequence(token)
          || (latest.sequence == sequence(token) && ranNothing(latest.reply))) {
        latest.sequence = sequence(token);
        if (latest.reply.length != length) {
          stripe.youngBytes += length - latest.reply.length;
          latest.reply = new byte[length];
        }
        Mem.copyOut(reply, latest.reply, 0, length);
      }
    }
  }

  /**
   * Whether this is the reply to a transaction that was empty or discarded. An enquiry leaves one
   * on every shard but that which ran the write, and it must yield when a move brings the real one.
   */
  public static boolean ranNothing(byte[] reply) {
    int head = Math.min(reply.length, DISCARDED.length);
    return Arrays.equals(reply, EMPTY)
        || Arrays.equals(reply, 0, head, DISCARDED, 0, DISCARDED.length);
  }

  /** Another node's table was forgetful, and this one now answers for it. */
  public void becomeForgetful() {
    for (Stripe stripe : stripes) {
      synchronized (stripe) {
        stripe.forgetfulTurns = 2;
      }
    }
  }

  @Override
  public void writeTo(RespWriter out) {
    for (Stripe stripe : stripes) {
      synchronized (stripe) {
        stripe.old.forEach((writer, latest) -> write(writer, latest, out));
        stripe.young.forEach((writer, latest) -> write(writer, latest, out));
        if (stripe.forgetfulTurns > 0) {
          out.array(1);
          out.bulk(FORGETFUL);
        }
      }
    }
  }

  @Override
  public void clear() {
    Arrays.setAll(stripes, _ -> new Stripe());
  }

  private static void write(Writer writer, Latest latest, RespWriter out) {
    if (latest.sequence >= 0) {
      out.array(3);
      out.bulk(RECORD);
      long token = out.bulkOfLength(TOKEN_BYTES);
      Mem.putLong(token, writer.high());
      Mem.putLong(token + Long.BYTES, writer.low());
      Mem.putLong(token + 2 * Long.BYTES, Long.reverseBytes(latest.sequence));
      out.bulk(latest.reply);
    }
  }

  public static long sequence(long token) {
    return Long.reverseBytes(Mem.getLong(token + 2 * Long.BYTES));
  }

  private Stripe stripeOf(Writer writer) {
    return stripes[(writer.hashCode() * 0x9e3779b9) >>> Integer.numberOfLeadingZeros(STRIPES - 1)];
  }

  private final class Stripe {
    Map<Writer, Latest> young = new HashMap<>();
    Map<Writer, Latest> old = new HashMap<>();
    long youngBytes;
    long turnedAt = nanoTime.getAsLong();
    int forgetfulTurns;

    /** Returns the writer's record, moved to the young generation or made there. */
    Latest find(Writer writer) {
      long now = nanoTime.getAsLong();
      boolean full = youngBytes > GENERATION_BYTES / STRIPES;
      if (full || now - turnedAt >= TURN_NANOS) {
        turn(now, full);
      }
      Latest latest = young.get(writer);
      if (latest == null) {
        latest = old.remove(writer);
        latest = latest == null ? new Latest() : latest;
        young.put(writer, latest);
        youngBytes += OVERHEAD + latest.reply.length;
      }
      return latest;
    }

    private void turn(long now, boolean early) {
      old.values().removeIf(latest -> !latest.running);
      Map<Writer, Latest> next = new HashMap<>(old);
      old = young;
      young = next;
      youngBytes = 0;
      turnedAt = now;
      forgetfulTurns = early ? 2 : Math.max(0, forgetfulTurns - 1);
    }
  }
}
