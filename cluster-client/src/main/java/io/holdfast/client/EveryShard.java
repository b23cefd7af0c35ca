package io.holdfast.client;

import io.holdfast.protocol.resp.Resp;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Runs a command about a whole database. A Holdfast node answers for all shards, but each master of
 * a Redis Cluster must be asked.
 */
final class EveryShard {
  private EveryShard() {}

  /** Returns the replies, or throws the first failure once all have ended. */
  static Stream<Resp> ask(HoldfastClient<?> client, Supplier<Command> command) {
    Engine engine = client.engine();
    engine.threads.checkMayBlock();
    List<Call<Resp>> calls = new ArrayList<>();
    Routes routes = engine.router.routes();
    boolean eachForItself = routes.topology().kind() == Topology.Kind.CLUSTER;
    for (int slot : eachForItself ? routes.oneSlotPerMaster() : List.of(0)) {
      Call<Resp> call = client.newCall(command.get().routedTo(slot), reply -> reply);
      call.prefersReplica = false;
      calls.add(call);
      engine.start(call, false);
    }
    Batch.awaitAll(List.copyOf(calls));
    return calls.stream().map(Call::join);
  }
}
