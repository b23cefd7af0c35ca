package io.holdfast.ops.bench;

import io.holdfast.protocol.Address;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.List;
import org.HdrHistogram.Histogram;

/**
 * Drives a server from one thread. Each connection sends a batch, awaits all its replies and sends
 * the next: at once, or else on a fixed schedule.
 *
 * <p>On a schedule, latency counts from when a batch was due, not from when it could be sent. So a
 * stall is charged to every request that it delayed: there is no coordinated omission.
 */
public final class Load implements Closeable {
  private static final long STALL_MILLIS = 30_000;

  /** {@code latency} is of whole batches, in microseconds. */
  public record Result(long requests, double seconds, Histogram latency) {
    public double perSecond() {
      return requests / seconds;
    }
  }

  private static final class Line {
    final SelectionKey key;
    final ReplyCounter replies = new ReplyCounter();
    ByteBuffer unsent = ByteBuffer.allocate(0);
    int awaited;
    int partialReply;
    long dueAt;

    Line(SelectionKey key) {
      this.key = key;
    }

    SocketChannel channel() {
      return (SocketChannel) key.channel();
    }
  }

  private final Selector selector = Selector.open();
  private final List<Line> lines = new ArrayList<>();
  private final ByteBuffer input = ByteBuffer.allocate(256 << 10);

  /** {@code password} is empty for none. */
  public Load(Address server, String password, int connections) throws IOException {
    try {
      for (int i = 0; i < connections; i++) {
        connect(server, password);
      }
    } catch (IOException | IllegalArgumentException e) {
      close();
      throw e;
    }
  }

  /** Sends each request once. */
  public void sendAll(Requests requests, int pipeline) throws IOException {
    new Run(requests, pipeline, requests.count(), Long.MAX_VALUE / 2, 0).finish();
  }

  /** Goes round the requests for this long: as fast as it can if {@code rate} a second is 0. */
  public Result run(Requests requests, int pipeline, Duration time, double rate)
      throws IOException {
    long interval = rate == 0 ? 0 : (long) (1e9 * pipeline * lines.size() / rate);
    return new Run(requests, pipeline, Long.MAX_VALUE, time.toNanos(), interval).finish();
  }

  private void connect(Address server, String password) throws IOException {
    SocketChannel channel = SocketChannel.open(new InetSocketAddress(server.host(), server.port()));
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    if (!password.isEmpty()) {
      int length = password.getBytes(StandardCharsets.UTF_8).length;
      channel.write(
          StandardCharsets.UTF_8.encode(
              "*2\r\n$4\r\nAUTH\r\n$" + length + "\r\n" + password + "\r\n"));
      channel.read(input.clear());
      new ReplyCounter().count(input.array(), input.position());
    }
    Line line = new Line(channel.configureBlocking(false).register(selector, SelectionKey.OP_READ));
    line.key.attach(line);
    lines.add(line);
  }

  @Override
  public void close() throws IOException {
    for (Line line : lines) {
      line.channel().close();
    }
    selector.close();
  }

  private final class Run {
    private final Requests requests;
    private final int pipeline;
    private final long most;
    private final long start = System.nanoTime();
    private final long end;
    private final long interval;
    private final Histogram latency = new Histogram(3);
    private final ArrayDeque<Line> resting = new ArrayDeque<>();
    private long sent;
    private int busy;

    Run(Requests requests, int pipeline, long most, long nanos, long interval) {
      this.requests = requests;
      this.pipeline = pipeline;
      this.most = most;
      this.end = start + nanos;
      this.interval = interval;
    }

    Result finish() throws IOException {
      for (Line line : lines) {
        line.unsent = requests.newView();
        line.dueAt = start + interval * resting.size() / lines.size();
        resting.add(line);
      }
      while (sendWhatIsDue()) {
        if (!resting.isEmpty()) {
          selector.selectNow(); // Timers are too coarse for the schedule.
        } else if (selector.select(STALL_MILLIS) == 0) {
          throw new IOException("the server has not answered for " + STALL_MILLIS / 1000 + " s");
        }
        for (SelectionKey key : selector.selectedKeys()) {
          serve((Line) key.attachment());
        }
        selector.selectedKeys().clear();
      }
      return new Result(sent, (System.nanoTime() - start) / 1e9, latency);
    }

    /** Returns whether anything is still to come. */
    private boolean sendWhatIsDue() throws IOException {
      long now = System.nanoTime();
      for (int left = resting.size(); left > 0; left--) {
        Line line = resting.remove();
        if (line.dueAt - now > 0) {
          resting.add(line);
        } else {
          send(line);
        }
      }
      return busy > 0 || !resting.isEmpty();
    }

    private void send(Line line) throws IOException {
      if (sent < most && line.dueAt - end < 0) {
        line.awaited = requests.select((int) (sent % requests.count()), pipeline, line.unsent);
        sent += line.awaited;
        busy++;
        write(line);
      }
    }

    private void serve(Line line) throws IOException {
      if (line.unsent.hasRemaining()) {
        write(line);
      }
      if (line.channel().read(input.clear()) < 0) {
        throw new IOException("the server closed a connection");
      }
      int answered = countReplies(line);
      line.awaited -= answered;
      if (answered > 0 && line.awaited == 0) {
        long now = System.nanoTime();
        latency.recordValue((now - line.dueAt) / 1000);
        busy--;
        line.dueAt = interval == 0 ? now : line.dueAt + interval;
        if (line.dueAt - now > 0) {
          resting.add(line);
        } else {
          send(line);
        }
      }
    }

    private int countReplies(Line line) {
      int each = requests.replyBytes();
      if (each == 0) {
        return line.replies.count(input.array(), input.position());
      }
      int received = line.partialReply + input.position();
      line.partialReply = received % each;
      return received / each;
    }

    private static void write(Line line) throws IOException {
      line.channel().write(line.unsent);
      boolean more = line.unsent.hasRemaining();
      line.key.interestOps(SelectionKey.OP_READ | (more ? SelectionKey.OP_WRITE : 0));
    }
  }
}
