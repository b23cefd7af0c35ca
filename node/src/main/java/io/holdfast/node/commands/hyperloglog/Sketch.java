package io.holdfast.node.commands.hyperloglog;

import io.holdfast.node.command.CommandException;
import io.holdfast.node.memory.Mem;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A reusable view of the HyperLogLog at one key.
 *
 * <pre>
 * | 0 "HYLL" | 4 encoding | 5 unused | 8 count, whose top bit says that it is stale | 16 body |
 * </pre>
 *
 * The body is {@link Sparse} until that would pass 3,000 bytes, and then dense, as in {@link
 * Registers}. A count that came with the value is believed, but none is ever written: see {@link
 * Counts}.
 */
final class Sketch {
  static final int HEADER = 16;

  private static final int MAGIC = 'H' | 'Y' << 8 | 'L' << 16 | 'L' << 24;
  private static final int ENCODING = 4;
  private static final int COUNT = 8;
  private static final int DENSE = 0;
  private static final int SPARSE = 1;

  /** Redis's default for {@code hll-sparse-max-bytes}. */
  private static final int LONGEST_SPARSE = 3000;

  private final Sparse sparse = new Sparse();
  private final Sparse verifier = new Sparse();
  private final Registers unpacked = new Registers();
  private @Nullable Entry entry;
  private long value;
  private int length;
  private boolean isDense;
  private boolean isVerified;

  /**
   * Shows the value at a key, and returns false if there is none.
   *
   * @throws CommandException if it is a string of another kind
   */
  boolean open(Entry key) {
    entry = key;
    if (!key.holds(Type.STRING)) {
      return false;
    }
    value = key.valueAddress();
    length = key.valueLength();
    int encoding =
        length >= HEADER && Mem.getInt(value) == MAGIC ? Mem.getByte(value + ENCODING) : -1;
    isDense = encoding == DENSE;
    isVerified = false;
    if (isDense ? length != HEADER + Registers.BYTES : encoding != SPARSE) {
      throw new CommandException("WRONGTYPE Key is not a valid HyperLogLog string value.");
    }
    return true;
  }

  /** Makes an empty one at the key that {@link #open} found absent. */
  void create() {
    length = HEADER + Sparse.EMPTY_BYTES;
    value = entry().put(Type.STRING, length, Entry.NEVER);
    Mem.putLong(value, MAGIC | (long) SPARSE << (Byte.SIZE * ENCODING));
    Mem.putLong(value + COUNT, Long.MIN_VALUE);
    Sparse.writeEmpty(body());
    isDense = false;
    isVerified = true;
  }

  boolean isDense() {
    return isDense;
  }

  /** The count in the header, which is negative if it is stale. */
  long storedCount() {
    return Mem.getLong(value + COUNT);
  }

  long estimate() {
    if (!isDense) {
      return Sparse.estimate(verify(), end());
    }
    unpacked.load(body());
    return unpacked.estimate();
  }

  /** Raises each of the registers to this sketch's. */
  void mergeInto(Registers registers) {
    if (isDense) {
      registers.merge(body());
    } else {
      Sparse.mergeInto(registers, verify(), end());
    }
  }

  /** Raises each of this sketch's registers to those, which include its own. */
  void raiseTo(Registers registers) {
    if (isDense) {
      registers.store(body());
      return;
    }
    for (int i = registers.nextNonZero(0); i >= 0; i = registers.nextNonZero(i + 1)) {
      raise(i, registers.get(i));
    }
  }

  /** Returns whether the register was lower, in which case {@link #changed} must follow. */
  boolean raise(int register, int rank) {
    if (isDense) {
      return Registers.raise(body(), register, rank);
    } else if (sparse.find(body(), end(), register) >= rank) {
      return false;
    }
    verify();
    int growth = sparse.plan(rank);
    if (rank > Sparse.HIGHEST_RANK || (growth > 0 && length + growth > LONGEST_SPARSE)) {
      makeDense();
      return raise(register, rank);
    }
    resize(length + growth);
    resize((int) (sparse.apply(body(), end() - growth) - value));
    return true;
  }

  void makeDense() {
    if (!isDense) {
      unpacked.clear();
      mergeInto(unpacked);
      resize(HEADER + Registers.BYTES);
      Mem.putByte(value + ENCODING, DENSE);
      unpacked.store(body());
      isDense = true;
    }
  }

  /** Marks the header's count as stale, and tells the store. */
  void changed() {
    Mem.putLong(value + COUNT, storedCount() | Long.MIN_VALUE);
    entry().modified();
  }

  String describeSparse() {
    return Sparse.describe(verify(), end());
  }

  /** Returns the sparse body, once it is known to be sound. */
  private long verify() {
    if (!isVerified) {
      verifier.verify(body(), end());
      isVerified = true;
    }
    return body();
  }

  private void resize(int newLength) {
    if (newLength != length) {
      value = entry().resize(newLength);
      length = newLength;
    }
  }

  private long body() {
    return value + HEADER;
  }

  private long end() {
    return value + length;
  }

  private Entry entry() {
    return Objects.requireNonNull(entry);
  }
}
