package io.holdfast.node.store;

import io.holdfast.node.memory.Blocks;
import io.holdfast.node.memory.Mem;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One key, present or not, for the length of a command. Two entries may name the same key: each
 * sees what the other did.
 *
 * <p>A value is <em>packed</em>, as bytes inside its item, or <em>external</em>, in {@link Blocks}
 * of its own. Strings change form by themselves and are always one run of bytes; collections
 * choose. An address stays good until this key is next changed or {@link Keyspace#reserve} is
 * called, and what is copied into a value must not come from that same value.
 */
public final class Entry implements AutoCloseable {
  /** The expiry of a key that has none. */
  public static final long NEVER = -1;

  /** The bit of a {@link #token} that marks a key as only holding the place of a leased value. */
  public static final long PLACEHOLDER = 1L << 62;

  /** Longer strings are external, so that a new TTL or name does not copy them. */
  static final int LONGEST_PACKED_STRING = 16 << 10;

  private final Keyspace keyspace;
  private final Blocks blocks = new Blocks();
  private final Blocks draft = new Blocks();
  private boolean hasDraft;

  private @Nullable Partition partition;
  private @Nullable Index index;
  private long key;
  private int keyLength;
  private long hash;

  /** Good while {@code layout} is the partition's. */
  private long item;

  private long slot;
  private long layout;
  private boolean hidden;

  Entry(Keyspace keyspace) {
    this.keyspace = keyspace;
  }

  public int db() {
    return index().db;
  }

  public long keyAddress() {
    return key;
  }

  public int keyLength() {
    return keyLength;
  }

  /** The command's time. */
  public long now() {
    return keyspace.now();
  }

  public byte[] keyBytes() {
    return Mem.toBytes(key, keyLength);
  }

  public long hash() {
    return hash;
  }

  public boolean isSameKey(Entry other) {
    return db() == other.db()
        && keyLength == other.keyLength
        && Mem.equal(key, other.key, keyLength);
  }

  public boolean exists() {
    return item() != 0;
  }

  /**
   * Whether the key exists.
   *
   * @throws StoreException if it holds another type
   */
  public boolean holds(Type type) {
    if (exists() && Item.type(item) != type) {
      throw new StoreException(StoreException.Reason.WRONG_TYPE);
    }
    return item != 0;
  }

  // Until the next note, the key must exist.

  public Type type() {
    return Item.type(item());
  }

  public boolean isPacked() {
    return !Item.has(item(), Item.EXTERNAL);
  }

  /** The bytes of a string or of a packed collection. */
  public long valueAddress() {
    return isPacked() ? Item.value(item) : blocks().address(Blocks.ROOT);
  }

  public int valueLength() {
    return isPacked() ? Item.valueLength(item) : Item.externalLength(item);
  }

  /** The blocks of an external value. */
  public Blocks blocks() {
    return blocks.at(partition().heap, Item.blocksNumber(item()));
  }

  /** Epoch milliseconds, or {@link #NEVER}. */
  public long expiry() {
    return Item.expiry(item());
  }

  public void setExpiry(long expiry) {
    rebuild(Item.shape(item()), Item.valueLength(item), expiry, Item.tag(item), Item.word(item));
    keyspace.changed(this);
  }

  /** No element of the value expires before this time. {@link #NEVER} if none ever does. */
  public long elementExpiry() {
    long time = Item.elementExpiry(item());
    return time == 0 ? NEVER : time;
  }

  /**
   * Takes a time above 0, or {@link #NEVER}. It is this node's own note, and no change to the
   * value, but the item may move. A value that is put or installed starts with none.
   */
  public void setElementExpiry(long time) {
    if (time != NEVER && Item.elementExpiry(item()) != 0) {
      Item.setExtension(item, Item.tag(item), time);
      partition().slabs.elementsExpireAt(item, time);
    } else {
      long word = time == NEVER ? 0 : time;
      rebuild(
          Item.shape(item()), Item.valueLength(item), expiry(), Item.typeTag(type(), word), word);
    }
  }

  /** memcached's flags, 0 by default. */
  public int flags() {
    return Item.flags(item());
  }

  /** memcached's CAS token and marks: 0 if none has been set since the value last changed. */
  public long token() {
    return Item.token(item());
  }

  /** Only a string can have any. */
  public void setAttributes(int flags, long token) {
    if (type() != Type.STRING) {
      if (flags != 0 || token != 0) {
        throw new StoreException(StoreException.Reason.WRONG_TYPE);
      }
      return;
    }
    rebuild(Item.shape(item()), Item.valueLength(item), expiry(), flags, token);
    keyspace.changed(this);
  }

  /** All the memory that the key and its value take, apart from the index. */
  public long bytes() {
    return partition().slabs.sizeOf(item()) + (isPacked() ? 0 : blocks().bytes());
  }

  /** A lower bound, exact only to an epoch of {@link Recency}. */
  public long idleMillis() {
    return partition().recency.idleMillis(item(), keyspace.now());
  }

  public void setIdleMillis(long idle) {
    partition().recency.setIdleMillis(item(), idle, keyspace.now());
  }

  /** How often the key has been used, up to 3. */
  public int frequency() {
    return Item.hits(item());
  }

  public void setFrequency(int uses) {
    Item.setUse(item(), Item.use(Math.min(uses, Item.MOST_HITS), Item.stamp(item)));
  }

  /** Must follow any change made through {@link #valueAddress} or {@link #blocks}. */
  public void modified() {
    if (Item.hasAttributes(item())) {
      Item.setExtension(item, Item.flags(item), 0);
    }
    keyspace.changed(this);
  }

  /**
   * In place of {@link #modified}, for a change to a value's bookkeeping, such as who has read it.
   * It is logged like any other, but as in Redis it ends no watch, wait or tracking.
   */
  public void modifiedQuietly() {
    keyspace.changedQuietly(this);
  }

  /**
   * Changes the length of a string or packed collection, keeping what fits. Returns its bytes. A
   * long string that grows makes room as {@link Keyspace#reserve} does.
   */
  public long resize(int length) {
    if (!isPacked()) {
      int capacity = blocks().capacity(Blocks.ROOT);
      if (length > capacity) {
        int slack = slackFor(length, length - capacity);
        blocks().resize(Blocks.ROOT, length + slack);
      } else if (length < capacity / 2) {
        blocks.resize(Blocks.ROOT, length);
      }
      Item.setExternal(item, blocks.number(), length);
    } else if (length > LONGEST_PACKED_STRING && type() == Type.STRING) {
      Mem.copy(Item.value(item), draft().address(draft.allocate(length)), Item.valueLength(item));
      rebuild(Item.shape(item) | Item.EXTERNAL, Item.EXTERNAL_VALUE_BYTES, expiry(), flags(), 0);
      adoptDraft(length);
    } else {
      rebuild(Item.shape(item), length, expiry(), Item.tag(item), Item.elementExpiry(item));
    }
    modified();
    return valueAddress();
  }

  // From here on, the key need not exist.

  /** Replaces whatever the key holds with a string or packed collection, for the caller to fill. */
  public long put(Type type, int length, long expiry) {
    return put(type, length, expiry, Item.typeTag(type, 0), 0);
  }

  /** The same for a string with memcached's attributes. */
  public long putString(int length, long expiry, int flags, long token) {
    return put(Type.STRING, length, expiry, flags, token);
  }

  private long put(Type type, int length, long expiry, int tag, long word) {
    if (length > LONGEST_PACKED_STRING && type == Type.STRING) {
      dropBlocks(); // First, so that the new value can have the old one's pages.
      draft().allocate(length);
      install(type, length, expiry, tag, word);
      return valueAddress();
    }
    replace(Item.shapeOf(type), length, expiry, tag, word, length);
    keyspace.changed(this);
    return Item.value(item);
  }

  /**
   * Starts an external value beside the key's present one, which stays readable. The draft is
   * dropped at the end of the command unless {@link #install} is called.
   */
  public Blocks draft() {
    dropDraft();
    hasDraft = true;
    return draft.at(partition().heap, partition().heap.create());
  }

  /** Starts a draft as a copy of an external value. Reserve room first. */
  public Blocks draftCopyOf(Entry source) {
    dropDraft();
    hasDraft = true;
    return draft.at(partition().heap, partition().heap.copyOf(source.blocks()));
  }

  /** Replaces whatever the key holds with the draft. From then on, use {@link #blocks}. */
  public void install(Type type, long expiry) {
    install(type, 0, expiry, Item.typeTag(type, 0), 0);
  }

  /** Gives this key a copy of another's value, expiry and flags. Reserve room first. */
  public void copyFrom(Entry source) {
    transfer(source, false);
  }

  /** Gives this key another's value, expiry and flags, and deletes the other. */
  public void moveFrom(Entry source) {
    transfer(source, true);
    source.delete();
  }

  /** Returns whether there was anything to delete. */
  public boolean delete() {
    if (!exists()) {
      return false;
    }
    keyspace.store.movingKeys.note(index(), item, -1);
    partition().remove(index(), hash, item);
    keyspace.changed(this);
    return true;
  }

  /** Lets a loop over many keys reuse one entry. Otherwise the command's end closes it. */
  @Override
  public void close() {
    keyspace.close(this);
  }

  long find(Partition partition, Index index, long key, int keyLength, long hash) {
    // Storing a reference costs a garbage collector's barrier; most often these have not changed.
    if (!index.equals(this.index)) {
      this.partition = partition;
      this.index = index;
    }
    this.key = key;
    this.keyLength = keyLength;
    this.hash = hash;
    hidden = false;
    return look();
  }

  /** Shows an item to a visitor that only reads. */
  Entry show(Partition partition, Index index, long item) {
    this.partition = partition;
    this.index = index;
    this.key = Item.key(item);
    this.keyLength = Item.keyLength(item);
    this.hash = Item.hash(item);
    this.item = item;
    this.layout = partition.layout;
    return this;
  }

  void hide() {
    hidden = true;
    item = 0;
  }

  boolean hit() {
    if (exists()) {
      partition().recency.hit(item);
    }
    return item != 0;
  }

  void finish() {
    dropDraft();
  }

  private long item() {
    return layout == partition().layout || hidden ? item : look();
  }

  private long look() {
    layout = partition().layout;
    slot = index().find(hash, key, keyLength);
    item = slot == 0 ? 0 : index().item(slot);
    return item;
  }

  /**
   * Without slack, a run of appends would copy the whole value for every page. It leaves half of
   * the free memory alone, so that it is never why a write is refused.
   */
  private int slackFor(int length, int growth) {
    int wanted = length / 16;
    keyspace.reclaimer().makeRoom((long) growth + wanted);
    return Math.clamp((keyspace.store.freeBytes() - growth) / 2, 0, wanted);
  }

  private void transfer(Entry source, boolean take) {
    int tag = Item.tag(source.item());
    long word = Item.elementExpiry(source.item); // A token stays with its key.
    if (source.isPacked()) {
      int length = source.valueLength();
      long to = put(source.type(), length, source.expiry(), tag, word);
      Mem.copy(source.valueAddress(), to, length);
      return;
    }
    var heap = partition().heap;
    int length = source.valueLength();
    dropDraft();
    draft.at(heap, take ? heap.takeOver(source.blocks()) : heap.copyOf(source.blocks()));
    if (take) {
      Item.setExternal(source.item(), 0, 0);
    }
    install(source.type(), length, source.expiry(), tag, word);
  }

  private void install(Type type, int length, long expiry, int tag, long word) {
    int shape = Item.shapeOf(type) | Item.EXTERNAL;
    replace(shape, Item.EXTERNAL_VALUE_BYTES, expiry, tag, word, draft.bytes());
    adoptDraft(length);
    keyspace.changed(this);
  }

  private void adoptDraft(int length) {
    Item.setExternal(item, draft.number(), length);
    hasDraft = false;
  }

  private void dropDraft() {
    if (hasDraft) {
      hasDraft = false;
      partition().heap.discard(draft.number());
    }
  }

  private void dropBlocks() {
    if (exists() && !isPacked() && Item.blocksNumber(item) != 0) {
      partition().heap.discard(Item.blocksNumber(item));
      Item.setExternal(item, 0, 0);
    }
  }

  /** Makes the key's item anew, with an undefined value. */
  private void replace(int base, int length, long expiry, int tag, long word, long weight) {
    dropBlocks();
    boolean isNew = item == 0 || Item.isPlaceholder(item);
    ItemWriter writer = partition().writer;
    writer.describe(base, keyLength, length, expiry, tag, word);
    if (item != 0) {
      settle(writer.rewrite(index(), slot, item, 0));
    } else {
      writer.insert(index(), hash, key, weight, keyspace);
      keyspace.store.movingKeys.note(index(), look(), 1);
    }
    if (isNew && !Item.isPlaceholder(item)) {
      keyspace.created(this);
    }
  }

  /** Changes the item's header and length, keeping as much of its value as fits. */
  private void rebuild(int base, int length, long expiry, int tag, long word) {
    ItemWriter writer = partition().writer;
    writer.describe(base, keyLength, length, expiry, tag, word);
    settle(writer.rewrite(index(), slot, item, Math.min(length, Item.valueLength(item))));
  }

  private void settle(long rewritten) {
    item = rewritten;
    layout = partition().layout;
  }

  private Partition partition() {
    return Objects.requireNonNull(partition);
  }

  private Index index() {
    return Objects.requireNonNull(index);
  }
}
