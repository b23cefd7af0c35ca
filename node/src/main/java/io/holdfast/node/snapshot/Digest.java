package io.holdfast.node.snapshot;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Hash;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Snapshot;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.Walker;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;

/**
 * A fingerprint of one snapshot: the sum of a hash for each key and each element. A sum does not
 * depend on the order of hash tables or on encodings, so nodes with equal data have equal digests.
 */
final class Digest implements Walk.Target, Walker.Words {
  private static final long SECRET = 0xa0761d6478bd642fL;

  record Result(long keys, String hex) {}

  private final Map<Type, Walker> walkers = new EnumMap<>(Type.class);
  private final Buffer number = new Buffer();

  /** For each list that is partly walked, the position of its next element. */
  private final Map<Long, Long> positions = new HashMap<>();

  private long sum;
  private long keys;
  private boolean ended;

  /** Of the value being walked. */
  private long keyHash;

  private long element;
  private long position;
  private int positionStep;
  private int wordsPerElement;
  private int words;

  synchronized Optional<Result> result() {
    return ended
        ? Optional.of(new Result(keys, HexFormat.of().toHexDigits(sum)))
        : Optional.empty();
  }

  @Override
  public synchronized long save(int db, Entry entry, long cursor) {
    Type type = entry.type();
    keyHash =
        Hash.of(entry.keyAddress(), entry.keyLength(), SECRET, ~SECRET + db * 8L + type.ordinal());
    if (cursor == 0) {
      keys++;
      number.truncate(0);
      number.appendLong(entry.expiry());
      number.appendLong(entry.token());
      number.appendInt(entry.flags());
      sum += Hash.of(number.address(), (int) number.size(), SECRET, ~keyHash);
    }
    if (type == Type.STRING) {
      int length = (int) Math.min(entry.valueLength() - cursor, ValueEncoder.PART_BYTES);
      sum += Hash.of(entry.valueAddress() + cursor, length, SECRET, keyHash + cursor);
      return cursor + length < entry.valueLength() ? cursor + length : Snapshot.DONE;
    }
    wordsPerElement = type == Type.HASH || type == Type.ZSET ? 2 : 1;
    positionStep = type == Type.LIST ? 1 : 0;
    position = cursor == 0 ? 0 : positions.getOrDefault(keyHash, 0L);
    words = 0;
    long next = walkers.computeIfAbsent(type, Walkers::of).walk(entry, cursor, this);
    if (next != Snapshot.DONE) {
      positions.put(keyHash, position);
    } else if (cursor != 0) {
      positions.remove(keyHash);
    }
    return next;
  }

  @Override
  public void bytes(long address, int length) {
    boolean first = words++ % wordsPerElement == 0;
    element = Hash.of(address, length, SECRET, first ? keyHash + position : element);
    if (words % wordsPerElement == 0) {
      sum += element;
      position += positionStep;
    }
  }

  @Override
  public void score(double value) {
    number.truncate(0);
    number.appendLong(Double.doubleToLongBits(value + 0.0));
    bytes(number.address(), Long.BYTES);
  }

  @Override
  public boolean isFull() {
    return words >= 4096;
  }

  @Override
  public boolean hasEnough() {
    return false;
  }

  @Override
  public synchronized void end() {
    ended = true;
    number.close();
  }
}
