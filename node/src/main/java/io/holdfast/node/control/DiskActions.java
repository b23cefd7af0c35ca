package io.holdfast.node.control;

import io.holdfast.node.cluster.DiskAction;
import io.holdfast.node.cluster.WritePolicy;
import io.holdfast.node.disk.Recovery;
import io.holdfast.node.disk.Storage;
import java.io.UncheckedIOException;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * Carries out what either state machine asks of the files.
 *
 * @param onCrash hears of anything after which the node cannot go on
 */
public record DiskActions(Storage storage, Recovery recovery, Consumer<Throwable> onCrash) {
  /** What a new machine may take to be in force. */
  WritePolicy startingPolicy() {
    return new WritePolicy(storage.level(), 0);
  }

  void perform(DiskAction action) {
    switch (action) {
      case DiskAction.SetDurability set -> storage.setDurability(set.level());
      case DiskAction.Committed(long offset) -> storage.setCommitted(offset);
      case DiskAction.CutBack(long offset) -> watch(recovery.cutBack(offset));
      case DiskAction.KeepOldFiles _ -> storage.keepOldFiles();
    }
  }

  @SuppressWarnings("FutureReturnValueIgnored") // This is what looks at the outcome.
  void watch(CompletableFuture<Void> loading) {
    loading.exceptionally(
        failure -> {
          switch (failure.getCause()) {
            case CancellationException _ -> {}
            case UncheckedIOException explained -> onCrash.accept(explained.getCause());
            case null, default -> onCrash.accept(failure);
          }
          return null;
        });
  }
}
