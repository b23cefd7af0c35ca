package io.holdfast.node.value.hash;

import static io.holdfast.node.store.Entry.NEVER;

import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.Gathered;
import io.holdfast.node.value.Packed;
import io.holdfast.node.value.table.Deadlines;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * A reusable view of a hash, whose fields may expire. Only a field that has an expiry pays for it:
 * with a {@link PackedStamp} while the hash is packed, and among {@link Deadlines} in a table.
 *
 * <p>Only a master removes a field that is due, a few at a time, and it logs each. Until then the
 * field is stored and hidden. That depends on nothing but the command's time, so a replica, which
 * replays a command at its master's time, finds the same fields hidden and does the same.
 *
 * <p>The key's {@link Entry#elementExpiry} is set exactly while some field has an expiry, and is no
 * later than the soonest.
 */
public final class HashValue extends Dictionary {
  /** In place of an expiry: whichever the field has. */
  public static final long KEEP = -2;

  // The most that one call of removeDue takes on.
  private static final int MOST_REMOVED = 256;
  private static final int MOST_REMOVED_BYTES = 64 << 10;
  private static final int MOST_PAGES = 32;

  /** A random field is drawn again while it is hidden, unless that would take so many draws. */
  private static final int MOST_DRAWS = 64;

  private final Deadlines deadlines;

  /** Fields that expire before this time are hidden. It is 0 if there can be none. */
  private long hiddenBefore;

  /** The cursors of all visible fields, where those are few among many. */
  private long @Nullable [] visible;

  public HashValue() {
    this(new Deadlines());
  }

  private HashValue(Deadlines deadlines) {
    super(Type.HASH, deadlines.table());
    this.deadlines = deadlines;
  }

  @Override
  public HashValue at(Entry key) {
    super.at(key);
    stamped = key.exists() && key.elementExpiry() != NEVER;
    hiddenBefore = 0;
    if (stamped && key.elementExpiry() < key.now()) {
      hiddenBefore = key.now();
      visible = null;
    }
    return this;
  }

  /** The same, with no field hidden. */
  public HashValue asStored(Entry key) {
    at(key).hiddenBefore = 0;
    return this;
  }

  /** Takes time in proportion to the fields that are hidden. */
  @Override
  public long size() {
    if (hiddenBefore == 0 || !stamped) {
      return stored();
    }
    long[] hidden = {0};
    if (packed) {
      for (long field = begin; field < end; field = after(field)) {
        hidden[0] += isBefore(packedExpiry(field), hiddenBefore) ? 1 : 0;
      }
    } else {
      deadlines.visitDue(hiddenBefore, Integer.MAX_VALUE, _ -> ++hidden[0] > 0);
    }
    return stored() - hidden[0];
  }

  @Override
  public boolean find(long field, int length) {
    return super.find(field, length) && !isHidden();
  }

