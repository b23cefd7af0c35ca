package io.holdfast.benchmarks.sections;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.holdfast.node.cluster.ServingState;
import io.holdfast.node.command.Reply;
import io.holdfast.node.commands.strings.CounterCommands;
import io.holdfast.node.commands.strings.StringCommands;
import io.holdfast.node.exec.Batch;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.exec.Executor;
import io.holdfast.node.exec.ReplyConditions;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.node.resp.RequestParser;
import io.holdfast.node.session.Session;
import io.holdfast.node.state.Clock;
import io.holdfast.node.store.EvictionPolicy;
import io.holdfast.node.store.Store;
import io.holdfast.ops.bench.Requests;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** A node's parser, executors and store in this process, fed from memory as a worker feeds them. */
final class BareEngine implements AutoCloseable {
  private static final long MEMORY = 2L << 30;
  private static final int PIPELINE = 64;

  private final Engine engine;
  private final List<Executor> executors;

  BareEngine(int threads) {
    Store store = new Store(MEMORY, threads, EvictionPolicy.ALLKEYS_LRU);
    engine = new Engine(store, new Clock(System::currentTimeMillis), new ReplicationLog(0));
    engine.table().add(StringCommands.FAMILY);
    engine.table().add(CounterCommands.FAMILY);
    engine.admission().setServingState(new ServingState(ServingState.Mode.MASTER, Long.MAX_VALUE));
    executors =
        IntStream.range(0, threads).mapToObj(i -> new Executor(engine, i, () -> {})).toList();
  }

  void fill(Requests requests, int count) {
    try (Client client = new Client(executors.getFirst(), requests)) {
      for (int done = 0; done < count; done += PIPELINE) {
        client.runBatch();
      }
    }
  }

  /** Runs a stream of requests on each thread. */
  double perSecond(Supplier<Requests> requests, Duration time) {
    List<CompletableFuture<Double>> rates =
        executors.stream()
            .map(
                executor ->
                    CompletableFuture.supplyAsync(
                        () -> perSecond(executor, requests.get(), time),
                        Thread.ofPlatform()::start))
            .toList();
    return rates.stream().mapToDouble(CompletableFuture::join).sum();
  }

  private double perSecond(Executor executor, Requests requests, Duration time) {
    try (Client client = new Client(executor, requests)) {
      long start = System.nanoTime();
      long done = 0;
      for (long end = start + time.toNanos(); System.nanoTime() - end < 0; done += PIPELINE) {
        client.runBatch();
      }
      return done * 1e9 / (System.nanoTime() - start);
    }
  }

  @Override
  public void close() {
    executors.forEach(Executor::close);
    engine.store().close();
  }

  private final class Client implements AutoCloseable {
    private final Executor executor;
    private final ReplyConditions conditions = new ReplyConditions();
    private final Requests requests;
    private final ByteBuffer input;
    private final long address;
    private final RequestParser parser = new RequestParser(engine.table());
    private final Session session =
        engine.sessions().open(Session.Link.NOBODY, engine.clock().millis());

    Client(Executor executor, Requests requests) {
      this.executor = executor;
      this.requests = requests;
      input = requests.newBatch(PIPELINE);
      address = MemorySegment.ofBuffer(input.clear()).address();
      session.login.reset(true);
    }

    void runBatch() {
      requests.next(input, PIPELINE);
      Batch batch = executor.batch();
      Reply reply = executor.reply();
      executor.beginTurn(conditions, null, Reply.LONGEST);
      reply.buffer().truncate(0);
      for (long at = address, end = at + input.limit();
          at < end;
          at = batch.end(batch.size() - 1)) {
        parser.parse(at, end, true, batch);
        batch.prefetch(engine.store(), session.db);
        for (int i = 0; i < batch.size(); i++) {
          while (executor.execute(session, batch.command(i), batch.args(i), reply)
              != Executor.Outcome.DONE) {
            Thread.onSpinWait(); // The other thread has the partition.
          }
        }
      }
      if (executor.refusals().errors() > 0) {
        throw new IllegalStateException(
            "the engine answered "
                + new String(reply.buffer().toBytes(), UTF_8).lines().findFirst().orElse(""));
      }
    }

    @Override
    public void close() {
      engine.sessions().close(session);
    }
  }
}
