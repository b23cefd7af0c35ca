package io.holdfast.node.disk;

import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.disk.SnapshotFile.Header;
import io.holdfast.node.exec.Engine;
import java.io.IOException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A snapshot with no log after it: under {@code memory}, or at a stop when the log is no good. It
 * deletes any log, so there must be no generation when it takes its place.
 */
final class LoneSnapshot implements Saver.Plan {
  private final Storage storage;
  private final Engine engine;
  private final Supplier<@Nullable SnapshotLabel> labels;
  private final boolean atShutdown;

  /** {@code labels} is asked as the snapshot begins. Null means that there is no whole data. */
  LoneSnapshot(
      Storage storage,
      Engine engine,
      Supplier<@Nullable SnapshotLabel> labels,
      boolean atShutdown) {
    this.storage = storage;
    this.engine = engine;
    this.labels = labels;
    this.atShutdown = atShutdown;
  }

  @Override
  public @Nullable Header begin() {
    SnapshotLabel label = labels.get();
    if (label == null || (!atShutdown && storage.keepsLog())) {
      return null;
    }
    return new Header(
        label,
        engine.log().context(),
        storage.incarnation(),
        atShutdown,
        System.currentTimeMillis(),
        Generation.newId(),
        !atShutdown || storage.wasRequested(),
        engine.store().size() == 0);
  }

  @Override
  public boolean mayInstall() throws IOException {
    if (atShutdown && labels.get() == null) {
      throw new IOException("the stop has been refused");
    }
    return true;
  }

  @Override
  public boolean continuesFiles() {
    return false;
  }

  @Override
  public void installed(long bytes) {
    if (!atShutdown) {
      storage.savedOnRequest();
    }
  }

  @Override
  public void failed(IOException cause, boolean installing) {} // No log depends on it.
}
