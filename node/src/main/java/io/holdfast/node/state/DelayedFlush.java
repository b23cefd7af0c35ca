package io.holdfast.node.state;

import io.holdfast.node.text.RespWriter;

/**
 * When database 0 is to be emptied, as memcached's {@code flush_all} can ask. From that time until
 * it is done, a master runs no command, so the flush takes exactly what was written before it.
 */
public final class DelayedFlush implements ReplicatedState {
  /** The log's command that sets the time. */
  public static final String COMMAND = "hf.flushat";

  public static final long NONE = Long.MAX_VALUE;

  private volatile long time = NONE;

  /** In milliseconds since the epoch, or {@link #NONE}. */
  public long time() {
    return time;
  }

  public boolean isPending() {
    return time != NONE;
  }

  public boolean isDue(long now) {
    return now >= time;
  }

  /** Replaces any earlier time. The caller holds every partition. */
  public void setTime(long epochMillis) {
    time = epochMillis;
  }

  @Override
  public void writeTo(RespWriter out) {
    if (time != NONE) {
      writeTime(out);
    }
  }

  /** Writes the command that sets the present time, or cancels the flush if there is none. */
  public void writeTime(RespWriter out) {
    out.array(2);
    out.bulk(COMMAND);
    out.bulkLong(time);
  }

  @Override
  public void clear() {
    time = NONE;
  }
}
