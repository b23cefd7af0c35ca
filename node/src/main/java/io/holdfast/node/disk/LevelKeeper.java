package io.holdfast.node.disk;

import io.holdfast.node.cluster.DiskEvent;
import io.holdfast.node.log.LogCursor;
import io.holdfast.node.log.ReplicationLog;
import io.holdfast.protocol.cluster.Durability;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * Takes a {@link Storage} from one level of durability to another, in the order that {@link
 * io.holdfast.node.cluster.DiskAction.SetDurability} lays down, and tells the machine when each is
 * in force. The storage's lock guards it, except for the level and {@link #isAwaited}.
 */
final class LevelKeeper {
  private final Storage storage;
  private final ReplicationLog log;
  private volatile Durability level;
  private volatile boolean awaited;
  private volatile boolean removing;
  private long removeAt = System.nanoTime();
  private int unanswered;

  /** Where the log ended when acknowledgements began to wait for the disk. */
  private long awaitedFrom;

  /** Has commands logged between one generation and the next too. */
  private @Nullable LogCursor recording;

  LevelKeeper(Storage storage, ReplicationLog log, Durability level) {
    this.storage = storage;
    this.log = log;
    this.level = level;
    this.awaited = keepsLog();
    reviewRecording();
  }

  Durability level() {
    return level;
  }

  boolean keepsLog() {
    return level != Durability.MEMORY;
  }

  /** Whether acknowledgements wait for the disk. */
  boolean isAwaited() {
    return awaited;
  }

  /** Whether the saver is about to remove every file, and so any that is written before then. */
  boolean isRemoving() {
    return removing;
  }

  void ask(Durability next) {
    unanswered++;
    change(next);
  }

  /** For a new machine, which awaits no answer. */
  void startAt(Durability next) {
    unanswered = 0;
    change(next);
  }

  void retryRemoval(long now) {
    if (!keepsLog() && awaited && now - removeAt >= 0) {
      removeFiles();
    }
  }

  /** Takes the next step towards the level, and answers the machine once it is in force. */
  void review() {
    if (keepsLog() ? isLogInForce() : !awaited && !removing) {
      for (; unanswered > 0; unanswered--) {
        storage.health().raise(new DiskEvent.DurabilitySet());
      }
    }
  }

  /** No command may be running. */
  void reviewRecording() {
    if (keepsLog() && recording == null) {
      recording = log.open("durability");
      recording.keepFrom(LogCursor.NOWHERE);
    } else if (!keepsLog() && !awaited && recording != null) {
      recording.close();
      recording = null;
    }
  }

  private void change(Durability next) {
    boolean keptLog = keepsLog();
    level = next;
    if (keptLog && !keepsLog()) {
      storage.endGeneration();
      removeFiles();
    } else if (!keptLog) {
      storage.beginGenerationIfWanted();
    }
    storage.remark();
    review();
  }

  private boolean isLogInForce() {
    Generation current = storage.installed();
    if (current == null && storage.isAttached()) {
      return false;
    }
    if (!awaited) {
      awaited = true;
      log.await(storage);
      awaitedFrom = log.tail();
    }
    if (!storage.namesRun()) {
      // Until here it acknowledged without the disk, which must catch up before it says otherwise.
      if (current != null && current.flusher().flushed() < awaitedFrom) {
        current.flusher().hurry();
        return false;
      }
      storage.nameRun();
    }
    return current == null || current.flusher().hasFlushedMark();
  }

  /** Files that outlived this would pass for all that the run has acknowledged. */
  private void removeFiles() {
    if (!removing) {
      removing = true;
      storage.submit(this::remove);
    }
  }

  private void remove() {
    boolean removed = false;
    try {
      storage.saver().replaceFiles(Directory::clear);
      storage.health().forget();
      removed = true;
    } catch (IOException e) {
      storage.health().failed("its files cannot be removed: " + e.getMessage());
    } finally {
      removalEnded(removed);
    }
  }

  private void removalEnded(boolean removed) {
    synchronized (storage) {
      removing = false;
      removeAt = System.nanoTime() + SaveSchedule.SHORTEST_RETRY;
      if (removed && !keepsLog()) {
        awaited = false;
        log.stopAwaiting(storage);
        storage.filesAreGone();
      }
      review();
    }
  }
}
