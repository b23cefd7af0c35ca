package io.holdfast.client;

import io.holdfast.protocol.Transport;
import io.netty.channel.EventLoop;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** A client's threads, all daemons: one for I/O, and some on demand for steps that block. */
final class Threads {
  private static final int MAX_WORKERS = 64;

  private final EventLoopGroup group =
      new MultiThreadIoEventLoopGroup(1, named("io"), Transport.BEST.ioHandlers());
  private final EventLoop io = group.next();

  // With every worker busy, or once closed, the submitter does the work, so none is ever dropped.
  private final ExecutorService workers =
      new ThreadPoolExecutor(
          0,
          MAX_WORKERS,
          5,
          TimeUnit.SECONDS,
          new SynchronousQueue<>(),
          named("worker"),
          (task, pool) -> task.run());

  static ThreadFactory named(String job) {
    return new DefaultThreadFactory("holdfast-client-" + job, true);
  }

  EventLoop io() {
    return io;
  }

  /** Runs a tidying task on the I/O thread, unless that has ended and taken everything with it. */
  void onIoThread(Runnable task) {
    try {
      io.execute(task);
    } catch (RejectedExecutionException e) {
      if (!io.isShuttingDown()) {
        throw e;
      }
    }
  }

  void inBackground(Runnable task) {
    workers.execute(task);
  }

  /** Throws if the caller is about to wait for the very thread it runs on. */
  void checkMayBlock() {
    if (io.inEventLoop()) {
      throw new IllegalStateException(
          "a blocking call cannot be made from a future's callback on the client's I/O thread;"
              + " use async() or one of CompletableFuture's *Async methods");
    }
  }

  /** Runs a last task on the I/O thread, then ends the threads. */
  @SuppressWarnings("FutureReturnValueIgnored") // The I/O thread cannot wait for itself.
  void close(Runnable last) {
    io.execute(last);
    group.shutdownGracefully(0, 1, TimeUnit.SECONDS);
    if (!io.inEventLoop()) {
      group.terminationFuture().awaitUninterruptibly(2, TimeUnit.SECONDS);
    }
    workers.shutdown();
  }
}
