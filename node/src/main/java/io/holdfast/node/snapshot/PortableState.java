package io.holdfast.node.snapshot;

import io.holdfast.node.command.Command;
import io.holdfast.node.command.Flag;
import io.holdfast.node.exec.Batch;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.memory.Buffer;
import io.holdfast.node.resp.RequestParser;
import io.holdfast.node.state.ReplicatedState;
import io.holdfast.node.text.RespWriter;

/**
 * The part of a shard's replicated state that means the same in any cluster: the commands whose
 * rows say that every shard runs them. Scripts are such, and a shard's slots are not.
 */
record PortableState(Engine engine) implements ReplicatedState {
  @Override
  public void writeTo(RespWriter out) {
    RequestParser parser = RequestParser.forLog(engine.table());
    Batch batch = new Batch();
    try (Buffer all = new Buffer()) {
      engine.shardState().all().stream()
          .filter(state -> !state.equals(engine.shardState().replyRecords())) // It can be large.
          .forEach(state -> state.writePortablyTo(new RespWriter(all)));
      for (long at = all.address(); at < all.end(); at = batch.end(batch.size() - 1)) {
        parser.parse(at, all.end(), true, batch);
        for (int i = 0; i < batch.size(); i++) {
          Command command = batch.command(i);
          if (command != null && command.is(Flag.EVERY_SHARD)) {
            batch.args(i).writeTo(out);
          }
        }
      }
    } finally {
      batch.close();
    }
  }

  @Override
  public void clear() {} // It is only a view.
}