  @Override
  public boolean next() {
    while (super.next()) {
      if (!isHidden()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public long scan(long from, long count, Runnable visitor) {
    if (hiddenBefore == 0) {
      return super.scan(from, count, visitor);
    }
    return super.scan(
        from,
        count,
        () -> {
          if (!isHidden()) {
            visitor.run();
          }
        });
  }

  @Override
  public void pickRandom() {
    for (int draws = 1; hiddenBefore == 0 || visible == null; draws++) {
      super.pickRandom();
      if (!isHidden()) {
        return;
      }
      if (draws == MOST_DRAWS && size() <= stored() / MOST_DRAWS) {
        visible = listVisible();
      }
    }
    current = visible[ThreadLocalRandom.current().nextInt(visible.length)];
  }

  /** When the field at the cursor expires: epoch milliseconds, or {@link Entry#NEVER}. */
  public long expiry() {
    if (!stamped) {
      return NEVER;
    }
    return packed ? packedExpiry(current) : orNever(deadlines.of(current));
  }

  /** Gives the field at the cursor an expiry above 0, or {@link Entry#NEVER}. */
  public void setExpiry(long expiry) {
    long old = expiry();
    if (old == NEVER && expiry == NEVER) {
      return;
    }
    if (!packed) {
      deadlines.set(current, expiry == NEVER ? Deadlines.NONE : expiry);
    } else if (expiry == NEVER) {
      splice(afterValue(current), PackedStamp.BYTES, 0, 0);
    } else {
      long stamp = afterValue(current);
      PackedStamp.write(old == NEVER ? splice(stamp, 0, PackedStamp.BYTES, 0) : stamp, expiry);
    }
    entry().modified();
    if (expiry == NEVER) {
      reviewExpiries();
    } else if (!stamped || expiry < entry().elementExpiry()) {
      setSoonest(expiry);
    }
  }

  /** The field loses any expiry. */
  @Override
  public boolean put(long field, int length, long value, int valueLength) {
    return stamped
        ? put(field, length, value, valueLength, NEVER)
        : super.put(field, length, value, valueLength);
  }

  /** Gives a field a value and an expiry, which may be {@link #KEEP}. Returns whether it is new. */
  public boolean put(long field, int length, long value, int valueLength, long expiry) {
    long old = stamped && super.find(field, length) ? expiry() : NEVER;
    boolean wasHidden = isBefore(old, hiddenBefore);
    long wanted = expiry != KEEP ? expiry : wasHidden ? NEVER : old;
    if (old != NEVER && valueLength != valueLength()) {
      setExpiry(NEVER);
      old = NEVER;
    }
    boolean added = super.put(field, length, value, valueLength);
    if (wanted != old) {
      super.find(field, length);
      setExpiry(wanted);
    }
    return added || wasHidden;
  }

  /** A hidden field goes too, though it does not count: that is how its removal is replayed. */
  @Override
  public boolean remove(long field, int length) {
    if (!super.find(field, length)) {
      return false;
    }
    boolean counts = !isHidden();
    removeFound();
    return counts;
  }

  @Override
  public void removeFound() {
    boolean expires = expiry() != NEVER;
    if (expires && !packed) {
      deadlines.set(current, Deadlines.NONE);
    }
    super.removeFound();
    if (expires) {
      reviewExpiries();
    }
  }

  /** Removes some of the fields that are due, or all if they are few, and lists their names. */
  void removeDue(Gathered names) {
    if (packed) {
      for (current = begin; current < end; current = after(current)) {
        if (isHidden()) {
          names.add(member(), memberLength());
        }
      }
    } else {
      deadlines.visitDue(
          hiddenBefore,
          MOST_PAGES,
          ref -> {
            names.add(table.member(ref), table.memberLength(ref));
            return names.count() < MOST_REMOVED && names.end() - names.begin() < MOST_REMOVED_BYTES;
          });
    }
    for (long name = names.begin(); name < names.end(); name = Packed.next(name)) {
      remove(Packed.bytes(name), Packed.length(name));
    }
    reviewExpiries();
  }

  @Override
  void unpack(long members) {
    long soonest = stamped ? entry().elementExpiry() : NEVER;
    super.unpack(members);
    if (stamped) {
      setSoonest(soonest);
    }
  }

  @Override
  void unpacked(long ref) {
    if (expiry() != NEVER) {
      deadlines.set(ref, expiry());
    }
  }

  private boolean isHidden() {
    return hiddenBefore != 0 && isBefore(expiry(), hiddenBefore);
  }

  private long[] listVisible() {
    long[] cursors = new long[(int) size()];
    rewind();
    for (int i = 0; next(); i++) {
      cursors[i] = current;
    }
    return cursors;
  }

  private long packedExpiry(long field) {
    long stamp = afterValue(field);
    return stamp < end && PackedStamp.isAt(stamp) ? PackedStamp.read(stamp) : NEVER;
  }

  private void reviewExpiries() {
    if (stored() == 0) {
      stamped = false;
    } else if (!packed) {
      setSoonest(orNever(deadlines.soonest()));
    } else {
      long soonest = NEVER;
      for (long field = begin; field < end; field = after(field)) {
        long expiry = packedExpiry(field);
        soonest = soonest == NEVER || isBefore(expiry, soonest) ? expiry : soonest;
      }
      setSoonest(soonest);
    }
  }

  private void setSoonest(long expiry) {
    entry().setElementExpiry(expiry);
    stamped = expiry != NEVER;
    locate();
  }

  private static boolean isBefore(long expiry, long time) {
    return expiry != NEVER && expiry < time;
  }

  private static long orNever(long deadline) {
    return deadline == Deadlines.NONE ? NEVER : deadline;
  }
}
