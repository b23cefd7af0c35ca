package io.holdfast.node.snapshot;

import io.holdfast.node.memory.Buffer;
import io.holdfast.node.memory.Hash;
import io.holdfast.node.store.Entry;
import io.holdfast.node.store.Snapshot;
import io.holdfast.node.store.Type;
import io.holdfast.node.value.Fingerprint;
import io.holdfast.node.value.types.ValueTypes;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.Map;
import java.util.Optional;

/**
 * A fingerprint of one snapshot: the sum of a hash for each key and each element. A sum does not
 * depend on the order of hash tables or on encodings, so nodes with equal data have equal digests.
 */
final class Digest implements Walk.Target, Fingerprint {
  private static final long SECRET = 0xa0761d6478bd642fL;

  record Result(long keys, String hex) {}

  private final ValueTypes types = new ValueTypes();
  private final Buffer number = new Buffer();

  /** For each value that is partly walked, the position of its next element. */
  private final Map<Long, Long> positions = new HashMap<>();

  private long sum;
  private long keys;
  private boolean ended;

  /** Of the value being walked. */
  private long keyHash;

  private long element;
  private long position;
  private int positionStep;
  private boolean inElement;
  private int words;

  /** Starts from the fingerprint of what the shard holds besides keys. */
  Digest(long besidesKeys) {
    sum = besidesKeys;
  }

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
    positionStep = 0;
    position = cursor == 0 ? 0 : positions.getOrDefault(keyHash, 0L);
    words = 0;
    long next = types.of(type).digest(entry, cursor, this);
    if (next != Snapshot.DONE) {
      positions.put(keyHash, position);
    } else if (cursor != 0) {
      positions.remove(keyHash);
    }
    return next;
  }

  @Override
  public void ordered(int step) {
    positionStep = step;
  }

  @Override
  public void bytes(long address, int length) {
    element = Hash.of(address, length, SECRET, inElement ? element : keyHash + position);
    inElement = true;
    words++;
  }

  @Override
  public void number(long value) {
    number.truncate(0);
    number.appendLong(value);
    bytes(number.address(), Long.BYTES);
  }

  @Override
  public void score(double value) {
    number(Double.doubleToLongBits(value + 0.0));
  }

  @Override
  public void endElement() {
    sum += element;
    position += positionStep;
    inElement = false;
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
