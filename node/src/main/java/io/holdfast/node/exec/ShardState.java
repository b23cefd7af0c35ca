package io.holdfast.node.exec;

import io.holdfast.node.state.DelayedFlush;
import io.holdfast.node.state.ReplicatedState;
import io.holdfast.node.state.ReplyRecords;
import io.holdfast.node.state.TokenCounter;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;

/** All that the log changes besides keys, and that a snapshot therefore carries. */
public final class ShardState {
  private final ReplyRecords replyRecords = new ReplyRecords(System::nanoTime);
  private final DelayedFlush delayedFlush = new DelayedFlush();
  private final TokenCounter tokens = new TokenCounter();
  private final PopsInDoubt popsInDoubt = new PopsInDoubt();
  private final PopSettler popSettler;
  private final List<ReplicatedState> all =
      new CopyOnWriteArrayList<>(List.of(replyRecords, delayedFlush, tokens, popsInDoubt));

  ShardState(Engine engine) {
    popSettler = new PopSettler(engine, popsInDoubt);
  }

  public void add(ReplicatedState state) {
    all.add(state);
  }

  public List<ReplicatedState> all() {
    return all;
  }

  public ReplyRecords replyRecords() {
    return replyRecords;
  }

  public DelayedFlush delayedFlush() {
    return delayedFlush;
  }

  public TokenCounter tokens() {
    return tokens;
  }

  public PopsInDoubt popsInDoubt() {
    return popsInDoubt;
  }

  public PopSettler popSettler() {
    return popSettler;
  }
}
