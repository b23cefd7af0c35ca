package io.holdfast.node.value.table;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Hash;
import io.holdfast.node.memory.Mem;
import java.util.Objects;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * A reusable view of a hash table from members to payloads, both byte strings, in one value's
 * {@link Blocks}. A member costs about 12 bytes beyond itself and its payload.
 *
 * <p>Members are in {@link Records}, each known by a <em>ref</em> that is never 0. A ref is good
 * until the next {@link #remove} or {@link #resizePayload}, and an address until any change. The
 * {@link Directory} and its segments keep refs in the order of their members' hashes, so a scan's
 * cursor is just a hash, and stays true however the table grows or shrinks.
 */
public final class MemberTable {
  public static final int REF_BITS = 40;

  /** About what the slots take for each member that is expected. */
  public static final int SLOT_BYTES = 12;

  /** A cursor has room for the first 40 bits of a hash. */
  private static final int CURSOR_SHIFT = 24;

  /** For an owner that keeps refs elsewhere. */
  public interface Mover {
    /** Both records are readable during the call. */
    void moved(long from, long to);

    /** The page of records with this handle has been freed. */
    default void emptied(int page) {}
  }

  private final Mover owner;
  private final Mover mover;
  private @Nullable Blocks blocks;

  public MemberTable() {
    this((_, _) -> {});
  }

  public MemberTable(Mover owner) {
    this.owner = owner;
    this.mover =
        (from, to) -> {
          Directory.replace(blocks(), hash(to), from, to);
          owner.moved(from, to);
        };
  }

  public MemberTable at(Blocks blocks) {
    this.blocks = blocks;
    return this;
  }

  /** Starts a table in a value that has no blocks yet, with slots for so many members. */
  public MemberTable create(Blocks empty, long expectedMembers) {
    Directory.create(empty, expectedMembers);
    return at(empty);
  }

  public Blocks blocks() {
    return Objects.requireNonNull(blocks);
  }

  public long size() {
    return Mem.getLong(Header.of(blocks()) + Header.SIZE);
  }

  /** The address of 8 bytes, at first 0, where the owner can note its other blocks. */
  public long ownersWord() {
    return Header.of(blocks()) + Header.OWNERS_WORD;
  }

  public long member(long ref) {
    return Records.member(blocks(), record(ref));
  }

  public int memberLength(long ref) {
    return Records.memberLength(blocks(), record(ref));
  }

  /** A payload comes right after its member. */
  public long payload(long ref) {
    return Records.payload(blocks(), record(ref));
  }

  public int payloadLength(long ref) {
    return Records.payloadLength(blocks(), record(ref));
  }

  /** Loads a record into the cache. Keep the result, or the load is optimised away. */
  public int touch(long ref) {
    return Mem.getByte(record(ref));
  }

  /** Orders a record's member against other bytes, as {@link Mem#compare} does. */
  public int compare(long ref, long address, int length) {
    long record = record(ref);
    return Mem.compare(
        Records.member(blocks(), record), Records.memberLength(blocks(), record), address, length);
  }

  /** Returns the member's ref, or 0. The hash is {@link Hash#of(long, int)}. */
  public long find(long address, int length, long hash) {
    Blocks blocks = blocks();
    long segment = Directory.segment(blocks, hash);
    long tag = Segment.tag(segment, hash);
    for (long at = Segment.seek(segment, tag);
        Segment.hasTag(Mem.getLong(at), tag);
        at += Segment.SLOT) {
      long ref = Mem.getLong(at) & Segment.REF_MASK;
      if (matches(ref, address, length)) {
        return ref;
      }
    }
    return 0;
  }

  /** Sets the ref of each member of a batch, or 0: all slots are loaded, then all records. */
  public void findAll(MemberBatch batch) {
    touchSlots(batch);
    guessRefs(batch);
    touchRecords(batch);
    confirmRefs(batch);
  }

  /** Loads the slots of a batch into the cache, ahead of adding its members. */
  public void touchSlots(MemberBatch batch) {
    for (int i = 0; i < batch.size; i++) {
      batch.places[i] = home(batch.hash(i));
    }
    batch.touchPlaces();
  }

  /** Sets the address and length of each member of a batch of refs. */
  public void load(MemberBatch batch) {
    touchRecords(batch);
    Blocks blocks = blocks();
    for (int i = 0; i < batch.size; i++) {
      long record = batch.places[i];
      batch.set(i, Records.member(blocks, record), Records.memberLength(blocks, record));
    }
  }

  /** Adds a member that is not in the table, with a payload to be filled in. Returns its ref. */
  public long add(long address, int length, long hash, int payloadLength) {
    long ref = Records.add(blocks(), length, hash, payloadLength);
    Mem.copy(address, member(ref), length);
    Directory.insert(blocks(), hash, ref);
    count(1);
    return ref;
  }

  /** Gives a member a payload of this length, to be filled in. Returns the payload's address. */
  public long resizePayload(long ref, int payloadLength) {
    if (payloadLength == payloadLength(ref)) {
      return payload(ref);
    }
    long hash = hash(ref);
    int length = memberLength(ref);
    long resized = Records.add(blocks(), length, hash, payloadLength);
    Mem.copy(member(ref), member(resized), length);
    Directory.replace(blocks(), hash, ref, resized);
    if (Records.remove(blocks(), ref)) {
      // The new record may be in the same page, and move with the rest.
      resized = evacuate(ref, resized);
    }
    return payload(resized);
  }

  public void remove(long ref) {
    Directory.remove(blocks(), hash(ref), ref);
    count(-1);
    if (Records.remove(blocks(), ref)) {
      evacuate(ref, 0);
    }
  }

  /** Frees the slots that {@link #create} made for members that did not come. */
  public void trim() {
    long hash = 0;
    do {
      hash = Directory.trim(blocks(), hash);
    } while (hash != 0);
  }

  /**
   * Fills a batch with the next {@code count} members or so, and at most about {@link
   * MemberBatch#USUAL}. From cursor 0 to cursor 0, every member that is there throughout is listed:
   * just once, if the table does not shrink.
   *
   * @return the next cursor
   */
  public long scan(long cursor, long count, MemberBatch out) {
    out.clear();
    int wanted = Math.clamp(count, 1, MemberBatch.USUAL);
    long hash = cursor << CURSOR_SHIFT;
    do {
      hash = scanSegment(hash, wanted, out);
    } while (hash != 0 && out.size < wanted);
    load(out);
    return hash >>> CURSOR_SHIFT;
  }

  /** Picks a member of a table that has some, each with nearly the same chance. */
  public long random(RandomGenerator random) {
    while (true) {
      long segment = Directory.segment(blocks(), random.nextLong());
      long slots = (Segment.last(segment) - Segment.first(segment)) / Segment.SLOT;
      long slot = Mem.getLong(Segment.first(segment) + random.nextLong(slots) * Segment.SLOT);
      if (slot != Segment.EMPTY) {
        return slot & Segment.REF_MASK;
      }
    }
  }

  /** Gives a record a stamp, and returns its ref. Any other ref may change too. */
  long addStamp(long ref) {
    long stamped = Records.addStamp(blocks(), ref);
    if (stamped == ref) {
      return ref;
    }
    Directory.replace(blocks(), hash(stamped), ref, stamped);
    return Records.abandon(blocks(), ref) ? evacuate(ref, stamped) : stamped;
  }

  private long evacuate(long ref, long followed) {
    long result = Records.evacuate(blocks(), ref, followed, mover);
    owner.emptied(Records.page(ref));
    return result;
  }

  /** Returns the first hash that it has not covered, which is 0 at the end of the table. */
  private long scanSegment(long from, int wanted, MemberBatch out) {
    long segment = Directory.segment(blocks(), from);
    int depth = Segment.depth(segment);
    long rest = -1L >>> depth;
    long previous = -1;
    long last = Segment.last(segment);
    for (long at = Segment.seek(segment, Segment.tag(segment, from));
        at < last;
        at += Segment.SLOT) {
      long slot = Mem.getLong(at);
      if (slot != Segment.EMPTY) {
        long tag = slot & ~Segment.REF_MASK;
        long cursor = ((from & ~rest) | tag >>> depth) >>> CURSOR_SHIFT;
        if (out.size >= wanted && cursor != previous) {
          return cursor << CURSOR_SHIFT;
        }
        out.addRef(slot & Segment.REF_MASK);
        previous = cursor;
      }
    }
    return (from | rest) + 1;
  }

  private long home(long hash) {
    long segment = Directory.segment(blocks(), hash);
    return Segment.home(segment, Segment.tag(segment, hash));
  }

  private void guessRefs(MemberBatch batch) {
    for (int i = 0; i < batch.size; i++) {
      long segment = Directory.segment(blocks(), batch.hash(i));
      long tag = Segment.tag(segment, batch.hash(i));
      long slot = Mem.getLong(Segment.seek(segment, tag));
      batch.refs[i] = Segment.hasTag(slot, tag) ? slot & Segment.REF_MASK : 0;
    }
  }

  private void touchRecords(MemberBatch batch) {
    long anywhere = ownersWord();
    for (int i = 0; i < batch.size; i++) {
      batch.places[i] = batch.refs[i] == 0 ? anywhere : record(batch.refs[i]);
    }
    batch.touchPlaces();
  }

  private void confirmRefs(MemberBatch batch) {
    for (int i = 0; i < batch.size; i++) {
      if (batch.refs[i] != 0 && !matches(batch.refs[i], batch.address(i), batch.length(i))) {
        batch.refs[i] = find(batch.address(i), batch.length(i), batch.hash(i));
      }
    }
  }

  private boolean matches(long ref, long address, int length) {
    long record = record(ref);
    return Records.memberLength(blocks(), record) == length
        && Mem.equal(Records.member(blocks(), record), address, length);
  }

  private long hash(long ref) {
    return Records.hash(blocks(), record(ref));
  }

  private long record(long ref) {
    return Records.address(blocks(), ref);
  }

  private void count(int change) {
    Mem.putLong(Header.of(blocks()) + Header.SIZE, size() + change);
  }
}
