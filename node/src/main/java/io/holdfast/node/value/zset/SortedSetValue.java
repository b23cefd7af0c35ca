package io.holdfast.node.value.zset;

import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.table.MemberBatch;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A reusable view of the sorted set at one key. An absent key is an empty set: the first member
 * makes the key and the last takes it away.
 *
 * <p>No answer depends on the set's form or history, since a replica's may differ. That is why -0
 * is stored as 0, which Redis does only in small sets.
 */
public final class SortedSetValue implements Ranked {
  private final PackedForm packed = new PackedForm();
  private final TreeForm large = new TreeForm();
  private final Rows rows = new Rows();
  private @Nullable Entry entry;
  private boolean exists;
  private boolean isPacked;

  /**
   * Shows the set at a key.
   *
   * @throws io.holdfast.node.store.StoreException if the key holds another type
   */
  public SortedSetValue at(Entry entry) {
    this.entry = entry;
    exists = entry.holds(Type.ZSET);
    isPacked = !exists || entry.isPacked();
    if (isPacked) {
      packed.at(entry);
    } else {
      large.at(entry.blocks());
    }
    return this;
  }

  @Override
  public long size() {
    return exists ? form().size() : 0;
  }

  /** Returns a member's score, or NaN if it is absent. */
  public double find(long address, int length, long hash) {
    return exists ? form().find(address, length, hash) : Double.NaN;
  }

  /** The rank of the member just found. */
  public long rankOfFound() {
    return form().rankOfFound();
  }

  /** Gives the member just found a new score. */
  public void rescoreFound(long address, int length, double score) {
    form().rescoreFound(address, length, score + 0.0);
    entry().modified();
  }

  public void removeFound() {
    if (size() == 1) {
      delete();
    } else {
      form().removeFound();
      entry().modified();
    }
  }

  /** Prepares an absent key for this many members, which must follow. */
  void expect(long members) {
    if (members > PackedForm.MOST_MEMBERS) {
      unpack(members);
    }
  }

  /** Adds a member that is absent. */
  public void add(long address, int length, long hash, double score) {
    if (!exists) {
      packed.create();
      exists = true;
    }
    if (isPacked && (size() == PackedForm.MOST_MEMBERS || length > PackedForm.LONGEST_MEMBER)) {
      unpack(size());
    }
    form().add(address, length, hash, score + 0.0);
    entry().modified();
  }

  /** Removes members that are there, at least one. */
  public void removeRange(long first, long count) {
    if (count == size()) {
      delete();
    } else {
      form().removeRange(first, count);
      entry().modified();
    }
  }

  @Override
  public Rows read(long first, long most) {
    form().read(first, (int) Math.min(most, Rows.MOST), rows);
    return rows;
  }

  /**
   * Reads the next part of a scan, and returns the next cursor. The first and last are 0. A packed
   * set must be scanned whole, in one command.
   */
  public long scan(long cursor, long count) {
    if (isPacked) {
      long left = size() - cursor;
      read(cursor, left);
      return left > Rows.MOST ? cursor + Rows.MOST : 0;
    }
    long next = large.table.scan(cursor, count, rows.members);
    TreeForm.readScores(rows);
    return next;
  }

  /** What {@link #scan} read. */
  public Rows rows() {
    return rows;
  }

  /** How many members have a lower score than this, or if {@code orEqual}, no higher. */
  public long countBelow(double score, boolean orEqual) {
    if (!exists || (orEqual && score == Double.POSITIVE_INFINITY)) {
      return size();
    }
    return form().countBefore(orEqual ? Math.nextUp(score) : score, 0, 0);
  }

  /** The same by bytes alone, which has a meaning only if the members are in that order too. */
  public long countBelow(long address, int length, boolean orEqual) {
    long low = 0;
    long high = size();
    if (high > 0 && scoreAt(0) == scoreAt(high - 1)) {
      low = form().countBefore(scoreAt(0), address, length);
      high = Math.min(high, low + 1);
    }
    while (low < high) {
      long middle = (low + high) >>> 1;
      read(middle, 1);
      if (Mem.compare(rows.address(0), rows.length(0), address, length) < (orEqual ? 1 : 0)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    return low;
  }

  /** Gives the score of each member of a batch, or NaN. */
  void findAll(MemberBatch members, double[] scores) {
    if (isPacked) {
      for (int i = 0; i < members.size(); i++) {
        scores[i] = find(members.address(i), members.length(i), 0);
      }
    } else {
      large.findAll(members, scores);
    }
  }

  Form form() {
    return isPacked ? packed : large;
  }

  private double scoreAt(long rank) {
    return read(rank, 1).score(0);
  }

  private void unpack(long members) {
    long size = size();
    large.create(entry().draft(), members);
    for (long rank = 0; rank < size; rank += rows.size()) {
      read(rank, size - rank);
      for (int i = 0; i < rows.size(); i++) {
        large.add(rows.address(i), rows.length(i), rows.members.hash(i), rows.score(i));
      }
    }
    entry().install(Type.ZSET, exists ? entry().expiry() : Entry.NEVER);
    at(entry());
  }

  private void delete() {
    entry().delete();
    at(entry());
  }

  private Entry entry() {
    return Objects.requireNonNull(entry);
  }
}
