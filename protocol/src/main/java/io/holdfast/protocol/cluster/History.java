package io.holdfast.protocol.cluster;

import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;

/** Where each of the latest epochs begins in a node's log, oldest first. */
public record History(List<Start> starts) {
  public static final History EMPTY = new History(List.of());

  /** A replica that slept through more epochs than this syncs in full. */
  private static final int MAX_EPOCHS = 32;

  /** The offset at which an epoch's first record begins. */
  public record Start(long epoch, long offset) {}

  public History {
    starts = List.copyOf(starts);
  }

  /** The position of a node that has applied this history up to {@code offset}. */
  public Position positionAt(long offset) {
    long epoch = 0;
    for (Start start : starts) {
      if (start.offset() < offset) {
        epoch = start.epoch();
      }
    }
    return new Position(epoch, offset);
  }

  /** Whether a node at {@code position} holds a prefix of the log that ends at {@code tail}. */
  public boolean contains(Position position, long tail) {
    return position.epoch() != 0
        && position.offset() <= tail
        && positionAt(position.offset()).equals(position);
  }

  /**
   * Where a log that went on to {@code position} in one of these epochs left this history, if it
   * did.
   */
  public OptionalLong partingFrom(Position position) {
    for (int i = 1; i < starts.size(); i++) {
      if (starts.get(i - 1).epoch() == position.epoch()
          && starts.get(i).offset() < position.offset()) {
        return OptionalLong.of(starts.get(i).offset());
      }
    }
    return OptionalLong.empty();
  }

  /** This history up to {@code offset}, where {@code epoch} then begins. */
  public History branch(long epoch, long offset) {
    List<Start> kept = new ArrayList<>(starts);
    kept.removeIf(start -> start.offset() >= offset);
    kept.add(new Start(epoch, offset));
    return new History(kept.subList(Math.max(0, kept.size() - MAX_EPOCHS), kept.size()));
  }
}
