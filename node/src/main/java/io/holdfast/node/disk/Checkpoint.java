package io.holdfast.node.disk;

import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.disk.SnapshotFile.Header;
import io.holdfast.node.exec.Engine;
import io.holdfast.node.log.LogCursor;
import io.holdfast.protocol.cluster.DiskFault.Kind;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot that the log continues. It begins a generation if there is none, and otherwise lets
 * the older segments go.
 *
 * <p>It takes its place only when the log is flushed up to it, so that the two never have a gap
 * between them. A later one also waits until its offset has committed: a snapshot cannot be cut
 * back. On a full disk it does not, since a replica then stops following and hears of no more
 * commits. At worst that costs it a full sync.
 */
final class Checkpoint implements Saver.Plan {
  private final Storage storage;
  private final Engine engine;
  private final boolean requested;
  private @Nullable Generation generation;
  private long offset;

  Checkpoint(Storage storage, Engine engine, boolean requested) {
    this.storage = storage;
    this.engine = engine;
    this.requested = requested;
  }

  @Override
  public @Nullable Header begin() {
    Generation current = storage.generationToSave();
    if (current == null) {
      return null;
    }
    generation = current;
    offset = engine.log().tail();
    current.writer().setCeiling(offset + DiskSpace.allowance(engine.store().pool().used()));
    Mark mark = current.writer().mark();
    SnapshotLabel label = mark.labelAt(offset);
    long now = System.currentTimeMillis();
    return new Header(
        label,
        engine.log().context(),
        mark.incarnation(),
        false,
        now,
        current.id(),
        requested,
        engine.store().size() == 0);
  }

  @Override
  public boolean mayInstall() throws IOException {
    Generation current = generation;
    if (current == null || !storage.isCurrent(current)) {
      throw new IOException("the log that it belongs to has ended");
    }
    current.flusher().hurry();
    return current.flusher().flushed() >= offset
        && current.flusher().hasFlushedMark()
        && (!current.isInstalled()
            || storage.committed() >= offset
            || storage.health().has(Kind.FULL));
  }

  @Override
  public boolean continuesFiles() {
    return generation != null && generation.isInstalled();
  }

  @Override
  public void installed(long bytes) {
    if (generation != null) {
      generation.writer().setCeiling(LogCursor.NOWHERE);
      storage.installed(generation, offset, bytes);
    }
  }

  @Override
  public void failed(IOException cause, boolean installing) throws IOException {
    if (generation == null) {
      return;
    }
    generation.writer().setCeiling(LogCursor.NOWHERE);
    if (installing) {
      storage.fail(generation, cause);
    } else if (!generation.isInstalled()) {
      storage.abandon(generation, cause);
    }
  }
}
