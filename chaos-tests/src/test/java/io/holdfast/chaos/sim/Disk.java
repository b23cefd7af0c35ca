package io.holdfast.chaos.sim;

import io.holdfast.node.cluster.SnapshotLabel;
import io.holdfast.node.cluster.StoredCopy;
import io.holdfast.protocol.cluster.History;
import java.util.ArrayList;
import java.util.List;
import java.util.function.UnaryOperator;

/** A host's disk and its kernel's cache, which outlive the process. It can stall, fill and fail. */
final class Disk {
  /**
   * A snapshot, a record or a mark, with all that the files say up to and including it.
   *
   * @param record null unless it is one
   */
  record Frame(
      UnaryOperator<Contents> record,
      Contents contents,
      SnapshotLabel label,
      List<StoredCopy.Run> runs,
      long time) {
    static final Frame NOTHING =
        new Frame(null, Contents.EMPTY, SnapshotLabel.STANDALONE, List.of(), 0);

    Frame then(UnaryOperator<Contents> next, Contents result, long now) {
      return new Frame(
          next,
          result,
          label(label.clusterId(), label.shard(), label.history(), offset() + 1),
          runs,
          now);
    }

    Frame in(String clusterId, String shard, History history) {
      return new Frame(null, contents, label(clusterId, shard, history, offset()), runs, time);
    }

    Frame with(StoredCopy.Run run) {
      List<StoredCopy.Run> all = new ArrayList<>(runs);
      all.removeIf(earlier -> earlier.member().equals(run.member()));
      all.add(run);
      return new Frame(null, contents, label, all, time);
    }

    long offset() {
      return label.offset();
    }

    boolean isBlank() {
      return label.history().equals(History.EMPTY) && contents.equals(Contents.EMPTY);
    }

    private SnapshotLabel label(String clusterId, String shard, History history, long offset) {
      return new SnapshotLabel(clusterId, shard, history, offset, label.standsFor());
    }
  }

  /** How many frames fit the space that is kept back on a full disk. */
  private static final int RESERVE = 8;

  private final SimNode node;
  private final Timeline time;

  /** A snapshot, and the log after it. */
  private final List<Frame> frames = new ArrayList<>();

  private int flushed;
  private Frame damaged;
  private int boots;
  private long stalledUntil;
  private boolean stallsWrites;
  private int room = Integer.MAX_VALUE;
  boolean failing;

  /** The files that were moved aside last, or null. */
  Contents keptAside;

  Disk(SimNode node) {
    this.node = node;
    time = node.time;
  }

  String bootId() {
    return node.cluster.sabotage == Sabotage.BOOT_TEST ? "the same" : "boot " + boots;
  }

  boolean isEmpty() {
    return frames.isEmpty();
  }

  Frame written() {
    return frames.getLast();
  }

  Frame flushed() {
    return frames.get(flushed - 1);
  }

  long floor() {
    return frames.getFirst().offset();
  }

  /** The frames that come before any damage. */
  List<Frame> readable() {
    return damaged == null ? frames : frames.subList(0, indexOf(damaged));
  }

  boolean isDamaged() {
    return damaged != null;
  }

  void write(Frame frame) {
    frames.add(frame);
    room -= isFull() ? 1 : 0;
  }

  /** Does nothing if the files have since been replaced. */
  void flushUpTo(Frame frame) {
    flushed = Math.max(flushed, indexOf(frame) + 1);
  }

  /** Puts a flushed snapshot in place of all the files, or nothing if it is null. */
  void replaceWith(Frame snapshot) {
    frames.clear();
    damaged = null;
    if (snapshot != null) {
      frames.add(snapshot);
    }
    flushed = frames.size();
  }

  /** Takes a new snapshot at or before this offset, and deletes the log that it covers. */
  void compact(long offset) {
    int covered = 0;
    while (damaged == null && covered + 1 < flushed && frames.get(covered + 1).offset() <= offset) {
      covered++;
    }
    frames.subList(0, covered).clear();
    flushed -= covered;
  }

  void cutAt(long offset) {
    List<StoredCopy.Run> runs = written().runs();
    if (damaged != null && damaged.offset() > offset) {
      damaged = null;
    }
    frames.removeIf(frame -> frame.offset() > offset);
    frames.add(new Frame(null, written().contents(), written().label(), runs, written().time()));
    flushed = frames.size();
  }

  /** Of what was not flushed, some part from the front survives, and the next frame is torn. */
  void loseUnflushed() {
    int kept = flushed + (time.chance(0.5) ? 0 : time.below(frames.size() - flushed + 1));
    Frame torn = kept < frames.size() ? frames.get(kept) : null;
    frames.subList(kept, frames.size()).clear();
    if (torn != null && torn.record() != null && node.cluster.sabotage == Sabotage.CHECKSUM) {
      frames.add(garbled(written()));
    }
  }

  void reboot() {
    loseUnflushed();
    flushed = frames.size();
    boots++;
  }

  /** Spoils a frame that has been flushed. Nobody notices until the files are read. */
  void damage() {
    if (flushed == 0 || damaged != null) {
      return;
    }
    int index = time.below(flushed);
    if (node.cluster.sabotage == Sabotage.CHECKSUM) {
      frames.add(index + 1, garbled(frames.get(index)));
    } else {
      damaged = frames.get(index);
    }
  }

  void stall(long duration, boolean writesToo) {
    stalledUntil = time.now() + duration;
    stallsWrites = writesToo;
  }

  boolean holdsFlushes() {
    return time.now() < stalledUntil;
  }

  boolean holdsWrites() {
    return stallsWrites && holdsFlushes();
  }

  void fill() {
    room = Math.min(room, RESERVE);
  }

  boolean isFull() {
    return room <= RESERVE;
  }

  boolean hasRoom() {
    return room > 0;
  }

  boolean isSound() {
    return !holdsFlushes() && !isFull() && !failing;
  }

  void repair() {
    stalledUntil = 0;
    room = Integer.MAX_VALUE;
    failing = false;
  }

  /** What a reader that skips the checksum makes of the bytes after this frame. */
  private static Frame garbled(Frame before) {
    UnaryOperator<Contents> noise = contents -> contents.write(Contents.NO_SLOT, -1);
    return before.then(noise, noise.apply(before.contents()), before.time());
  }

  @SuppressWarnings("ReferenceEquality") // Two marks may be equal.
  private int indexOf(Frame frame) {
    int index = frames.size() - 1;
    while (index >= 0 && frames.get(index) != frame) {
      index--;
    }
    return index;
  }
}
