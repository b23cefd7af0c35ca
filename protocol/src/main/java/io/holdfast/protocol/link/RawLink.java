package io.holdfast.protocol.link;

import io.holdfast.protocol.Json;
import io.netty.channel.Channel;

/** A link that the other end has accepted: its answer, and a channel that is now the dialer's. */
public final class RawLink {
  private final Channel channel;
  private final byte[] answer;

  RawLink(Channel channel, byte[] answer) {
    this.channel = channel;
    this.answer = answer;
  }

  public Channel channel() {
    return channel;
  }

  public <T> T answer(Class<T> type) {
    return Json.read(answer, type);
  }
}
