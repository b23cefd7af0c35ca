package io.holdfast.protocol;

import io.netty.channel.IoHandle;
import io.netty.channel.IoHandler;
import io.netty.channel.IoHandlerContext;
import io.netty.channel.IoHandlerFactory;
import io.netty.channel.IoOps;
import io.netty.channel.IoRegistration;
import io.netty.channel.epoll.EpollIoOps;

/**
 * Netty's epoll, with sockets that can wait for room again after they have waited for nothing.
 *
 * <p>Since netty/netty#16689, a socket with no events of interest is taken out of the epoll set,
 * and the next attempt to wait for one fails. That is the state of a client that has shut its side
 * and is owed a large reply. So such a socket stays in the set, edge-triggered, which also reports
 * a hang-up only once.
 */
record RevivableEpoll(IoHandler epoll) implements IoHandler {
  static IoHandlerFactory around(IoHandlerFactory plain) {
    return executor -> new RevivableEpoll(plain.newHandler(executor));
  }

  @Override
  public IoRegistration register(IoHandle handle) throws Exception {
    return new Registration(epoll.register(handle));
  }

  @Override
  public void initialize() {
    epoll.initialize();
  }

  @Override
  public int run(IoHandlerContext context) {
    return epoll.run(context);
  }

  @Override
  public void prepareToDestroy() {
    epoll.prepareToDestroy();
  }

  @Override
  public void destroy() {
    epoll.destroy();
  }

  @Override
  public void wakeup() {
    epoll.wakeup();
  }

  @Override
  public boolean isCompatible(Class<? extends IoHandle> handleType) {
    return epoll.isCompatible(handleType);
  }

  private record Registration(IoRegistration plain) implements IoRegistration {
    @Override
    public long submit(IoOps ops) {
      return plain.submit(EpollIoOps.NONE.equals(ops) ? EpollIoOps.EPOLLET : ops);
    }

    @Override
    @SuppressWarnings("TypeParameterUnusedInFormals") // Netty's signature.
    public <T> T attachment() {
      return plain.attachment();
    }

    @Override
    public boolean isValid() {
      return plain.isValid();
    }

    @Override
    public boolean cancel() {
      return plain.cancel();
    }
  }
}
