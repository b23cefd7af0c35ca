package io.holdfast.node.fuzz;

import ch.qos.logback.classic.Level;
import ch.qos.logback.classic.Logger;
import ch.qos.logback.classic.spi.ILoggingEvent;
import ch.qos.logback.classic.spi.ThrowableProxy;
import ch.qos.logback.core.AppenderBase;
import io.holdfast.node.Node;
import io.holdfast.node.NodeConfig;
import io.holdfast.node.exec.Call;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.server.Workers;
import io.holdfast.protocol.cluster.Durability;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Consumer;
import org.slf4j.LoggerFactory;

/** The node that fuzz targets sender. One serves every input, and each target empties it first. */
public final class Subject implements AutoCloseable {
  private static final long MEMORY = 8 << 20;

  private static final Logger HANDLERS = (Logger) LoggerFactory.getLogger(Call.class);
  private static Subject shared;

  private final Path dir = Files.createTempDirectory("holdfast-fuzz");

  /** A node with one thread has locks that no second thread may use. */
  private final Node node =
      Node.start(
          NodeConfig.in(dir).threads(2).maxMemory(MEMORY).durability(Durability.MEMORY).build());

  private final AtomicReference<Throwable> fault = new AtomicReference<>();
  private final Workers workers = new Workers(node.engine(), 1, (_, cause) -> fault.set(cause));
  private final Executor executor = new Executor(node.engine(), 0, () -> {});

  /** A handler's bug costs a client only an error reply, so it shows in the log alone. */
  private final AppenderBase<ILoggingEvent> errors =
      new AppenderBase<>() {
        @Override
        protected void append(ILoggingEvent event) {
          if (event.getLevel().equals(Level.ERROR)
              && event.getThrowableProxy() instanceof ThrowableProxy proxy) {
            fault.set(proxy.getThrowable());
          }
        }
      };

  private Subject() throws IOException {
    errors.start();
    HANDLERS.addAppender(errors);
  }

  public static Subject get() throws IOException {
    if (shared == null) {
      shared = new Subject();
    }
    return shared;
  }

  public Engine engine() {
    return node.engine();
  }

  public Workers workers() {
    return workers;
  }

  /** For the calling thread, where a fuzzer sees its coverage and its failures. */
  public Executor executor() {
    return executor;
  }

  public void holdingAllLocks(Consumer<Executor> work) {
    while (!executor.withLocks(locks -> locks.wantAll(), () -> work.accept(executor))) {
      Thread.onSpinWait();
    }
  }

  /** Fails if a command has thrown since the last check. */
  public void check() {
    Throwable thrown = fault.getAndSet(null);
    if (thrown != null) {
      throw new AssertionError("a command failed", thrown);
    }
  }

  @Override
  public void close() throws IOException {
    shared = null;
    HANDLERS.detachAppender(errors);
    workers.close();
    executor.close();
    node.close();
    try (var files = Files.walk(dir)) {
      for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(file);
      }
    }
  }
}
