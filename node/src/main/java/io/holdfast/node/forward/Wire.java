package io.holdfast.node.forward;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.server.Input;
import io.holdfast.node.server.Listener;
import io.holdfast.node.server.NativeBytes;
import io.holdfast.protocol.cluster.Member;
import io.holdfast.protocol.cluster.NodeInfo;
import io.holdfast.protocol.link.Channels;
import io.holdfast.protocol.link.RawLink;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.Channel;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.socket.DuplexChannel;
import java.io.IOException;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One link of a {@link Pipe} to one master, from its dialling on. Once closed it says nothing. */
final class Wire extends ChannelInboundHandlerAdapter {
  private static final Logger LOG = LoggerFactory.getLogger(Wire.class);

  private final Forwarder forwarder;
  private final Pipe pipe;
  private final Member master;
  private final Input input;
  private final Buffer output = new Buffer();
  private @Nullable Channel channel;
  private long heardAt;
  private boolean windingUp;
  private boolean closed;

  Wire(Forwarder forwarder, Pipe pipe, NodeInfo master) {
    this.forwarder = forwarder;
    this.pipe = pipe;
    this.master = master.member();
    this.input = new Input(forwarder.worker());
    String cluster = forwarder.routes().map().clusterId();
    forwarder
        .dialer()
        .dial(
            forwarder.worker().loop(),
            master.address(),
            Routing.PURPOSE,
            new Routing.Opening(Frames.VERSION, cluster, master.id()),
            this::opened,
            why -> {
              forwarder.cannotDial(why);
              broke();
            });
  }

  Member master() {
    return master;
  }

  boolean isOpen() {
    return channel != null;
  }

  long heardAt() {
    return heardAt;
  }

  void write(Buffer frames) {
    if (output.isEmpty()) {
      forwarder.flushLater(pipe);
    }
    output.append(frames.address(), frames.size());
  }

  void flush() {
    Channel open = channel;
    if (open != null && !output.isEmpty()) {
      NativeBytes.writeInSlices(NativeBytes.drain(output, open.alloc()), open);
      open.flush();
    }
  }

  /** Tells the master at once that the last reply has reached its client. */
  void confirm() {
    if (isOpen() && !windingUp) {
      Frames.addDelivered(output);
      flush();
    }
  }

  /** Shuts this side once all has been sent. No reply can be confirmed later, so it is done now. */
  @SuppressWarnings("FutureReturnValueIgnored") // The link closes either way.
  void windUp() {
    windingUp = true;
    if (channel instanceof DuplexChannel open && !open.isOutputShutdown()) {
      Frames.addDelivered(output);
      flush();
      open.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(_ -> open.shutdownOutput());
    }
  }

  void close() {
    closed = true;
    input.close();
    output.close();
    if (channel != null) {
      Channels.close(channel);
    }
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object message) {
    if (closed) {
      ((ByteBuf) message).release();
      return;
    }
    heardAt = forwarder.now();
    input.receive((ByteBuf) message);
    long at = input.start();
    long end = input.end();
    while (Frames.isWhole(at, end)) {
      int length = Frames.length(at);
      pipe.received(Frames.kind(at), at + Frames.ANSWER_HEADER, length - Frames.ANSWER_HEADER);
      if (closed) {
        return;
      }
      at += length;
    }
    input.consumeTo(at);
    input.endUse();
  }

  @Override
  public void channelInactive(ChannelHandlerContext context) {
    broke();
  }

  @Override
  public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
    if (!(cause instanceof IOException)) {
      LOG.warn("Dropping the link to shard {}", pipe.shard(), cause);
    }
    Channels.close(context.channel());
  }

  private void opened(RawLink link) {
    if (closed) {
      Channels.close(link.channel());
      return;
    }
    channel = link.channel();
    heardAt = forwarder.now();
    Listener.configure(link.channel());
    link.channel().pipeline().addLast(this);
    pipe.opened(this);
    if (windingUp) {
      windUp();
    }
  }

  private void broke() {
    if (!closed && !forwarder.worker().loop().isShuttingDown()) {
      pipe.lose(isOpen());
    }
  }
}
