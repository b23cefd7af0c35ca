package io.holdfast.node.replication;

import io.holdfast.node.exec.Executor;
import io.holdfast.node.fuzz.Subject;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.memory.GuardedBytes;
import io.holdfast.node.snapshot.Replayer;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import java.io.ByteArrayOutputStream;
import java.io.IOException;

/**
 * A replica's stream: frames, the records in them, and the commands that those run. An input that
 * begins with a kind of frame is the stream itself; any other is the log, which is framed for it.
 */
public final class LogTarget extends FrameReader {
  private static final GuardedBytes INPUT = new GuardedBytes();

  private final ByteArrayOutputStream log = new ByteArrayOutputStream();
  private final Executor executor;
  private final Replayer replayer;
  private int applied;

  private LogTarget(Executor executor) {
    Replayer.wipe(executor);
    this.executor = executor;
    this.replayer = Replayer.ofLog(executor.engine(), new ReplicationLog.Context(0, 1));
  }

  /** Starting the node is slow under instrumentation, and must not count as an input's time. */
  public static void fuzzerInitialize() throws IOException {
    Subject.get();
  }

  public static void fuzzerTestOneInput(byte[] data) throws IOException {
    boolean framed = data.length > 0 && Byte.toUnsignedInt(data[0]) < Frame.values().length;
    ByteBuf stream = framed ? Unpooled.wrappedBuffer(data) : inFrames(data);
    Subject.get()
        .holdingAllLocks(
            executor -> {
              try {
                new LogTarget(executor).channelRead(null, stream);
              } catch (Frame.Unknown | Replayer.BadRecord _) {
                // The proper end of a malformed input.
              }
            });
    Subject.get().check();
  }

  private static ByteBuf inFrames(byte[] log) {
    ByteBuf stream = Unpooled.buffer();
    int step = 16 + log.length % 200;
    for (int at = 0; at < log.length; at += step) {
      int length = Math.min(step, log.length - at);
      Frame.LOG.write(length, stream);
      stream.writeBytes(log, at, length);
    }
    return stream;
  }

  @Override
  protected void received(Frame frame, long value) {}

  @Override
  protected void received(Frame frame, ByteBuf bytes) {
    log.writeBytes(ByteBufUtil.getBytes(bytes));
    bytes.release();
    long start = INPUT.place(log.toByteArray(), applied, log.size());
    long end = replayer.apply(start, INPUT.end(), executor);
    if (end < start || end > INPUT.end()) {
      throw new AssertionError("the records end outside the input");
    }
    applied += (int) (end - start);
  }
}
