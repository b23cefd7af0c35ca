package io.holdfast.ops.bench;

import io.holdfast.protocol.Address;
import io.holdfast.protocol.Credentials;
import io.holdfast.protocol.Tls;
import io.holdfast.protocol.resp.Resp;
import io.holdfast.protocol.resp.RespEncoder;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import java.io.Closeable;
import java.io.IOException;
import java.net.InetSocketAddress;
import java.net.StandardSocketOptions;
import java.nio.ByteBuffer;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;
import java.nio.channels.SocketChannel;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Future;
import org.HdrHistogram.Histogram;

/**
 * Connections to one server, driven from one thread. Each sends a batch, awaits all its replies and
 * sends the next: at once, or else on a fixed schedule.
 *
 * <p>On a schedule, latency counts from when a batch was due, not from when it could be sent, and
 * no batch is skipped. So a stall is charged to every request that it delayed: there is no
 * coordinated omission.
 */
public final class Load implements Closeable {
  /**
   * What a run did.
   *
   * @param misses the nulls and empty arrays among the replies
   * @param latency of whole batches, in microseconds
   */
  public record Result(long requests, long misses, double seconds, Histogram latency) {
    public double perSecond() {
      return requests / seconds;
    }
  }

  private final Address server;
  private final Credentials credentials;
  private final Selector selector = Selector.open();
  private final ByteBuffer input = ByteBuffer.allocateDirect(Wire.READ_BYTES);
  private final List<SocketChannel> channels = new ArrayList<>();
  private final List<Line> senders = new ArrayList<>();
  private int subscribers;

  public Load(Address server, Credentials credentials, int connections) throws IOException {
    this.server = server;
    this.credentials = credentials;
    try {
      for (int i = 0; i < connections; i++) {
        senders.add(register(connect()));
      }
    } catch (IOException | IllegalArgumentException e) {
      close();
      throw e;
    }
  }

  /**
   * Adds connections that listen to a channel. From now on each request must publish one message of
   * this size there, and is not done until all of them have it.
   */
  public void subscribe(int count, String channel, int messageBytes) throws IOException {
    String message =
        "*3\r\n$7\r\nmessage\r\n$%d\r\n%s\r\n$%d\r\n%s\r\n"
            .formatted(channel.length(), channel, messageBytes, "m".repeat(messageBytes));
    for (int i = 0; i < count; i++) {
      Wire wire = connect();
      call(wire, "SUBSCRIBE", channel);
      register(wire).listenFor(new UniformReplies(message));
      subscribers++;
    }
  }

  /** Sends this many requests, as fast as it can. */
  public Result send(Requests requests, int pipeline, long count) throws IOException {
    return newRun(requests, pipeline, 0).sending(count);
  }

  /** Sends requests for this long: as fast as it can if {@code rate} a second is 0. */
  public Result run(Requests requests, int pipeline, Duration time, double rate)
      throws IOException {
    return newRun(requests, pipeline, rate).lasting(time);
  }

  /**
   * Sends requests for as long as some other work takes. That work may need this core, so the
   * thread sleeps where it would spin, which adds a timer's slack to the latencies.
   */
  public Result runBeside(Future<?> work, Requests requests, int pipeline, double rate)
      throws IOException {
    return newRun(requests, pipeline, rate).beside(work);
  }

  private Run newRun(Requests requests, int pipeline, double rate) {
    return new Run(selector, input, senders, subscribers, requests, pipeline, rate);
  }

  private Wire connect() throws IOException {
    SocketChannel channel = SocketChannel.open(new InetSocketAddress(server.host(), server.port()));
    channels.add(channel);
    channel.setOption(StandardSocketOptions.TCP_NODELAY, true);
    Tls tls = credentials.tls();
    Wire wire = tls == null ? new Wire(channel) : new TlsWire(channel, tls, server, input);
    if (credentials.hasPassword()) {
      call(wire, "AUTH", credentials.password());
    }
    return wire;
  }

  /** Runs one command, on a channel that is still blocking. */
  private void call(Wire wire, Object... words) throws IOException {
    ByteBuf command = Unpooled.buffer();
    RespEncoder.write(Resp.command(words), 2, command);
    wire.write(command.nioBuffer());
    Replies reply = new RespReplies();
    do {
      wire.read(input.clear());
    } while (reply.count(input, input.position()) == 0);
  }

  private Line register(Wire wire) throws IOException {
    SelectionKey key =
        wire.channel.configureBlocking(false).register(selector, SelectionKey.OP_READ);
    Line line = new Line(wire, key);
    key.attach(line);
    return line;
  }

  @Override
  public void close() throws IOException {
    selector.close();
    for (SocketChannel channel : channels) {
      channel.close();
    }
  }
}
